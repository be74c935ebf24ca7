"""Scores of forecasts. A row's prediction is a number, or a dict of its quantiles."""

from itertools import chain, pairwise
from math import inf

from tests.families.regression import references as regression
from tests.support.arithmetic import exact, mean, ratio, sqrt


def _medians(p):
    return [forecast[0.5] if isinstance(forecast, dict) else forecast for forecast in p]


def _step_of_grid(times):
    """The step of sorted whole numbers that lie on a grid with some absent, or else None."""
    steps = [later - earlier for earlier, later in pairwise(times)]
    singles = [step for step in steps if step <= 1.25 * min(steps)]
    if len(singles) == len(steps) or 4 * len(singles) < len(steps):
        return None
    unit = mean(singles)
    return unit if all(abs(step / unit - round(step / unit)) <= 0.25 for step in steps) else None


def naive_errors(y, order_by, season, every_time):
    """The error of each row against the truth of `season` times before, if it has one.

    `every_time` also has the times of the rows that are left out.
    """
    truth_at = dict(zip(order_by, map(exact, y), strict=True))
    times = sorted(set(every_time or order_by))
    if unit := _step_of_grid(times):
        # As if each absent time had a row.
        filled = [[t, *[None] * (round((later - t) / unit) - 1)] for t, later in pairwise(times)]
        times = [*chain(*filled), times[-1]]
    earlier = dict(zip(times[season:], times, strict=False))
    return [abs(truth_at[t] - truth_at[earlier[t]]) for t in order_by if earlier.get(t) in truth_at]


def mase(y, p, order_by, season=1, every_time=None):
    scale = mean(naive_errors(y, order_by, season, every_time))
    return ratio(regression.mae(y, _medians(p)), scale)


def rmsse(y, p, order_by, season=1, every_time=None):
    scale = mean(error**2 for error in naive_errors(y, order_by, season, every_time))
    return sqrt(ratio(regression.mse(y, _medians(p)), scale))


def pinball(y, p, quantile=0.5):
    rows = [forecast if isinstance(forecast, dict) else {quantile: forecast} for forecast in p]
    return mean(
        mean(regression.pinball([truth], [value], share) for share, value in row.items())
        for truth, row in zip(y, rows, strict=True)
    )


def scaled_pinball(y, p, order_by, season=1, every_time=None, quantile=0.5):
    return ratio(pinball(y, p, quantile), mean(naive_errors(y, order_by, season, every_time)))


def crps(y, p):
    return 2 * pinball(y, p) if y else None


def wql(y, p):
    return ratio(crps(y, p), mean(abs(exact(truth)) for truth in y))


def _ends(y, p, level):
    """Each row's truth, low and high."""
    for truth, row in zip(y, p, strict=True):
        low, high = (min(row), max(row)) if level is None else ((1 - level) / 2, (1 + level) / 2)
        yield exact(truth), exact(row[low]), exact(row[high])


def coverage(y, p, level=None):
    return mean(int(low <= truth <= high) for truth, low, high in _ends(y, p, level))


def interval_width(y, p, level=None):
    return mean(0 if low == high else abs(high - low) for _, low, high in _ends(y, p, level))


def winkler(y, p, level=None):
    def score(truth, low, high):
        if {low, high} & {inf, -inf}:
            return inf
        alpha = 2 * exact(min(p[0])) if level is None else 1 - exact(level)
        return high - low + 2 / alpha * (max(low - truth, 0) + max(truth - high, 0))

    return mean(score(*row) for row in _ends(y, p, level))
