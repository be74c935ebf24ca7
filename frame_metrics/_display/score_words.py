"""What a chart of scores says: its titles, its notes and its tooltips."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from frame_metrics._display.canvas import alt, tooltips
from frame_metrics._display.table import Table

COUNTS = {"n": "Rows", "n_units": "Units", "n_unscored": "Units without a score"}


@dataclass(frozen=True)
class Words:
    title: str
    # More fields for the tooltip, with their titles.
    details: Mapping[str, str] = field(default_factory=dict)
    notes: Sequence[str] = ()
    # What `value` holds, and whether it and its interval are shown as percentages.
    value: str = "Value"
    is_share: bool = False

    def axis_title(self, table: Table) -> str:
        metrics = table.distinct("metric")
        return metrics[0] if len(metrics) == 1 else self.value

    def axis(self, **options: object) -> alt.Axis:
        return alt.Axis(format="%" if self.is_share else alt.Undefined, **options)  # type: ignore[arg-type]

    def tooltips(self, table: Table) -> list[alt.Tooltip]:
        values = {"value": self.value, "low": "Low", "high": "High"}
        titles = {"metric": "Metric", **values, **self.details, **COUNTS}
        shown = {name: title for name, title in titles.items() if name in table.data.columns}
        return tooltips(table, shown, values if self.is_share else ())

    def subtitle(self, table: Table) -> str:
        if table.data.is_empty():
            return ""
        return ". ".join([*_on_units(table), *_on_intervals(table), *self.notes])


def _on_units(table: Table) -> list[str]:
    if table.averaging is None:
        return []
    average = ("weighted " if table.averaging.weight else "") + table.averaging.average
    units = " and ".join(str(key.name) for key in table.averaging.keys)
    return [f"{average.capitalize()} of the scores per {units}"]


def _on_intervals(table: Table) -> list[str]:
    if not table.level:
        return []
    dots = table.data.drop_nulls("at") if "at" in table.data.columns else table.data
    has_hollows = (dots["low"].fill_nan(None).is_null() & dots["value"].is_finite()).any()
    notes = [f"With {100 * table.level:g}% confidence intervals"]
    return [*notes, "Hollow dots have none"] if has_hollows else notes
