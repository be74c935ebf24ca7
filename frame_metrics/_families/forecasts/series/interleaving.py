"""Groups that are taken for series, but are interleaved parts of one, as weekdays or horizons are.

The naive forecast of such a part would skip the times of the others, and give too large a scale.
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
    """Questions about the groups merged into fewer series. `merged` has each group's series."""

    def have_one_truth(self, merged: Ints) -> bool:
        """Whether no time of a series would have two truths."""

    def ranks(self, merged: Ints) -> pl.DataFrame:
        """For each GROUP: the `count` of its times, and the ranks of the `first` and `last`.

        A rank counts the distinct times of the merged series, from 1.
        """


def are_in_step(shortest: float, longest: float, starts: Array) -> bool:
    """Whether all groups keep one beat, so that none can have a time between two of another.

    That is a quick way to rule out interleaving. `starts` has the first time of each group.
    """
    has_no_steps = shortest > longest
    if has_no_steps:
        return True
    with np.errstate(all="ignore"):
        has_one_step = longest - shortest <= 1e-9 * shortest
        offsets = (starts - starts.min()) / shortest
        return bool(has_one_step and (abs(offsets - offsets.round()) < 1e-6).all())


def refuse_interleaved(keys: Sequence[Column], evaluation: Evaluation, groups: Merging) -> None:
    """Merge the groups over each key that names no series, and refuse if they then interleave.

    A key names series if, without it, one time would have two truths. `keys` are those that the
    caller grouped by. A window is not among them, so its groups are never merged.
    """
    keys = [key for key in keys if key.alias in evaluation.keys]
    kept, merged = list(evaluation.keys), np.arange(evaluation.n_groups)
    for key in keys:
        others = [alias for alias in kept if alias != key.alias]
        without_key = codes_of(evaluation.key_table, others)
        merges_nothing = without_key.max() == merged.max()
        if merges_nothing or groups.have_one_truth(without_key):
            kept, merged = others, without_key
    has_merged = merged.max() + 1 < evaluation.n_groups
    if has_merged and _are_interleaved(groups.ranks(merged), merged):
        raise _refusal(
            parts=[key.name for key in keys if key.alias not in kept],
            series=[key.name for key in keys if key.alias in kept],
        )


def _are_interleaved(ranks: pl.DataFrame, merged: Ints) -> bool:
    """Whether a group skips times of its series: it spans more of its steps than it has itself."""
    steps, spanned = ranks["count"] - 1, ranks["last"] - ranks["first"]
    series = pl.Series("series", merged[ranks[GROUP].to_numpy()])
    n_times = ranks.with_columns(series).group_by("series").agg(pl.max("last"))["last"].sum()
    if n_times < ranks["count"].sum():
        # Groups that share times may be copies of one series, with a few rows absent. So here a
        # group must skip at least every other time.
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
