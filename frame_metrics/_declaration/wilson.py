"""Wilson's interval, for the metrics that are a share of some rows or a count of them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from frame_metrics._core.arrays import Floats
from frame_metrics._core.terms import Term
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.ends import Ends
from frame_metrics._declaration.intervals import ClosedForm
from frame_metrics._declaration.options import Options
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.plan import run_plans

# Wilson's unmodified lower end for one hit makes a 95% interval cover as little as 84%.
FEW_HITS = 3


@dataclass(frozen=True, kw_only=True)
class Wilson(ClosedForm):
    # The number of rows of which the metric is a share. It takes what the metric's function does.
    # By default those are all the rows.
    among: Callable[..., Term] | None = None
    # Whether the metric is such a share with these options.
    when: Callable[[Options], bool] = lambda options: True
    # Whether to give Clopper and Pearson's exact ends in place of Wilson's.
    is_exact: bool = False

    def for_far_tails(self) -> Wilson:
        """At such levels, a rare event's share is too skewed for any normal approximation."""
        return replace(self, is_exact=True)

    def applies(self, metric: BoundMetric) -> bool:
        return self.when(metric.options)

    def interval(
        self, evaluation: Evaluation, metric: BoundMetric, value: Floats, level: float | Floats
    ) -> Ends:
        ends = _exact if self.is_exact else modified_wilson
        if self.among:
            (trials,) = run_plans(evaluation, [metric.with_function(self.among).plan])
            return Ends(*ends(value, trials, level))
        n = evaluation.group_values(metric.plan.inputs.n)
        whole = np.maximum(n, 1) if metric.is_count else 1
        low, high = ends(value / whole, np.where(n > 0, n, np.nan), level)
        return Ends(low * whole, high * whole)


def deviate_for(level: float | Floats) -> Floats:
    """The standard deviations on each side of a normal interval, without loading SciPy."""
    distinct, places = np.unique(level, return_inverse=True)
    return np.array([NormalDist().inv_cdf((1 + one) / 2) for one in distinct])[places]


@np.errstate(all="ignore")
def lower_end(share: Floats, trials: Floats, deviate: Floats) -> Floats:
    """Wilson's lower end. The upper one is 1 minus the lower end of 1 − share."""
    added = deviate**2 / trials
    reach = np.sqrt(added * share * (1 - share) + added**2 / 4)
    # As a quotient, the end is exactly 0 where the share is.
    return share**2 / (share + added / 2 + reach)


def _exact_lower_end(hits: Floats, trials: Floats, chance: float | Floats) -> Floats:
    """Clopper and Pearson's: the share at which so many hits or more have this chance."""
    from scipy.special import betaincinv

    return np.where(hits <= 0, 0, betaincinv(hits, trials - hits + 1, chance))


def _exact(share: Floats, trials: Floats, level: float | Floats) -> tuple[Floats, Floats]:
    low = _exact_lower_end(share * trials, trials, (1 - level) / 2)
    high = 1 - _exact_lower_end((1 - share) * trials, trials, (1 - level) / 2)
    return low, high


def modified_wilson(share: Floats, trials: Floats, level: float | Floats) -> tuple[Floats, Floats]:
    low = _modified_lower_end(share, trials, level)
    high = 1 - _modified_lower_end(1 - share, trials, level)
    return low, high


def _modified_lower_end(share: Floats, trials: Floats, level: float | Floats) -> Floats:
    """After a few hits Wilson's end is too high, and the exact one-sided bound takes its place."""
    low, hits = lower_end(share, trials, deviate_for(level)), share * trials
    is_few = (hits > 0) & (np.round(hits) <= FEW_HITS)
    if is_few.any():
        chance = np.broadcast_to(1 - level, len(hits))[is_few]
        exact = _exact_lower_end(hits[is_few], trials[is_few], chance)
        low[is_few] = np.minimum(low[is_few], exact)
    return low
