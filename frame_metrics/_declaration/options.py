"""The kinds of option that a metric may have: a plain value, a column, or another frame."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from frame_metrics._core.columns import Column
from frame_metrics._core.errors import quote, require_choice, require_number
from frame_metrics._core.given_labels import as_label
from frame_metrics._evaluation.inputs import Inputs, Role
from frame_metrics._hosts.selection import Selection

Options: TypeAlias = Mapping[str, Any]


def as_plain(name: str, value: Any) -> Any:
    """A plain Python object, where it came as a NumPy scalar or a Decimal."""
    value = value.item() if isinstance(value, np.generic) else value
    return float(value) if isinstance(value, Decimal) else value


@dataclass(frozen=True)
class ValuesByModel:
    """An option's value for each model, by the model's name."""

    pairs: tuple[tuple[str, Any], ...]

    def __repr__(self) -> str:
        return repr(dict(self.pairs))


@dataclass(frozen=True)
class Call:
    """What an option may need to know of the call that it is in."""

    selection: Selection
    # What the caller gave for each role.
    given: Mapping[Role, object]
    missing: str
    # All the options of the metric, as the caller gave them.
    options: Options
    # All its models, also where the metric is bound to one at a time.
    models: Sequence[Inputs]


@dataclass(frozen=True)
class Option:
    name: str
    # For the type stubs.
    annotation: str
    meaning: str
    # Both take the option's name and its value.
    check: Callable[[str, Any], None] = lambda name, value: None
    convert: Callable[[str, Any], Any] = as_plain
    # For the example in the help of a metric that requires it.
    example: object = None
    # An option that it excludes. If `fm.metric` sets either, the call's other one is ignored.
    rival: str | None = None

    def read(self, value: Any) -> Any:
        """The caller's value, converted and checked."""
        value = self.convert(self.name, value)
        self.check(self.name, value)
        return value

    def is_column(self, value: object) -> bool:
        return False

    def bind(self, value: Any, call: Call) -> Any:
        """The value as the metric's function gets it."""
        return value


@dataclass(frozen=True)
class ColumnOption(Option):
    """A column of the frame. It joins the metric's inputs, so a row that lacks it is missing."""

    may_be_number: bool = False
    is_time: bool = False
    may_be_absent: bool = False

    def is_column(self, value: object) -> bool:
        if value is None and self.may_be_absent:
            return False
        return not (self.may_be_number and isinstance(value, Real | None))

    def bind(self, value: Any, call: Call) -> Any:
        if isinstance(value, Column) or not self.is_column(value):
            return value
        return call.selection.time(value) if self.is_time else call.selection.column(value)


class KeysOption(Option):
    """A key or a list of keys of the frame. Its kind's `bind_options` takes them."""

    def is_column(self, value: object) -> bool:
        return value is not None


class FrameOption(Option):
    """Another frame, which is matched to that of the call. Its kind's `bind_options` takes it."""


def choice(name: str, meaning: str, *choices: str | None) -> Option:
    annotation = f"Literal[{', '.join(map(quote, choices))}]"
    return Option(name, annotation, meaning, partial(require_choice, choices=choices))


def label_option(name: str, meaning: str) -> Option:
    return Option(name, "Hashable", meaning, convert=_as_label_or_none)


def require_positive(name: str, value: object) -> None:
    require_number(name, value, 0, exclusive=True)


def _as_label_or_none(name: str, value: object) -> Hashable:
    return None if value is None else as_label(name, value)
