"""The totals of a `Ranking`, from its steps. `kernels/ranking.py` computes the same with numba."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from frame_metrics._core.arrays import Array, Floats, reduce_runs
from frame_metrics._core.terms import Term, number, where
from frame_metrics._engines.numpy_terms import Evaluator
from frame_metrics._engines.ranked.steps import Steps, Stretch


class _Counts:
    """Those at each step of a stretch. A running sum is made only if some total reads it."""

    def __init__(self, steps: Steps, stretch: Stretch) -> None:
        self.steps, self.stretch = steps, stretch
        self.hits, self.misses = stretch.hits.amounts, stretch.misses.amounts
        self.tp, self.fp = cache(stretch.hits.above), cache(stretch.misses.above)


class StepTotal(NamedTuple):
    """The sum or the greatest of a value that each step has, and that is never negative."""

    merge: np.ufunc
    of_steps: Callable[[_Counts], Array]


def totals_of(steps: Steps, totals: Sequence[StepTotal]) -> Floats:
    """By total and group."""

    def of_stretch(stretch: Stretch) -> list[Array]:
        counts = _Counts(steps, stretch)
        return [reduce_runs(merge, of_steps(counts), stretch.edges) for merge, of_steps in totals]

    found = np.zeros((len(totals), len(steps.positives)))
    for stretch, parts in steps.with_each(of_stretch):
        for total, so_far, part in zip(totals, found[:, stretch.groups], parts, strict=True):
            total.merge(so_far, part, out=so_far)
    return found


def area(max_fpr: float | None) -> StepTotal:
    """The area under the ROC curve in pairs of rows: all of it, or up to a false positive rate."""
    return StepTotal(np.add, _whole_areas if max_fpr is None else partial(_early_areas, max_fpr))


def _whole_areas(at: _Counts) -> Array:
    return at.misses * (at.tp() - at.hits / 2)


def _early_areas(max_fpr: float, at: _Counts) -> Array:
    most_fp = at.stretch.of_steps(at.steps.negatives * max_fpr)
    early = np.flatnonzero(at.fp() - at.misses < most_fp)
    values = (part[early] for part in (at.hits, at.misses, at.tp(), at.fp(), most_fp))
    value_of, areas = Evaluator(dict(zip(_COLUMNS, values, strict=True)).__getitem__), most_fp * 0
    areas[early] = value_of(_AREA_OF_STEP)
    return areas


def _gaps(at: _Counts) -> Array:
    positives, negatives = map(at.stretch.of_steps, (at.steps.positives, at.steps.negatives))
    return np.abs(at.tp() * negatives - at.fp() * positives)


PRECISIONS = StepTotal(np.add, lambda at: at.hits * (at.tp() / (at.tp() + at.fp())))
WIDEST_GAP = StepTotal(np.maximum, _gaps)


def area_of_step(hits: Term, misses: Term, tp: Term, fp: Term, most_fp: Term) -> Term:
    """A step's area up to `most_fp`, in pairs of rows. Tied scores make a straight line."""
    room = most_fp - (fp - misses)
    width = where(room < misses, room, misses)
    return where(width > 0, width * (tp - hits + hits * width / misses / 2), 0)


_COLUMNS = [*map(number, ("hits", "misses", "tp", "fp", "most_fp"))]
_AREA_OF_STEP = area_of_step(*_COLUMNS)
