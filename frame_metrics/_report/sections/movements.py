"""A row of `changes` in words, and whether it is for the worse."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Mask
from frame_metrics._core.times.numbers import spelling_of
from frame_metrics._display.metric_facts import MetricFacts
from frame_metrics._report import importance
from frame_metrics._report.answer import Answer
from frame_metrics._report.words import as_slice

# What a mean error above 0 means, and one below. Likewise for observed over expected, around 1.
BIASES = {
    "zero": ("predicts too low", "predicts too high"),
    "one": ("understates the risk", "overstates the risk"),
}
# These hold squared errors, so they move twice as many steps as the errors do.
SQUARED = ("mse", "r2")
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
    # As a slice, or None for all rows.
    group: str | None
    # The span of a far larger change, if `rest` is the score outside that one.
    apart_from: str | None = None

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
    def size(self) -> float:
        return self.along(self.metric, self.value, self.rest)

    def along(self, metric: MetricFacts, value: float, rest: float) -> float:
        """By how many steps two other scores differ, in the direction of this movement."""
        other = replace(self, metric=metric)
        steps = (other._steps(value) - other._steps(rest)) / (2 if metric.name in SQUARED else 1)
        return steps if self._steps(self.value) > self._steps(self.rest) else -steps

    @property
    def where(self) -> str:
        return f"{self.group} and {self.span}" if self.group else self.span

    @property
    def span(self) -> str:
        start, end = self.cells["start"], self.cells["end"]
        return start if start == end else f"{start} to {end}"

    def covers(self, periods: Sequence[Any]) -> Mask:
        """Which of these periods, which are in order, belong to the change."""
        start, end = self.start, self.end
        dated = [period for period in periods if period is not None]
        if isinstance(start, str):
            # The order of an Enum is not that of its text.
            order = list(dict.fromkeys(dated))
            inside = order[order.index(start) : order.index(end) + 1]
            return np.array([period in inside for period in periods])
        # A change keeps a code such as 20260301, whose period is a date.
        is_code = isinstance(dated[0], date) and not isinstance(start, date)
        if is_code and (spelling := spelling_of(pl.Series([start, end]))):
            start, end = spelling.read(pl.Series([start, end])).cast(pl.Series(dated).dtype)
        return np.array([period is not None and start <= period <= end for period in periods])

    def overlaps(self, other: Movement) -> bool:
        return bool(self.start <= other.end and other.start <= self.end)

    def beside(self, others: Sequence[Movement]) -> Movement:
        """A far larger change in its `rest` makes a change for the worse look like a recovery."""
        for other in (other for other in others if other.group == self.group):
            is_same_score = (other.model, other.metric) == (self.model, self.metric)
            if self.is_worse or not is_same_score or not other.is_worse or self.overlaps(other):
                continue
            cells = {**self.cells, "rest": other.cells["rest"]}
            apart = replace(self, rest=other.rest, cells=cells, apart_from=other.span)
            if apart.is_worse:
                return apart
        return self

    def is_same_as(self, other: Movement) -> bool:
        """Whether two metrics show one change. One may take for a step what is a trend."""
        are_alike = (self.kind == "stretch") == (other.kind == "stretch")
        is_other_metric = self.model == other.model and self.metric != other.metric
        return is_other_metric and self.group == other.group and are_alike and self.overlaps(other)

    @property
    def complaint(self) -> str:
        """What changes and when, without the model or any score."""
        side = "worse" if self.is_worse else "better"
        state, drift = f"is {side}", f"gets steadily {side}"
        if self.is_bias and self.is_worse:
            state = BIASES[self.metric.direction][0 if self._steps(self.value) > 0 else 1]
            drift = f"increasingly {state}"
        elif self.is_bias:
            state, drift = "is less biased", "gets steadily less biased"
        if self.group:
            state, drift = f"{state} where {self.group}", f"{drift} where {self.group}"
        return drift if self.kind == "trend" else f"{state} {self.when}"

    @property
    def when(self) -> str:
        start = self.cells["start"]
        # A bare number would not read as a time.
        unit = f"{self.time} " if isinstance(self.start, int | float) else ""
        if self.kind == "step":
            return f"from {unit}{start} on"
        return f"{'at' if self.span == start else 'from'} {unit}{self.span}"

    @property
    def numbers(self) -> str:
        name, value, rest = self.metric.name, self.cells["value"], self.cells["rest"]
        if self.kind == "trend":
            return (
                f"its {name} goes from {rest} in the first fifth of the time to {value} in the last"
            )
        others = "before" if self.kind == "step" else "at other times"
        if self.apart_from:
            others = f"at all times but {self.apart_from}"
        return f"its {name} is {value}, against {rest} {others}"

    def _steps(self, score: float) -> float:
        """A score on a scale on which a change of 1 matters. A bias is 0 at its target."""
        if self.metric.direction == "zero":
            return score / (importance.LEAST_SHIFT * self.overall["mae"])
        size = score if self.is_bias else importance.shortfall(self.metric, score)
        least = importance.LEAST_FACTOR if self.is_bias else importance.LEAST_FACTOR_OF_CHANGE
        return -math.inf if size == 0 else math.log(size, least)


def movements_in(
    changes: Answer,
    metrics: Sequence[MetricFacts],
    overall: Answer,
    lone_model: str,
    time: str,
    by: str | None = None,
) -> list[Movement]:
    facts, movements = {metric.name: metric for metric in metrics}, []
    spans = zip(*map(changes.values, ("start", "end")), strict=True)
    scores = zip(*(changes.numbers(name).tolist() for name in ("value", "rest")), strict=True)
    groups: list[str | None] = [None] * len(changes)
    if by is not None:
        groups = [as_slice(by, value) for value in changes.values(changes.key)]
    rows = zip(changes.as_styled(), spans, scores, groups, strict=True)
    for cells, (start, end), (value, rest), group in rows:
        model, metric = cells.get("model", lone_model), facts[cells["metric"]]
        whole = {name: overall.of_model(model).numbers(name).item() for name in overall.metrics}
        movements.append(
            Movement(model, metric, start, end, value, rest, cells, whole, time, group)
        )
    return [movement.beside(movements) for movement in movements]
