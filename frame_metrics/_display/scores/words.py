"""What a chart of scores says: its titles, its notes and its tooltips."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from frame_metrics._display.drawing.canvas import NO_ROWS, alt
from frame_metrics._display.drawing.encodings import tooltips
from frame_metrics._display.metric_facts import MetricFacts
from frame_metrics._display.reading.table import Table
from frame_metrics._display.scores.axis import Measure

COUNTS = {"n": "Rows", "n_units": "Units", "n_unscored": "Units without a score"}


@dataclass(frozen=True)
class Words:
    title: str
    # More fields for the tooltip, with their titles.
    details: Mapping[str, str] = field(default_factory=dict)
    notes: Sequence[str] = ()
    # What the tooltip calls `value`, and what the legend calls `model`.
    value: str = "Value"
    model: str = "Model"
    # What `value` holds for a metric.
    measure: Callable[[MetricFacts], Measure] = Measure.of
    # Whether `low` and `high`, if the table has them, are the ends of a confidence interval.
    has_intervals: bool = True

    def noting(self, *notes: str) -> Words:
        return replace(self, notes=[*self.notes, *notes])

    def tooltips(self, table: Table, measure: Measure) -> list[alt.Tooltip]:
        values = {"value": self.value, "low": "Low", "high": "High"}
        titles = {"metric": "Metric", **values, **self.details, **COUNTS}
        percentages = [*values, *table.kind.scores] if measure.is_share else ()
        return tooltips(table, titles, percentages, self.model)

    def sentences(self, table: Table) -> list[str]:
        """The sentences of the subtitle."""
        if table.data.is_empty():
            return [NO_ROWS]
        intervals = _on_intervals(table) if self.has_intervals else []
        return [*_on_units(table), *intervals, *self.notes]


def intervals_note(table: Table) -> str:
    """A stored table does not say what the confidence level was."""
    level = f"{100 * table.level:g}% " if table.level else ""
    return f"With {level}confidence intervals"


def _on_units(table: Table) -> list[str]:
    if table.averaging is None:
        # A stored table does not say what its units were, nor how they were averaged.
        return ["Average of the scores of units"] if "n_units" in table.data.columns else []
    average = ("weighted " if table.averaging.weight else "") + table.averaging.average
    units = " and ".join(str(key.name) for key in table.averaging.keys)
    return [f"{average.capitalize()} of the scores per {units}"]


def _on_intervals(table: Table) -> list[str]:
    if "low" not in table.data.columns:
        return []
    dots = table.data.filter("has_dot") if "has_dot" in table.data.columns else table.data
    has_hollows = (dots["low"].fill_nan(None).is_null() & dots["value"].is_finite()).any()
    notes = [intervals_note(table)]
    return [*notes, "Hollow dots have none"] if has_hollows else notes
