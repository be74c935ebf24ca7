"""The chart of a diagnosis."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import polars as pl

from frame_metrics._display.digits import Digits
from frame_metrics._display.drawing.canvas import Chart, alt, draw, heading
from frame_metrics._display.drawing.encodings import colour, colour_above, tooltips
from frame_metrics._display.drawing.labels import abridged
from frame_metrics._display.reading.columns import MISSING
from frame_metrics._display.reading.table import Table
from frame_metrics._display.scores.captions import Captions, caption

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
    """A bar for each fault, below a caption that says where it is and what was seen."""
    gains = table.data["gain"].cast(pl.Float64).fill_nan(None)
    digits = Digits.fitting(gains, is_share=True)
    labels = pl.Series([digits.text(gain) for gain in gains], dtype=pl.String)
    others = abridged([*table.distinct("other"), *table.distinct("model")])
    captions = Captions.of(
        table.with_columns(gain=gains, label=labels),
        pl.int_range(pl.len()).over(table.series),
        table.data["slice"].to_list(),
        [_seen(row, others[row["other"]]) for row in table.data.iter_rows(named=True)],
        way_out="Ask for fewer faults with top=.",
    )
    table = captions.table

    row = alt.Chart().encode(captions.rows, tooltip=tooltips(table, DETAILS, ["gain"]))
    faults, noise = (row.transform_filter(f"datum.kind {op} 'noise'") for op in ("!=", "=="))
    scale = alt.Scale(domain=[0, ROOM * max(gains.drop_nulls(), default=0) or 1], nice=False)
    axis = alt.Axis(format="~%", tickCount=5, grid=False)
    x = alt.X("gain:Q", title="Share of the model's whole loss", scale=scale, axis=axis)
    # Several models are facets, whose headers name them.
    hue = colour_above(table) if len(table.distinct("model")) == 1 else colour(table, legend=None)
    layers = [
        faults.mark_rule(strokeWidth=10).encode(x, x2=alt.value(0), color=hue),
        faults.mark_text(align="left", dx=4).encode(x, text="label:N"),
        caption(faults),
        caption(noise).encode(color=alt.value(GREY)),
    ]
    chart = draw(table, layers, TITLE, _notes(table), panel="model", size=captions.size)
    if table.data.is_empty():
        return chart.properties(title=heading(TITLE, [table.kind.when_empty]))
    return chart


def _seen(row: Mapping[str, Any], other: str) -> str:
    """The table does not say what its numbers measure, so the words fit means and shares alike."""
    numbers = row["observed"], row["expected"]
    observed, expected = map(Digits.of_pair(*numbers).text, numbers)
    if row["kind"] == "beaten":
        return f"Beaten by {other}: scores {observed}, against {expected}"
    if row["kind"] == "noise":
        return f"Noise: scores {observed}, against {expected} in like rows"
    aside = "" if other == MISSING else f" ({other})"
    if row["kind"] == "slope" and None not in numbers:
        slope = row["observed"]
        manner = "Reversed" if slope < REVERSED else "Too bold" if slope < 1 else "Too timid"
        return f"{manner}{aside}: the slope is {observed}, and should be 1"
    return f"{row['kind'].capitalize()}{aside}: observed {observed}, expected {expected}"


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
