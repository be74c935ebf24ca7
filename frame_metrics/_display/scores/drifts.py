"""The chart of how far columns have moved from a reference."""

from __future__ import annotations

import math
from dataclasses import replace

import polars as pl

from frame_metrics._core.errors import require_choice
from frame_metrics._core.p_values import ADJUSTMENTS
from frame_metrics._display.drawing.canvas import Chart, alt
from frame_metrics._display.drawing.encodings import PALETTE
from frame_metrics._display.reading.table import Table, require_few
from frame_metrics._display.scores.axis import Measure
from frame_metrics._display.scores.charts import along_last_key
from frame_metrics._display.scores.dots import LANE, MOST_ROWS, dots_in_rows, lanes
from frame_metrics._display.scores.words import Words

# Without these rules of thumb, an axis would make the largest of several tiny shifts look large.
PSI_MARKS = (0.1, 0.25)
MEASURES = {
    "psi": Measure("PSI", "lower is more stable", range=(0, math.inf), marked=PSI_MARKS),
    "distance": Measure("Distance", "lower is more stable", range=(0, 1)),
}
DETAILS = {
    "psi": "PSI",
    "distance": "Distance",
    "p_value": "p-value",
    "p_adjusted": "Adjusted p-value",
    "missing_share": "Share missing",
    "reference_missing_share": "Share missing in the reference",
    "n_reference": "Rows of the reference",
}


def drift(table: Table, metric: str, adjust: str | None = None) -> Chart:
    """Columns are rows, the most moved first. With keys they are colours, or facets if many."""
    require_choice("metric", metric, tuple(MEASURES))
    measure = replace(MEASURES[metric], starts_at_zero=True)
    notes = ["By a rule of thumb, 0.1 is a shift and 0.25 a large one"] if measure.marked else []
    details = {field: title for field, title in DETAILS.items() if field != metric}
    if adjust:
        details["p_adjusted"] += f" ({ADJUSTMENTS[adjust]})"
    if "p_adjusted" in table.data.columns:
        notes.append("Only the p-values are adjusted")
    words = Words("Drift", details, notes, measure.name, "Column", lambda _: measure)
    table = table.with_columns(metric=pl.repeat(metric, pl.len()), value=pl.col(metric))
    n_columns = len(table.distinct("column"))
    if table.key_names and n_columns > len(PALETTE):
        return along_last_key(table.with_first_key("column"), words)
    table = table.without("model").renamed(column="model")
    if table.key_names:
        return along_last_key(table, words)
    require_few(n_columns, MOST_ROWS, "columns", "Use the table, and draw those that moved most.")
    order = table.data.sort("value", descending=True, nulls_last=True, maintain_order=True)
    rows = lanes("model", "Column", order["model"].to_list())
    base = alt.Chart().encode(rows, color=alt.value(PALETTE[0]))
    return dots_in_rows(table, replace(words, title="Drift by column"), base, LANE * n_columns, 0)
