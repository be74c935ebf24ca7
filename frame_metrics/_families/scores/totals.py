"""The totals of a `Ranking`, from its steps. `kernels/ranking.py` computes the same with numba."""

from __future__ import annotations

import numpy as np

from frame_metrics._core.arrays import Floats
from frame_metrics._core.terms import Term, number, where
from frame_metrics._engines.numpy_terms import Evaluator
from frame_metrics._engines.ranked.steps import Steps, Stretch


def concordant(steps: Steps, max_fpr: float | None = None) -> Floats:
    if max_fpr is not None:
        return _partial_area(steps, max_fpr)

    def of_steps(stretch: Stretch) -> Floats:
        return stretch.misses.amounts * (stretch.hits.above() - stretch.hits.amounts / 2)

    return steps.reduce(np.add, of_steps)


def precision_sum(steps: Steps) -> Floats:
    def of_steps(stretch: Stretch) -> Floats:
        tp, fp = stretch.hits.above(), stretch.misses.above()
        return stretch.hits.amounts * (tp / (tp + fp))

    return steps.reduce(np.add, of_steps)


def gap(steps: Steps) -> Floats:
    def of_steps(stretch: Stretch) -> Floats:
        tp, fp = stretch.hits.above(), stretch.misses.above()
        positives, negatives = map(stretch.of_steps, (steps.positives, steps.negatives))
        return np.abs(tp * negatives - fp * positives)

    return steps.reduce(np.maximum, of_steps)


def _partial_area(steps: Steps, max_fpr: float) -> Floats:
    """The area under the ROC curve up to a false positive rate."""
    columns = [*map(number, ("hits", "misses", "tp", "fp", "most_fp"))]
    area = area_of_step(*columns)

    def of_steps(stretch: Stretch) -> Floats:
        hits, misses = stretch.hits, stretch.misses
        fp, most_fp = misses.above(), stretch.of_steps(steps.negatives * max_fpr)
        early = np.flatnonzero(fp - misses.amounts < most_fp)
        values = (part[early] for part in (hits.amounts, misses.amounts, hits.above(), fp, most_fp))
        areas = np.zeros(len(fp))
        areas[early] = Evaluator(dict(zip(columns, values, strict=True)).__getitem__)(area)
        return areas

    return steps.reduce(np.add, of_steps)


def area_of_step(hits: Term, misses: Term, tp: Term, fp: Term, most_fp: Term) -> Term:
    """A step's area up to `most_fp`, in pairs of rows. Tied scores make a straight line."""
    room = most_fp - (fp - misses)
    width = where(room < misses, room, misses)
    return where(width > 0, width * (tp - hits + hits * width / misses / 2), 0)
