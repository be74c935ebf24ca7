"""The chart of a diagnosis."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import polars as pl

from frame_metrics._display.digits import Digits
from frame_metrics._display.drawing.canvas import PANEL_WIDTH, Chart, alt, draw, heading
from frame_metrics._display.drawing.encodings import colour, colour_above, tooltips
from frame_metrics._display.reading.columns import MISSING
from frame_metrics._display.reading.table import Table, require_few
from frame_metrics._display.scores.dots import MOST_ROWS, caption, captioned_row, row_height

TITLE = "Faults, and what mending each would gain"
DETAILS = {
    "kind": "Kind",
    "slice": "Slice",
    "n": "Rows",
    "observed": "Observed",
    "expected": "Expected",
    "gain": "Gain",
    "p_value": "p-value",
}
GREY = "#767676"
# The axis is this many times the longest bar, to leave room for the number at its end.
ROOM = 1.2
# A slope below this points the wrong way. One nearer to 0 is only flat.
REVERSED = -0.1


def diagnose(table: Table) -> Chart:
    """A bar for each fault, below two lines that say where it is and what was seen."""
    gains = table.data["gain"].cast(pl.Float64).fill_nan(None)
    digits = Digits.fitting(gains, is_share=True)
    table = table.with_columns(
        gain=gains,
        row=pl.int_range(pl.len()).over(table.series),
        caption=pl.Series(map(_caption, table.data.iter_rows(named=True)), dtype=pl.String),
        label=pl.Series([digits.text(gain) for gain in gains], dtype=pl.String),
    )
    n_rows = len(table.distinct("row"))
    require_few(n_rows, MOST_ROWS, "rows", "Ask for fewer faults with top=.")

    row = alt.Chart().encode(captioned_row(2), tooltip=tooltips(table, DETAILS, ["gain"]))
    faults, noise = (row.transform_filter(f"datum.kind {op} 'noise'") for op in ("!=", "=="))
    scale = alt.Scale(domain=[0, ROOM * max(gains.drop_nulls(), default=0) or 1], nice=False)
    axis = alt.Axis(format="~%", tickCount=5, grid=False)
    x = alt.X("gain:Q", title="Share of the model's whole loss", scale=scale, axis=axis)
    # Several models are facets, whose headers name them.
    hue = colour_above(table) if len(table.distinct("model")) == 1 else colour(table, legend=None)
    layers = [
        faults.mark_rule(strokeWidth=10).encode(x, x2=alt.value(0), color=hue),
        faults.mark_text(align="left", dx=4).encode(x, text="label:N"),
        caption(faults, "caption", 2),
        caption(noise, "caption", 2).encode(color=alt.value(GREY)),
    ]
    size = (PANEL_WIDTH + 40, row_height(2) * max(n_rows, 1))
    chart = draw(table, layers, TITLE, _notes(table), panel="model", size=size)
    if table.data.is_empty():
        return chart.properties(title=heading(TITLE, [table.kind.when_empty]))
    return chart


def _caption(row: Mapping[str, Any]) -> str:
    """The table does not say what its numbers measure, so the words fit means and shares alike."""
    numbers = row["observed"], row["expected"]
    observed, expected = map(Digits.of_pair(*numbers).text, numbers)
    other = "" if row["other"] == MISSING else f" ({row['other']})"
    if row["kind"] == "beaten":
        seen = f"Beaten by {row['other']}: scores {observed}, against {expected}"
    elif row["kind"] == "noise":
        seen = f"Noise: scores {observed}, against {expected} in like rows"
    elif row["kind"] == "slope" and None not in numbers:
        slope = row["observed"]
        manner = "Reversed" if slope < REVERSED else "Too bold" if slope < 1 else "Too timid"
        seen = f"{manner}{other}: the slope is {observed}, and should be 1"
    else:
        seen = f"{row['kind'].capitalize()}{other}: observed {observed}, expected {expected}"
    return "\n".join(" ".join(line.splitlines()) for line in (row["slice"], seen))


def _notes(table: Table) -> list[str]:
    is_noise = pl.col("kind") == "noise"
    faults, notes = table.data.filter(~is_noise), []
    if faults.is_empty():
        notes.append(table.kind.when_empty)
    elif sound := [name for name in table.models or () if name not in faults["model"]]:
        notes.append(f"No fault is shown for {', '.join(sound)}")
    if faults.height < table.data.height:
        notes.append("Noise is no fault, and has no bar")
    return notes
