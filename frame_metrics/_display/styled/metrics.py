"""The facts of a table's metrics, with what the caller adds, and cells for their values."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from frame_metrics._catalog.metric import Metric
from frame_metrics._core.errors import (
    MetricsError,
    quote,
    require_choice,
    unknown,
    warn_of_no_effect,
)
from frame_metrics._core.rounding import ROUNDING
from frame_metrics._declaration.definition import Direction
from frame_metrics._display.digits import Digits, Number
from frame_metrics._display.metric_facts import BETTER, MetricFacts, facts_of
from frame_metrics._display.reading.stored import Stored
from frame_metrics._display.styled.reading import numbers_of
from frame_metrics._display.styled.sheet import Cell, Heading


class Score(NamedTuple):
    value: Number = None
    low: Number = None
    high: Number = None

    def cell(
        self, digits: Digits, *, is_best: bool = False, signed: bool = False, unit: str = "%"
    ) -> Cell:
        has_interval = self.low is not None or self.high is not None
        ends_unit = unit if unit == "%" else ""
        interval = digits.interval(self.low, self.high, signed=signed, unit=ends_unit)
        text = digits.text(self.value, signed=signed, unit=unit)
        return Cell(text, interval if has_interval else "", is_best)


class Metrics:
    """The arguments of `fm.style`."""

    def __init__(self, directions: object, metric: object) -> None:
        directions = {} if directions is None else directions
        if not isinstance(directions, Mapping):
            raise MetricsError(
                f'directions must be a mapping such as {{"loss": "minimize"}}, not {directions!r}.'
            )
        for name, direction in directions.items():
            require_choice(f"the direction of {quote(name)}", direction, tuple(BETTER))
        if not isinstance(metric, str | Metric | None):
            raise MetricsError(f"metric must be one metric or its name, not {metric!r}.")
        self.directions: Mapping[str, Direction] = directions
        self.given = None if metric is None else facts_of(metric)
        # The name of the metric of a table that does not record it.
        self.unrecorded = self.given.name if self.given else "value"

    def facts(self, name: str) -> MetricFacts:
        facts = self.given if self.given and self.given.name == name else facts_of(name)
        return replace(facts, direction=self.directions.get(name, facts.direction))

    def of_column(self, name: str) -> MetricFacts:
        """The same, where "value" stands for the metric that a table does not record."""
        return self.facts(self.unrecorded if name == "value" else name)

    def require_among(self, names: Collection[str]) -> None:
        for name in self.directions:
            if name not in names:
                raise unknown("metric", name, names)
        if self.given and self.given.name not in names:
            warn_of_no_effect("metric", f"this table has no {quote(self.given.name)}")


def scores_in(stored: Stored, columns: Sequence[str]) -> list[Score]:
    """From a column of values, and those of its interval if it has one."""
    return [*map(Score, *(numbers_of(stored, name) for name in columns))]


def heading_of(facts: MetricFacts) -> Heading:
    return Heading(facts.name, facts.better)


def best_of(facts: MetricFacts, rivals: Sequence[Number]) -> list[bool]:
    """Which of the rivals are best. Ties all are, and a value without a rival is not."""
    losses = [None if value is None else facts.as_loss(value) for value in rivals]
    answers = [loss for loss in losses if loss is not None]
    if not facts.better or len(answers) < 2 or (least := min(answers)) == math.inf:
        return [False] * len(rivals)
    return [loss is not None and math.isclose(loss, least, rel_tol=ROUNDING) for loss in losses]
