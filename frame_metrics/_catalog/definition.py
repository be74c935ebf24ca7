"""What a metric declares about itself, and the register of all of them."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NotRequired, SupportsIndex, TypeAlias, TypedDict, TypeVar, Unpack

from frame_metrics._summaries.plan import Plan
from frame_metrics._summaries.sample import Sample

F = TypeVar("F", bound=Callable[..., Any])
# "zero" is best at 0, and "none" has no better side.
Direction: TypeAlias = Literal["minimize", "maximize", "zero", "none"]
Options: TypeAlias = Mapping[str, Any]
Planner: TypeAlias = Callable[["Definition", Sample, Options], Plan]
# From a metric's options, and whether a model has a score for each class: the options that
# cannot change its value, each with the reason.
IdleOptions: TypeAlias = Callable[[Options, bool], Mapping[str, str]]

REQUIRED = inspect.Parameter.empty


@dataclass(frozen=True)
class Family:
    name: str
    # What the first two arguments are called.
    inputs: tuple[str, str]

    def __reduce__(self) -> str:
        """A copy is the constant of that name in this module."""
        return self.name.upper()


REGRESSION = Family("regression", ("truth", "pred"))
LABELS = Family("labels", ("truth", "pred"))
SCORES = Family("scores", ("truth", "score"))
CLUSTERS = Family("clusters", ("truth", "cluster"))
GEOMETRY = Family("geometry", ("features", "cluster"))
CUSTOM = Family("custom", ("truth", "pred"))


def _none_idle(options: Options, has_class_scores: bool) -> Mapping[str, str]:
    return {}


class Facts(TypedDict):
    direction: Direction
    range: tuple[float, float]
    formula: str
    no_answer: NotRequired[str]
    aliases: NotRequired[tuple[str, ...]]


@dataclass(frozen=True, eq=False)
class Definition:
    name: str
    family: Family
    function: Callable[..., Any]
    planner: Planner
    direction: Direction
    range: tuple[float, float]
    formula: str
    # When there is no answer, besides having no rows.
    no_answer: str = ""
    aliases: tuple[str, ...] = ()
    # The options that the planner handles for the function, with their defaults.
    shared_options: Options = field(default_factory=dict)
    own_options: Options = field(default_factory=dict)
    idle_options: IdleOptions = _none_idle

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        """Definitions are told apart by identity, so a copy of a registered one is that one."""
        return (
            (_registered, (self.name,)) if self.is_registered else super().__reduce_ex__(protocol)
        )

    @property
    def is_registered(self) -> bool:
        return DEFINITIONS.get(self.name) is self

    @property
    def options(self) -> Options:
        return {**self.own_options, **self.shared_options}

    @property
    def description(self) -> str:
        return inspect.getdoc(self.function) or ""

    def apply(self, summary: object, options: Options) -> Any:
        """The function's value for a summary, given its own options."""
        return self.function(summary, **{name: options[name] for name in self.own_options})


DEFINITIONS: dict[str, Definition] = {}


def _registered(name: str) -> Definition:
    return DEFINITIONS[name]


class Declare:
    """A decorator that registers functions as metrics of one kind.

    The function's name and docstring are the metric's, and its keywords are the metric's options.
    """

    def __init__(
        self,
        family: Family,
        planner: Planner,
        idle_options: IdleOptions = _none_idle,
        **shared_options: Any,
    ) -> None:
        self._family, self._planner, self._shared_options = family, planner, shared_options
        self._idle_options = idle_options

    def __call__(self, **facts: Unpack[Facts]) -> Callable[[F], F]:
        def register(function: F) -> F:
            _, *keywords = inspect.signature(function).parameters.values()
            definition = Definition(
                function.__name__,
                self._family,
                function,
                self._planner,
                shared_options=self._shared_options,
                own_options={keyword.name: keyword.default for keyword in keywords},
                idle_options=self._idle_options,
                **facts,
            )
            DEFINITIONS.update(dict.fromkeys((definition.name, *definition.aliases), definition))
            return function

        return register
