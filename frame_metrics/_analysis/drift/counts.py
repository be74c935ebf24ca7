"""Refuse a table of counts. As weights, its counts would stand for few rows and show no change."""

from __future__ import annotations

from collections.abc import Sequence

import polars as pl

from frame_metrics._analysis.drift.scales import CommonScale
from frame_metrics._analysis.drift.sides import ColumnTotals, FrameSide
from frame_metrics._core.errors import MetricsError, quote

# A table of counts has at most so many rows, and they stand for at least this many each.
MOST_ROWS, LEAST_MEAN_COUNT = 10_000, 10


def require_no_counts(
    sides: Sequence[FrameSide], totals: Sequence[ColumnTotals], scales: Sequence[CommonScale | None]
) -> None:
    """Refuse if each unevenly weighted side looks like a table, and most values are on both."""
    uneven = [side for side, sums in zip(sides, totals, strict=True) if sums.has_uneven_weights]
    if not (uneven and any(scales) and all(map(_has_counts, uneven))):
        return
    try:
        listed = {side: side.combinations(scales) for side in sides}
    except MetricsError:
        # Too many to count, and so far more than a table lists.
        return
    if any((listed[side]["rows"] > 1).any() for side in uneven):
        return
    if _are_recounted(*listed.values()):
        weight = uneven[0].weight
        assert weight is not None
        raise MetricsError(
            f"{weight} looks like the counts of a table, but drift takes each row for "
            "one observation. Write out the rows of both frames, as with df.select(pl.all()"
            f".repeat_by({quote(weight.name)}).explode(empty_as_null=False)), and drop weight=. "
            "If these are weights, divide them by their sum, since their scale changes nothing."
        )


def _has_counts(side: FrameSide) -> bool:
    rows = side.n_rows()
    if rows > MOST_ROWS:
        return False
    weight, n_fractions = side.weight_and_fractions()
    # Above 2⁵³, every float is whole.
    return LEAST_MEAN_COUNT * rows <= weight < 2**53 and not n_fractions


def _are_recounted(*sides: pl.DataFrame) -> bool:
    """Whether most values are on both sides. With equal weights, they are just the same rows."""
    now, then = (side.group_by("values").agg(pl.sum("weight")) for side in sides)
    both = now.join(then, "values", nulls_equal=True)
    is_most = 2 * both.height > max(now.height, then.height)
    return is_most and (both["weight"] != both["weight_right"]).any()
