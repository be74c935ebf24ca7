"""Metrics of one column of marks, in which greater is better."""

from __future__ import annotations

from math import inf

from frame_metrics._core.terms import Term
from frame_metrics._declaration.intervals import Resample
from frame_metrics._declaration.slices import MeanOfRows
from frame_metrics._families.marks.family import mark_metric
from frame_metrics._families.regression.sums import Sums


@mark_metric(
    direction="maximize",
    range=(-inf, inf),
    formula="mean(score)",
    interval=Resample(marks="single"),
    slices=MeanOfRows(),
    example=0.75,
)
def mean_score(group: Sums) -> Term:
    """The mean of marks, ratings or rewards. Of Booleans, the share that are true."""
    return group.mean(group.pred)
