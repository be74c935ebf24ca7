"""A metric in one call: with its options, and with the columns of one model."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from frame_metrics._declaration.options import Options
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._evaluation.plan import Plan


@dataclass(frozen=True, eq=False)
class BoundMetric:
    """What a planner, an interval method and a slice test get to work on."""

    # The declared name, for messages. Its column in the result may have another.
    name: str
    # The declared function with its keywords filled in, so that it takes only the summary.
    function: partial[Any]
    planner: Callable[[BoundMetric], Plan]
    inputs: Inputs
    options: Options
    # Whether the result is a number of rows, which grows with the group.
    is_count: bool
    # What the kind's `shared_work` found out about the other metrics of the call.
    shared_work: Any = None
    plan: Plan = field(init=False)

    def __post_init__(self) -> None:
        # At once, so that a column of the wrong type is refused before any row is read.
        object.__setattr__(self, "plan", self.planner(self))

    def with_function(self, function: Callable[..., Any]) -> BoundMetric:
        """Another function of the same summary and options, such as the metric's denominator."""
        return replace(self, function=partial(function, **self.function.keywords))
