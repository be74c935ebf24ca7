"""A row of `changes` in words, and whether it is for the worse."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from frame_metrics._display.metric_facts import MetricFacts
from frame_metrics._report import importance
from frame_metrics._report.answer import Answer

# What a mean error above 0 means, and one below. Likewise for observed over expected, around 1.
BIASES = {
    "zero": ("predicts too low", "predicts too high"),
    "one": ("understates the risk", "overstates the risk"),
}
REMEDIES = {
    "step": "looking for what changed in its inputs then, or retraining it on later rows",
    "stretch": "looking for an outage then, or for a season or an event that it cannot see",
    "trend": "retraining it more often",
}


@dataclass(frozen=True)
class Movement:
    model: str
    metric: MetricFacts
    start: Any
    end: Any
    value: float
    rest: float
    # The row's cells, as its exhibit has them.
    cells: Mapping[str, str]
    # The model's scores on all rows, by the metric's name.
    overall: Mapping[str, float]
    # The name of the column of times.
    time: str

    @property
    def kind(self) -> str:
        return self.cells["kind"]

    @property
    def is_bias(self) -> bool:
        return self.metric.direction in BIASES

    @property
    def is_worse(self) -> bool:
        now, before = self._steps(self.value), self._steps(self.rest)
        if not self.is_bias:
            return self.metric.as_loss(self.value) > self.metric.as_loss(self.rest)
        # A bias that swings to the other side is a new one, even if it is no larger.
        return abs(now) > abs(before) or (now * before < 0 and abs(now) >= 1)

    @property
    def matters(self) -> bool:
        return abs(self._steps(self.value) - self._steps(self.rest)) >= 1

    @property
    def gain(self) -> float:
        """The share of the error that would go if it were always as at the other times."""
        whole = importance.shortfall(self.metric, self.overall[self.metric.name])
        if self.is_bias or not 0 < whole < math.inf:
            return 0
        return 1 - importance.shortfall(self.metric, self.rest) / whole

    @property
    def span(self) -> str:
        start, end = self.cells["start"], self.cells["end"]
        return start if start == end else f"{start} to {end}"

    def overlaps(self, other: Movement) -> bool:
        return bool(self.start <= other.end and other.start <= self.end)

    def is_same_as(self, other: Movement) -> bool:
        """Whether two metrics show one change. One may take for a step what is a trend."""
        are_alike = (self.kind == "stretch") == (other.kind == "stretch")
        is_other_metric = self.model == other.model and self.metric != other.metric
        return is_other_metric and are_alike and self.overlaps(other)

    @property
    def complaint(self) -> str:
        """What changes and when, without the model or any score."""
        side, start = "worse" if self.is_worse else "better", self.cells["start"]
        state, drift = f"is {side}", f"gets steadily {side}"
        if self.is_bias and self.is_worse:
            state = BIASES[self.metric.direction][0 if self._steps(self.value) > 0 else 1]
            drift = f"increasingly {state}"
        elif self.is_bias:
            state, drift = "is less biased", "gets steadily less biased"
        if self.kind == "trend":
            return drift
        # A bare number would not read as a time.
        unit = f"{self.time} " if isinstance(self.start, int | float) else ""
        if self.kind == "step":
            return f"{state} from {unit}{start} on"
        return f"{state} {'at' if self.span == start else 'from'} {unit}{self.span}"

    @property
    def numbers(self) -> str:
        name, value, rest = self.metric.name, self.cells["value"], self.cells["rest"]
        if self.kind == "trend":
            return (
                f"its {name} goes from {rest} in the first fifth of the time to {value} in the last"
            )
        others = "before" if self.kind == "step" else "at other times"
        return f"its {name} is {value}, against {rest} {others}"

    def _steps(self, score: float) -> float:
        """A score on a scale on which a change of 1 matters. A bias is 0 at its target."""
        if self.metric.direction == "zero":
            return score / (importance.LEAST_SHIFT * self.overall["mae"])
        size = score if self.is_bias else importance.shortfall(self.metric, score)
        least = importance.LEAST_FACTOR if self.is_bias else importance.LEAST_FACTOR_OF_CHANGE
        return -math.inf if size == 0 else math.log(size, least)


def movements_in(
    changes: Answer, metrics: Sequence[MetricFacts], overall: Answer, lone_model: str, time: str
) -> list[Movement]:
    facts, movements = {metric.name: metric for metric in metrics}, []
    spans = zip(*map(changes.values, ("start", "end")), strict=True)
    scores = zip(*(changes.numbers(name).tolist() for name in ("value", "rest")), strict=True)
    for cells, (start, end), (value, rest) in zip(changes.as_styled(), spans, scores, strict=True):
        model, metric = cells.get("model", lone_model), facts[cells["metric"]]
        whole = {name: overall.of_model(model).numbers(name).item() for name in overall.metrics}
        movements.append(Movement(model, metric, start, end, value, rest, cells, whole, time))
    return movements
