"""What a metric can declare as its `aim=`: what a prediction must be to score best.

`diagnose` chooses its tests by which of these forms it gets. Their arrays are by row.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

import polars as pl

from frame_metrics._core.arrays import Floats, Mask
from frame_metrics._core.columns import Column
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._engines.rows import Rows


@dataclass(frozen=True)
class TrueMean:
    truth: Floats
    column: Column


@dataclass(frozen=True)
class TrueQuantiles:
    truth: Floats
    # By level, the lowest first.
    columns: Mapping[float, Column]


@dataclass(frozen=True)
class TrueProbabilities:
    # For each class, the rows that are of it, and its column. A lone column's label is None.
    classes: Mapping[Hashable, tuple[Mask, Column]]


@dataclass(frozen=True)
class TrueOrder:
    """Any scores that put the rows in the order of their true probabilities."""

    positive: Mask
    scores: Floats


@dataclass(frozen=True)
class LikeliestLabel:
    # Both have the same dtype.
    truth: pl.Series
    pred: pl.Series


Aimed: TypeAlias = TrueMean | TrueQuantiles | TrueProbabilities | TrueOrder | LikeliestLabel
# It gets rows that are all used.
Aim: TypeAlias = Callable[[BoundMetric, Rows], Aimed]


def at_the_mean(metric: BoundMetric, rows: Rows) -> TrueMean:
    return TrueMean(rows.floats(metric.inputs.truth.number), metric.inputs.pred)


def at_the_median(metric: BoundMetric, rows: Rows) -> TrueQuantiles:
    return TrueQuantiles(rows.floats(metric.inputs.truth.number), {0.5: metric.inputs.pred})
