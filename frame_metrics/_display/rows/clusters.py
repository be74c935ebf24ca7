"""Charts of clusters: their points, and their silhouettes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import polars as pl

from frame_metrics._display.drawing.canvas import Chart, alt, draw
from frame_metrics._display.drawing.encodings import DASHES, PALETTE, scale_of, tooltips
from frame_metrics._display.drawing.guides import AXIS_LETTERS
from frame_metrics._display.drawing.labels import labels_of
from frame_metrics._display.reading.table import Table, require_few
from frame_metrics._display.rows.sampling import sample_note

NOISE = "#C8C8C8"
# Beyond the palette, shapes or labels tell apart the clusters that share a colour.
MOST_CLUSTERS = 3 * len(PALETTE)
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
# In pixels: the height of all the silhouettes of a panel, of a label, and of a gap.
BARS, LABEL, GAP = 260, 9, 4


def scatter(table: Table, features: Sequence[str], truth: str | None) -> Chart:
    is_projected = len(features) > 2
    x, y = ("First principal component", "Second principal component") if is_projected else features
    name, is_noise = pl.col("cluster"), pl.col("is_noise")
    table = table.with_columns(cluster=pl.when(is_noise).then(name + " (noise)").otherwise(name))
    members = table.data.filter(~is_noise)
    noise = table.data.filter(is_noise)["cluster"].unique(maintain_order=True).to_list()
    count = members["cluster"].n_unique()
    tips = {"cluster": "Cluster", "x": x, "y": y}
    if truth is None:
        require_few(count, MOST_CLUSTERS, "clusters", "Filter the rows to some of them.")
        seated = _seats(members)
        # Shapes are free to tell apart the clusters that share a colour.
        field, title = "cluster", "Cluster"
        shapes = {label: SHAPES[seat // len(PALETTE)] for label, seat in seated.items()}
        shapes |= dict.fromkeys(noise, SHAPES[0])
    else:
        way_out = "Leave out truth=, or filter the rows."
        require_few(count, len(PALETTE), "clusters", way_out)
        seated = _seats(members)
        classes = table.data.sort("truth_rank", "truth")["truth"].unique(maintain_order=True)
        require_few(len(classes), len(SHAPES), "classes", way_out)
        field, title, shapes = "truth", truth, dict(zip(classes, SHAPES, strict=False))
        tips["truth"] = truth
    scale, legend = alt.Scale(zero=False), alt.Legend(symbolLimit=MOST_CLUSTERS + 1)
    colours = scale_of(_colours(seated) | dict.fromkeys(noise, NOISE))
    base = alt.Chart().encode(
        alt.X("x:Q", title=x, scale=scale),
        alt.Y("y:Q", title=y, scale=scale),
        alt.Color("cluster:N", title="Cluster", scale=colours, legend=legend),
        alt.Shape(f"{field}:N", title=title, scale=scale_of(shapes), legend=legend),
        tooltip=tooltips(table, tips),
    )
    layers = [base.mark_point(size=40, filled=True, opacity=0.75)]
    if noise:
        # Noise lies beneath the clusters.
        pale = base.mark_point(size=14, filled=True, opacity=0.75)
        layers = [
            pale.transform_filter("datum.is_noise"),
            layers[0].transform_filter("!datum.is_noise"),
        ]
    notes = [
        f"{len(features)} features projected on a plane" if is_projected else "",
        sample_note(table),
    ]
    table = table.without("cluster_rank", "truth_rank", "n")
    return draw(table, layers, "Clusters", [*_on_clustering(table), *notes], panel="model")


def silhouettes(table: Table) -> Chart:
    count = table.data["cluster"].n_unique()
    require_few(count, MOST_CLUSTERS, "clusters", "Use the table, and draw some of them.")
    scale = scale_of(_colours(_seats(table.data)))
    table, height = _in_strips(table)
    y = partial(alt.Y, axis=None, scale=alt.Scale(domain=[1, 0], nice=False))
    titles = {"cluster": "Cluster", "value": "Silhouette", "size": "Share of rows"}
    bars = alt.Chart().mark_rect(strokeWidth=0.7)
    bars = bars.encode(
        alt.X("value:Q", title="Silhouette", scale=alt.Scale(domainMax=1)).axis(tickCount=6),
        y("top:Q"),
        alt.Color("cluster:N", scale=scale, legend=None),
        alt.Stroke("cluster:N", scale=scale, legend=None),
        x2=alt.datum(0),
        y2="bottom:Q",
        tooltip=tooltips(table, {**titles, "mean": "Mean of all clusters"}, ["size"]),
    )
    names = labels_of(table.distinct("cluster"), AXIS_LETTERS)
    table = table.with_columns(label=pl.col("cluster").replace(names))
    labels = alt.Chart().mark_text(align="right", dx=-6, fontSize=10, aria=False)
    labels = labels.encode(y("middle:Q"), x=alt.value(0), text="label:N")
    mean = alt.Chart().mark_rule(color="black", strokeDash=DASHES)
    mean = mean.encode(alt.X("mean(mean):Q", title="Silhouette"))
    sizes = table.data.unique(table.series)
    notes = [*_on_clustering(table), "Higher is better. Dashed: the mean"]
    if (sizes["drawn"] < sizes["n"]).any():
        notes.append(f"A random sample of {max(sizes['drawn']):,} rows")
    table = table.without("cluster_rank", "drawn", "n")
    title, layers = "Silhouettes of each cluster", [bars, labels, mean]
    return draw(table, layers, title, notes, panel="model", size=(260, height))


def _on_clustering(table: Table) -> list[str]:
    """Several clusterings are named by the headers of their facets."""
    names = table.distinct("model")
    return [f"Clustering: {names[0]}"] if len(names) == 1 and names[0] else []


def _in_strips(table: Table) -> tuple[Table, int]:
    """Bars from `top` to `bottom`, in a strip for each cluster that has room for its label.

    The first bar of a strip has its `middle`. Also returns a panel's height in pixels.
    """
    panel, strip = table.series, [*table.series, "cluster"]
    start, end, room = pl.col("start"), pl.col("end"), pl.col("room")
    is_first = (pl.int_range(pl.len()) == 0).over(strip)
    size = (end.max() - start.min()).over(strip)
    data = table.data.with_columns(size=size, before=start.min().over(strip))
    data = data.with_columns(room=(BARS * pl.col("size")).clip(LABEL) + GAP, is_first=is_first)
    data = data.with_columns(middle=(room * pl.col("is_first")).cum_sum().over(panel) - room / 2)
    height = round(max(data.select(pl.col("middle") + room / 2).to_series(), default=BARS))

    def place(share: pl.Expr) -> pl.Expr:
        return (pl.col("middle") + BARS * (share - pl.col("before") - pl.col("size") / 2)) / height

    data = data.with_columns(
        top=place(start),
        bottom=place(end),
        middle=pl.when("is_first").then(pl.col("middle") / height),
    )
    return replace(table, data=data.drop("start", "before", "room", "is_first")), height


def _seats(data: pl.DataFrame) -> dict[str, int]:
    """A distinct number for each cluster, which picks its colour alike in every chart.

    It is the label, if that is a number, or else the label's rank in the whole column. If two
    clusters wish for one seat, the later takes the first that is free.
    """
    number = pl.col("cluster").cast(pl.Int64, strict=False)
    wishes = (
        data.group_by("cluster")
        .agg(pl.col("cluster_rank").min())
        .select("cluster", wish=number.fill_null(pl.col("cluster_rank")))
        .sort("wish", "cluster")
    )
    n_seats = len(PALETTE) if wishes.height <= len(PALETTE) else MOST_CLUSTERS
    holders: dict[int, str] = {}
    # A label such as -1 must not take the seat of cluster 9.
    for name, wish in wishes.sort(pl.col("wish") < 0, maintain_order=True).rows():
        holders.setdefault(wish % n_seats, name)
    taken = {name: seat for seat, name in holders.items()}
    free = (seat for seat in range(n_seats) if seat not in holders)
    return {name: taken[name] if name in taken else next(free) for name in wishes["cluster"]}


def _colours(seated: dict[str, int]) -> dict[str, str]:
    return {name: PALETTE[seat % len(PALETTE)] for name, seat in seated.items()}
