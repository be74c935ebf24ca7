"""A family: the metrics that take the same arguments and share their options."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from frame_metrics._declaration.options import Option, Options
from frame_metrics._evaluation.inputs import PREDICTION, TRUTH, Role


@dataclass(frozen=True)
class Argument:
    """A positional argument of a metric, and the role of the columns that it names."""

    name: str
    role: Role
    # For the type stubs.
    annotation: str
    meaning: str


TRUE_VALUES = Argument(
    "truth", TRUTH, "ColumnSpec", "the true values, as a column label or a polars expression."
)
PREDICTED_VALUES = Argument("pred", PREDICTION, "ModelsSpec", "the predictions.")


@dataclass(frozen=True)
class Example:
    """The frame that a metric's help scores, and the arguments that it passes."""

    columns: Mapping[str, Sequence[Any]]
    arguments: tuple[Any, ...]
    # The column that names the units, for a kind that has them.
    per: str | None = None
    # Options that have a default, but without which the example has no answer.
    options: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Family:
    # The name of its folder in `_families`.
    name: str
    arguments: tuple[Argument, ...]
    # Every option that one of its metrics has.
    options: Sequence[Option] = ()
    example: Example | None = None
    # The heading and the introduction of its section in the reference.
    title: str = ""
    notes: str = ""
    # Only where a truth that is a matrix holds tags. From the options that a call gives, it says
    # whether the other matrix holds a score for each tag, and not 0 and 1.
    matrix_holds_scores: Callable[[Options], bool] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        """Families are told apart by identity, so a copy of one is that one."""
        return family_named, (self.name,)

    @property
    def roles(self) -> tuple[Role, ...]:
        return tuple(argument.role for argument in self.arguments)

    def option(self, name: str) -> Option | None:
        return next((option for option in self.options if option.name == name), None)


def family_named(name: str) -> Family:
    """The family in a folder, with all its metrics declared."""
    import_module(f"frame_metrics._families.{name}.metrics")
    family: Family = import_module(f"frame_metrics._families.{name}.family").FAMILY
    return family
