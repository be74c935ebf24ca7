"""Charts of how rows are grouped: into clusters, and into folds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from frame_metrics._display.canvas import PALETTE, Chart, alt, colour, draw, tooltips
from frame_metrics._display.rows import sample_note
from frame_metrics._display.table import Table, require_few

SHAPES = [
    "circle",
    "triangle-up",
    "square",
    "cross",
    "diamond",
    "triangle-down",
    "triangle-right",
    "triangle-left",
]


def clusters(table: Table, features: Sequence[str], truth: str | None) -> Chart:
    is_projected = len(features) > 2
    x, y = ("First principal component", "Second principal component") if is_projected else features
    names = _in_order(table, "cluster")
    scale = alt.Scale(zero=False)
    tips = {"cluster": "Cluster", "x": x, "y": y}
    points = alt.Chart().mark_point(size=40, filled=True, opacity=0.75)
    points = points.encode(alt.X("x:Q", title=x, scale=scale), alt.Y("y:Q", title=y, scale=scale))
    if truth is None:
        # Shapes are free to tell apart the clusters that share a colour.
        require_few(len(names), 3 * len(PALETTE), "clusters", "Filter the rows to some of them.")
        field, title, labels = "cluster", "Cluster", names
        shapes = [SHAPES[place // len(PALETTE)] for place in range(len(names))]
    else:
        require_few(len(names), len(PALETTE), "clusters", "Leave out truth=, or filter the rows.")
        field, title, labels, shapes = "truth", truth, _in_order(table, "truth"), SHAPES
        require_few(len(labels), len(SHAPES), "classes", "Leave out truth=, or filter the rows.")
        tips["truth"] = truth
    points = points.encode(
        alt.Color("cluster:N", title="Cluster", scale=alt.Scale(domain=names, range=PALETTE)),
        alt.Shape(f"{field}:N", title=title, scale=alt.Scale(domain=labels, range=shapes)),
        tooltip=tooltips(table, tips),
    )
    notes = [
        f"{len(features)} features projected on a plane" if is_projected else "",
        sample_note(table),
    ]
    return draw(table, [points], "Clusters", subtitle=". ".join(filter(None, notes)), panel="model")


def silhouettes(table: Table) -> Chart:
    names = _in_order(table, "cluster")
    require_few(len(names), 30, "clusters", "Use the table, and draw some of them.")
    bars = alt.Chart().mark_rect(strokeWidth=1)
    # Neighbours differ in colour, and the legend follows the order of the bars.
    scale = alt.Scale(domain=names, range=PALETTE)
    bars = bars.encode(
        alt.X("value:Q", title="Silhouette", scale=alt.Scale(domainMax=1)).axis(tickCount=6),
        alt.Y("start:Q", title="Share of rows", scale=alt.Scale(domain=[1, 0])).axis(
            format="%", grid=False
        ),
        alt.Color("cluster:N", title="Cluster", scale=scale),
        alt.Stroke("cluster:N", title="Cluster", scale=scale),
        x2=alt.datum(0),
        y2="end:Q",
        tooltip=tooltips(table, {"cluster": "Cluster", "value": "Silhouette", "mean": "Mean"}),
    )
    mean = alt.Chart().mark_rule(color="black", strokeDash=[4, 4])
    mean = mean.encode(alt.X("mean(mean):Q", title="Silhouette"))
    sizes = table.data.unique(table.series)
    notes = ["The dashed line is the mean"]
    if (sizes["drawn"] < sizes["n"]).any():
        notes.append(f"A random sample of {max(sizes['drawn']):,} rows")
    table = replace(table, data=table.data.drop("cluster_rank", "drawn", "n"))
    return draw(table, [bars, mean], "Silhouettes", subtitle=". ".join(notes), panel="model")


def folds(table: Table, step: int, order: str) -> Chart:
    rounds = table.distinct("round")
    axis = f"Row, in order of {order}" if order else "Row"
    bars = alt.Chart().mark_rect()
    bars = bars.encode(
        alt.X("start:Q", title=axis, scale=alt.Scale(nice=False), axis=alt.Axis(grid=False)),
        alt.Y("round:N", title="Fold", scale=alt.Scale(domain=rounds, paddingInner=0.25)),
        x2="end:Q",
        color=colour(replace(table, data=pl.DataFrame({"role": ["Train", "Test"]})), "role", None),
        tooltip=tooltips(table, {"round": "Fold", "role": "Role", "n": "Rows in this role"}),
    )
    subtitle = f"One row in every {step:,} is shown" if step > 1 else ""
    return draw(table, [bars], "Folds", subtitle=subtitle, size=(560, 24 * len(rounds)))


def _in_order(table: Table, field: str) -> list[str]:
    return table.data.sort(f"{field}_rank", field)[field].unique(maintain_order=True).to_list()
