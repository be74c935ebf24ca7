"""A colour for each cluster that depends on its label, so that it is the same in every chart."""

from __future__ import annotations

import polars as pl

from frame_metrics._display.drawing.encodings import PALETTE

NOISE = "#C8C8C8"
# Beyond the palette, shapes or labels tell apart the clusters that share a colour.
MOST_CLUSTERS = 3 * len(PALETTE)


def seats(data: pl.DataFrame) -> dict[str, int]:
    """The clusters in order, each with a distinct number: its seat. Modulo 10, that is its colour.

    A cluster wishes for its label, if that is a number, or else for the label's rank in the whole
    column. If two wish for one seat, the later takes the first seat that is free.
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


def colours(seated: dict[str, int]) -> dict[str, str]:
    return {name: PALETTE[seat % len(PALETTE)] for name, seat in seated.items()}
