"""The chart of which rows train and which test."""

from __future__ import annotations

from frame_metrics._display.drawing.canvas import Chart, alt, draw
from frame_metrics._display.drawing.encodings import BESIDE, PALETTE, scale_of, tooltips
from frame_metrics._display.reading.table import Table

ROLES = {"Train": PALETTE[0], "Test": PALETTE[1]}


def strips(table: Table, step: int, order: str) -> Chart:
    rounds = table.distinct("round")
    axis = f"Row, in order of {order}" if order else "Row"
    bars = alt.Chart().mark_rect()
    bars = bars.encode(
        alt.X("start:Q", title=axis, scale=alt.Scale(nice=False), axis=alt.Axis(grid=False)),
        alt.Y("round:N", title="Fold", scale=alt.Scale(domain=rounds, paddingInner=0.25)),
        x2="end:Q",
        color=alt.Color("role:N", title=None, scale=scale_of(ROLES), legend=BESIDE),
        tooltip=tooltips(table, {"round": "Fold", "role": "Role", "n": "Rows in this role"}),
    )
    note = f"One row in every {step:,} is shown" if step > 1 else ""
    return draw(table, [bars], "Folds", [note], size=(560, 24 * len(rounds)))
