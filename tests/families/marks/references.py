"""Metrics of marks. Each takes only the marks, since there is no truth."""

from math import inf

from tests.support.arithmetic import exact, mean


def mean_score(scores):
    return None if {inf, -inf} <= set(scores) else mean(map(exact, scores))
