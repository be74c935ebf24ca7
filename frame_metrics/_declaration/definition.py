"""What a metric declares about itself, and the decorator with which it does so."""

from __future__ import annotations

import inspect
import math
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import (
    Any,
    Literal,
    NotRequired,
    SupportsIndex,
    TypeAlias,
    TypedDict,
    TypeVar,
    Unpack,
    cast,
)

import numpy as np

from frame_metrics._core.arrays import Floats
from frame_metrics._core.terms import Term
from frame_metrics._declaration.aims import Aim
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.estimator_output import EstimatorOutput, predictions
from frame_metrics._declaration.family import Example, Family
from frame_metrics._declaration.intervals import IntervalPolicy
from frame_metrics._declaration.options import Call, ColumnOption, FrameOption, Option, Options
from frame_metrics._declaration.slices import SlicePolicy
from frame_metrics._evaluation.inputs import TRUTH, ColumnsByLabel, Inputs
from frame_metrics._evaluation.plan import Plan

F = TypeVar("F", bound=Callable[..., Any])
Values = TypeVar("Values", float, Floats)

# "zero" is best at 0, "one" is a ratio that is best at 1, and "none" has no better side.
Direction: TypeAlias = Literal["minimize", "maximize", "zero", "one", "none"]
BEST_VALUES: Mapping[Direction, float] = {"zero": 0.0, "one": 1.0}
# A "count" is a number of rows: whole unless they are weighted, and greater in a larger group.
# A "share" is a fraction that tables, charts and reports show as a percentage.
Result: TypeAlias = Literal["number", "count", "share"]
# The forms of several columns, such as class scores, in which a call's predictions are given.
Forms: TypeAlias = Collection[type[ColumnsByLabel]]

# The default of an option that has none.
REQUIRED = inspect.Parameter.empty

# Each family's metrics by name, in the order of their declaration.
DECLARED: dict[Family, dict[str, Definition]] = defaultdict(dict)


class Facts(TypedDict):
    """The keywords of a declaration. `Definition` explains them."""

    direction: Direction
    range: tuple[float, float]
    formula: str
    interval: IntervalPolicy
    slices: SlicePolicy
    example: float
    aim: NotRequired[Aim]
    range_given: NotRequired[Callable[[Options], tuple[float, float]]]
    result: NotRequired[Result]
    no_answer: NotRequired[str]
    aliases: NotRequired[tuple[str, ...]]
    elsewhere: NotRequired[tuple[str, ...]]


@dataclass(frozen=True, eq=False)
class Kind:
    """The metrics of a family that are functions of the same summary, and their decorator.

    A decorated function's name and docstring are the metric's, and its keywords are its options.
    """

    family: Family
    planner: Callable[[BoundMetric], Plan]
    # The options that the planner handles for every function, with their defaults.
    options: Options = field(default_factory=dict)
    # The options that cannot change the value, given all of them. Each comes with the reason.
    idle_options: Callable[[Options, Forms], Mapping[str, str]] | None = None
    # Only for metrics of a threshold's four counts, so that threshold tables can show them. It
    # turns a metric's function and options into a term over the columns of such a table.
    at_threshold: Callable[[Callable[[Any], Any], Options], Term] | None = None
    # Only where one pass can serve several metrics. It gets a metric and all those of this kind in
    # the call, and the planner finds its result in `BoundMetric.shared_work`.
    shared_work: Callable[[ChosenMetric, Sequence[ChosenMetric]], Hashable] | None = None
    # Only where options must be bound together, or depend on the models' columns. It gets a metric
    # with its call and models, and gives all its bound options. Any column among them is an input.
    bind_options: Callable[[ChosenMetric, Call, Sequence[Inputs]], Options] | None = None
    # The example in its metrics' help, where the family's example does not suit them.
    example: Example | None = None
    # What a scorer asks of an estimator, given all options and how many classes that has, if any.
    estimator_output: Callable[[Options, int], EstimatorOutput] = predictions
    # For metrics that score a set of rows which must not be pooled with others: the set's name,
    # such as "query". The accessor then needs `per=`, and `weight` weighs the units.
    unit: str | None = None
    # Given all options, whether its metrics read the truth that their family takes. If not, the
    # planner gets inputs without one, and so a row counts whatever its truth is.
    reads_truth: Callable[[Options], bool] = lambda options: True

    def __call__(self, **facts: Unpack[Facts]) -> Callable[[F], F]:
        def declare(function: F) -> F:
            name = function.__name__
            _, *parameters = inspect.signature(function).parameters.values()
            keywords = {parameter.name: parameter.default for parameter in parameters}
            _require_policies(name, facts)
            definition = Definition(name, self, function, keywords, **facts)
            for option in definition.defaults:
                if self.family.option(option) is None:
                    raise TypeError(f"{name} takes {option}=, which its family does not declare.")
            DECLARED[self.family][name] = definition
            return function

        return declare


