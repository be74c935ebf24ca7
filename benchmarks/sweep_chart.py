"""The sweep as the chart of docs/performance.md."""

from pathlib import Path

import altair as alt
import polars as pl

from benchmarks.calls import JOBS, WAYS

PATH = Path(__file__).parents[1] / "docs" / "images" / "sweep.png"


def save(ratios, processes):
    table = pl.DataFrame(ratios, ["job", "rows", "way in", "process", "ratio"], orient="row")
    rows = alt.X("rows").scale(type="log", nice=False).axis(format="~s", values=[1e3, 1e5, 1e7])
    ratio = (
        alt.Y("ratio", title="times as fast")
        .scale(type="log", nice=False, padding=6)
        .axis(values=[0.03, 0.1, 0.3, 1, 3, 10, 30], format="~g")
    )
    way = alt.Color("way in", sort=WAYS, title=None).legend(orient="bottom")
    lines = alt.Chart().mark_line(point=True).encode(rows, ratio, way)
    tie = alt.Chart().mark_rule(strokeDash=[4, 3]).encode(y=alt.datum(1))
    panels = alt.layer(tie, lines, data=table).properties(width=220, height=150)
    panels.facet(
        row=alt.Row("job", sort=list(JOBS), title=None),
        column=alt.Column("process", sort=processes, title=None),
        title="polarbearings' time over ours. Below the dashed line is a loss.",
    ).save(PATH, scale_factor=1.5)
