"""What a metric's name says of how to show it, so that tables, charts and sentences agree."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from frame_metrics._catalog import DEFINITIONS
from frame_metrics._catalog.metric import Metric
from frame_metrics._core.errors import quote
from frame_metrics._core.rounding import ROUNDING
from frame_metrics._declaration.definition import (
    BEST_VALUES,
    Definition,
    Direction,
    Values,
    as_loss,
)
from frame_metrics._display.digits import Digits, Number

BETTER: dict[Direction, str] = {
    "minimize": "lower is better",
    "maximize": "higher is better",
    "zero": "closer to 0 is better",
    "one": "closer to 1 is better",
    "none": "",
}
# A metric's name and the value of an option, as in "ndcg@10", "recall_at_5" and "fbeta(beta=2)".
_WITH_OPTION = re.compile(r"(\w+?)(?:(?:@|_at_|_)[\d.]+|\(\w+=.*\))")


@dataclass(frozen=True)
class MetricFacts:
    """The defaults are those of a metric of which nothing is known."""

    name: str
    direction: Direction = "none"
    # As declared. An option can widen it, as `adjusted` does, so never cut data off at its ends.
    range: tuple[float, float] = (-math.inf, math.inf)
    # Whether it is shown as a percentage.
    is_share: bool = False
    is_count: bool = False
    is_known: bool = False

    @property
    def target(self) -> float | None:
        """The value to be nearest to, such as 0 for a bias."""
        return BEST_VALUES.get(self.direction)

    @property
    def better(self) -> str:
        """Such as "lower is better". Empty for a metric without a better side."""
        return BETTER[self.direction]

    def as_loss(self, values: Values) -> Values:
        """On a scale where the least is the best. The metric must have a better side."""
        return as_loss(values, self.direction)

    def digits(self, values: Iterable[Number], rivals: Iterable[Sequence[Number]] = ()) -> Digits:
        """One way to write all these values, which tells the members of each of `rivals` apart."""
        values = list(values)
        if self.is_count and all(value is None or value % 1 == 0 for value in values):
            return Digits()
        # A column of that name with values past its range was scaled already, or is something else.
        most = self.range[1] * (1 + ROUNDING)
        is_scaled = any(value is not None and value > most for value in values)
        return Digits.fitting(values, is_share=self.is_share and not is_scaled, rivals=rivals)

    def text(self, value: Number, beside: Iterable[Number] = ()) -> str:
        """As in "12.1" or "87.3%", with the digits that tell it from the values `beside` it."""
        values = [value, *beside]
        return self.digits(values, [values]).text(value)

    def difference_text(self, difference: Number, *, signed: bool = False) -> str:
        """As in "0.31". Two percentages differ by points, as in "1.2 points"."""
        return self.digits([difference]).text(difference, signed=signed, unit=" points")


def facts_of(metric: str | Metric) -> MetricFacts:
    """The facts of a column by its name, or of what `fm.metric` or `fm.custom_metric` gave."""
    if isinstance(metric, Metric):
        return _declared(metric.name, metric._definition)
    definition = DEFINITIONS.get(metric) or _named_with_option(metric)
    return _declared(metric, definition) if definition else MetricFacts(metric)


def _declared(name: str, definition: Definition) -> MetricFacts:
    is_share, is_count = definition.result == "share", definition.result == "count"
    return MetricFacts(name, definition.direction, definition.range, is_share, is_count, True)


def _named_with_option(name: str) -> Definition | None:
    """No other ending counts: "mae_skill" may well have another direction than "mae"."""
    if match := _WITH_OPTION.fullmatch(name):
        definition = DEFINITIONS.get(match[1])
        return definition if definition and definition.options else None
    head, _, choice = name.rpartition("_")
    if definition := DEFINITIONS.get(head):
        options = definition.options.values()
        return definition if any(quote(choice) in option.annotation for option in options) else None
    return None