@dataclass(frozen=True, eq=False)
class Definition:
    name: str
    kind: Kind
    function: Callable[..., Any]
    # The function's keywords, with their defaults.
    keywords: Options
    direction: Direction
    range: tuple[float, float]
    # As the help and the reference show it.
    formula: str
    interval: IntervalPolicy
    slices: SlicePolicy
    # Its value, to three decimals, in the example of its kind or family.
    example: float = math.nan
    # Only for a loss that the true answer minimises: what that answer is, for `diagnose`.
    aim: Aim | None = None
    # Only where options change the range: what it is, given all of them.
    range_given: Callable[[Options], tuple[float, float]] | None = None
    result: Result = "number"
    # When there is no answer, besides having no rows.
    no_answer: str = ""
    aliases: tuple[str, ...] = ()
    # Its names in other libraries. They are not accepted, but an error points from them to it.
    elsewhere: tuple[str, ...] = ()

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        """Definitions are told apart by identity, so a copy of a declared one is that one."""
        if self.is_declared:
            return _declared, (self.family, self.name)
        return super().__reduce_ex__(protocol)

    @property
    def family(self) -> Family:
        return self.kind.family

    @property
    def best(self) -> float | None:
        """The value to be nearest to, for a metric that can be too high as well as too low."""
        return BEST_VALUES.get(self.direction)

    def as_loss(self, values: Values) -> Values:
        """Its values on a scale where the least is the best. It must have a better side."""
        return as_loss(values, self.direction)

    @property
    def is_declared(self) -> bool:
        """A user's custom metric is not."""
        return DECLARED[self.family].get(self.name) is self

    @cached_property
    def defaults(self) -> Options:
        """Every option that it takes."""
        return {**self.keywords, **self.kind.options}

    @cached_property
    def options(self) -> Mapping[str, Option]:
        return {
            option.name: option for option in self.family.options if option.name in self.defaults
        }

    @cached_property
    def order_option(self) -> str | None:
        """The option that it needs to put rows in time order. Arrays have an order without it."""
        for name, option in self.options.items():
            is_time = isinstance(option, ColumnOption) and option.is_time
            if is_time and self.defaults[name] is REQUIRED:
                return name
        return None

    @property
    def description(self) -> str:
        return inspect.getdoc(self.function) or ""

    def function_with(self, options: Options) -> partial[Any]:
        """The function, taking only its summary."""
        return partial(self.function, **{name: options[name] for name in self.keywords})


@dataclass(frozen=True, eq=False)
class ChosenMetric:
    """A metric that a call asks for, with a value for every option."""

    # That of its column in the result.
    name: str
    definition: Definition
    options: Options

    @property
    def range(self) -> tuple[float, float]:
        given = self.definition.range_given
        return given(self.options) if given else self.definition.range

    @property
    def reads_truth(self) -> bool:
        definition = self.definition
        return TRUTH in definition.family.roles and definition.kind.reads_truth(self.options)

    @property
    def frame_options(self) -> list[str]:
        """The options that were given another frame."""
        return [
            name
            for name, option in self.definition.options.items()
            if isinstance(option, FrameOption) and self.options[name] is not None
        ]

    def bound_options(self, call: Call) -> dict[str, Any]:
        """Each option as the metric's function gets it."""
        known = self.definition.options
        return {name: known[name].bind(value, call) for name, value in self.options.items()}

    def is_whole_number(self, *, is_weighted: bool) -> bool:
        return self.definition.result == "count" and not is_weighted


def as_loss(values: Values, direction: Direction) -> Values:
    """The one order of a metric's values, for ranks, marks and searches alike."""
    if direction == "one":
        # A ratio is off by a factor, so half is as bad as double. No factor mends one of 0 or less.
        with np.errstate(divide="ignore"):
            return cast(Values, np.abs(np.log(np.maximum(values, 0.0))))
    if direction == "zero":
        return abs(values)
    return -values if direction == "maximize" else values


def _require_policies(name: str, facts: Mapping[str, object]) -> None:
    if not isinstance(facts.get("interval"), IntervalPolicy):
        raise TypeError(f"{name} needs interval=: a method, or NoInterval with the reason.")
    if not isinstance(facts.get("slices"), SlicePolicy):
        raise TypeError(f"{name} needs slices=: a test, or NoSlices with the metrics to use.")


def _declared(family: Family, name: str) -> Definition:
    return DECLARED[family][name]
