"""Groups that are taken for series, but are interleaved parts of one, as weekdays or horizons are.

The naive forecast of such a part would reach past the times of the others, for too large a scale.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Array, Ints
from frame_metrics._core.columns import GROUP, Column
from frame_metrics._core.errors import MetricsError, listing, quote
from frame_metrics._evaluation.arrangement import codes_of
from frame_metrics._evaluation.evaluation import Evaluation


class Merging(Protocol):
    """What the groups would be if they were merged. `merged` numbers the series of each group."""

    def have_one_truth(self, merged: Ints) -> bool:
        """Whether no time of a series would have two truths."""

    def ranks(self, merged: Ints) -> pl.DataFrame:
        """For each GROUP: the `count` of its times, and their `first` and `last` dense rank."""


def are_in_step(shortest: float, longest: float, starts: Array) -> bool:
    """Whether all groups have one step and one phase, so that none can skip a time of another."""
    if shortest > longest:
        return True
    with np.errstate(all="ignore"):
        offsets = (starts - starts.min()) / shortest
        return bool(
            longest - shortest <= 1e-9 * shortest and (abs(offsets - offsets.round()) < 1e-6).all()
        )


def refuse_interleaved(keys: Sequence[Column], evaluation: Evaluation, groups: Merging) -> None:
    """`keys` are those that the caller grouped by. A window, which is none, keeps its groups apart.

    A key tells series apart if any two of its groups have different truths at one time.
    """
    table, kept = evaluation.key_table, list(evaluation.keys)
    aliases = [key.alias for key in keys if key.alias in kept]
    merged = np.arange(evaluation.n_groups)
    for alias in aliases:
        others = [key for key in kept if key != alias]
        codes = codes_of(table, others)
        if codes.max() == merged.max() or groups.have_one_truth(codes):
            kept, merged = others, codes
    if merged.max() + 1 < len(merged) and _are_interleaved(groups.ranks(merged), merged):
        named = [key for key in keys if key.alias in aliases]
        raise _refusal(
            [key.name for key in named if key.alias not in kept],
            [key.name for key in named if key.alias in kept],
        )


def _are_interleaved(ranks: pl.DataFrame, merged: Ints) -> bool:
    steps, spanned = ranks["count"] - 1, ranks["last"] - ranks["first"]
    series = pl.Series("series", merged[ranks[GROUP].to_numpy()])
    n_times = ranks.with_columns(series).group_by("series").agg(pl.max("last"))["last"].sum()
    if n_times < ranks["count"].sum():
        # Groups that share times may be copies of a series, of which one lacks a few rows.
        return bool(((spanned >= 2 * steps) & (steps > 0)).any())
    return bool((spanned > steps).any())


def _refusal(parts: Sequence[object], series: Sequence[object]) -> MetricsError:
    fault = (
        "are interleaved in time, as parts of one series are, so the naive forecast of each would "
        "skip the times of the others."
    )
    if GROUP in parts:
        return MetricsError(
            f"the groups of this expression {fault} Use df.metrics with by=, and name the series "
            "with series=. If each group is a series after all, pass series=[]."
        )
    return MetricsError(
        f"the groups of {listing(parts)} {fault} Name the series with "
        f"series=[{', '.join(map(quote, series))}], or if each group is a series after all, with "
        f"series=[{', '.join(map(quote, [*series, *parts]))}]."
    )
