"""The chart of a gains table."""

from __future__ import annotations

import polars as pl

from frame_metrics._display.classifiers.curve_lines import Hue
from frame_metrics._display.drawing.canvas import Chart, alt, draw
from frame_metrics._display.drawing.encodings import guide, tooltips
from frame_metrics._display.reading.table import Table, require_few

SHARES = {
    "rate": "Share that is positive",
    "share": "Share of rows so far",
    "gain": "Share of positives so far",
}
DETAILS = {
    "bin": "Bin",
    "score_low": "Lowest score",
    "score_high": "Highest score",
    "n": "Rows",
    "lift": "Lift",
}
# A note tells the reader if the largest bin is more than this many times the smallest.
UNEQUAL = 1.5


def lift_by_bin(table: Table) -> Chart:
    """Draw the table of `gains_table`."""
    table = table.by_class()
    hue = Hue(table)
    # The table leaves out empty bins. The chart shows them as gaps.
    bins = list(range(1, max(table.data["bin"].drop_nulls(), default=1) + 1))
    require_few(len(bins), 100, "bins", "Ask for fewer, or draw gain_curve.")
    base = alt.Chart().encode(
        alt.X(
            "bin:O", title="Bin, from the highest scores down", scale=alt.Scale(domain=bins)
        ).axis(labelAngle=0, labelOverlap=True, labelSeparation=4),
        alt.XOffset(f"{hue.field}:N", scale=alt.Scale(domain=table.distinct(hue.field))),
        alt.Y("lift:Q", title="Lift (times the overall share of positives)", stack=None),
        color=hue.colour(table),
        tooltip=tooltips(table, DETAILS | SHARES, SHARES),
    )
    notes = ["Higher on the left is better. Dashed: chance"]
    if _has_unequal_bins(table):
        notes.append("The bins differ in size")
    layers, size = [base.mark_bar(), guide(y=1)], (300, 240)
    return draw(table, layers, "Lift by bin", notes, facet_keys=hue.facet_keys, size=size)


def _has_unequal_bins(table: Table) -> bool:
    share = pl.col("share")
    size = (share - share.shift(fill_value=0)).over(table.series)
    return bool(table.data.select(size.max() > UNEQUAL * size.min()).item())
