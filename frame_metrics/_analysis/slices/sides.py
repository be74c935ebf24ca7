"""The rows of each group, and a metric's value inside and outside a slice of them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from frame_metrics._core.arrays import Ints, Mask
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Checking, Evaluation
from frame_metrics._evaluation.plan import run_plans


class Sides(NamedTuple):
    n: int
    value: float
    rest: float


def score_sides(rows: Rows, model: BoundMetric, inside: Mask) -> Sides:
    """For rows that are all used, and have passed the metric's checks."""
    sides = Rows.grouped(rows.columns, inside.astype(np.int64), 2)
    rest, value = run_plans(Evaluation.of_rows(sides, Checking.NONE), [model.plan])[0]
    return Sides(int(inside.sum()), value, rest)


def each_group(rows: Rows, models: Sequence[BoundMetric], least: int) -> Iterator[tuple[int, Rows]]:
    """The rows that any of the models uses, in each group that has at least `least` of them."""
    places = np.flatnonzero(np.any([rows.values(m.plan.inputs.used) for m in models], axis=0))
    groups = rows.group_codes[places]
    places, sizes = places[np.argsort(groups, kind="stable")], np.bincount(groups)
    ends = sizes.cumsum()
    for group in np.flatnonzero(sizes >= least):
        yield int(group), some_of(rows, places[ends[group] - sizes[group] : ends[group]])


def some_of(rows: Rows, places: Ints) -> Rows:
    """The rows at these rising places, as one group."""
    if len(places) == rows.length:
        return Rows(rows.columns)
    return Rows({alias: values.gather(places) for alias, values in rows.columns.items()})
