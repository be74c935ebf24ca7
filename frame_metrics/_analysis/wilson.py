"""Wilson's interval, for the metrics that are a share of some rows or a count of them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from statistics import NormalDist

import numpy as np

from frame_metrics._analysis.bootstrap import is_count
from frame_metrics._analysis.ends import Ends
from frame_metrics._arrays import Floats
from frame_metrics._catalog import DEFINITIONS
from frame_metrics._catalog.definition import Definition
from frame_metrics._catalog.metric import Metric
from frame_metrics._engines.rows import Rows
from frame_metrics._summaries.confusion import Confusion
from frame_metrics._summaries.plan import Plan, run_plans
from frame_metrics._summaries.ranking import COUNTS
from frame_metrics._terms import Term

# Wilson's own lower end for one hit makes a 95% interval cover as little as 84%.
FEW_HITS = 3

_AMONG_ALL = [DEFINITIONS[n] for n in (*COUNTS, "accuracy", "selection_rate", "top_k_accuracy")]
_AMONG_SOME: dict[Definition, Callable[[Confusion], Term]] = {
    DEFINITIONS["precision"]: lambda c: c.flagged,
    DEFINITIONS["npv"]: lambda c: c.unflagged,
    DEFINITIONS["recall"]: lambda c: c.positives,
    DEFINITIONS["fnr"]: lambda c: c.positives,
    DEFINITIONS["specificity"]: lambda c: c.negatives,
    DEFINITIONS["fpr"]: lambda c: c.negatives,
    DEFINITIONS["jaccard"]: lambda c: c.positives + c.fp,
}


def is_proportion(metric: Metric) -> bool:
    is_listed = metric._definition in _AMONG_ALL or metric._definition in _AMONG_SOME
    return is_listed and metric._options.get("average", "binary") == "binary"


def trials_of(metric: Metric) -> Metric | None:
    """A metric that counts the rows of which a proportion is a share. None if those are all."""
    if metric._definition in _AMONG_ALL:
        return None
    return Metric(metric.name, _denominator(metric._definition), metric._options)


@cache
def _denominator(definition: Definition) -> Definition:
    return replace(definition, function=_AMONG_SOME[definition])


def interval(
    rows: Rows, metric: Metric, plan: Plan, trials: Plan | None, value: Floats, level: float
) -> Ends:
    """`trials` is the plan of `trials_of(metric)`."""
    if trials:
        return Ends(*_modified_wilson(value, run_plans(rows, [trials])[0], level))
    n = rows.total(plan.sample.n)
    whole = np.maximum(n, 1) if is_count(metric) else 1
    low, high = _modified_wilson(value / whole, np.where(n > 0, n, np.nan), level)
    return Ends(low * whole, high * whole)


@np.errstate(all="ignore")
def lower_end(share: Floats, trials: Floats, level: float) -> Floats:
    """Wilson's lower end. The upper one is 1 less the lower end of 1 − share."""
    added = NormalDist().inv_cdf((1 + level) / 2) ** 2 / trials
    reach = np.sqrt(added * share * (1 - share) + added**2 / 4)
    # As a quotient, the end is exactly 0 where the share is.
    return share**2 / (share + added / 2 + reach)


def _modified_wilson(share: Floats, trials: Floats, level: float) -> tuple[Floats, Floats]:
    return _modified_lower_end(share, trials, level), 1 - _modified_lower_end(
        1 - share, trials, level
    )


def _modified_lower_end(share: Floats, trials: Floats, level: float) -> Floats:
    """After a few hits Wilson's end is too high, and the exact one-sided bound takes its place."""
    low, hits = lower_end(share, trials, level), share * trials
    is_few = (hits > 0) & (np.round(hits) <= FEW_HITS)
    if is_few.any():
        from scipy.special import betaincinv

        exact = betaincinv(hits[is_few], (trials - hits)[is_few] + 1, 1 - level)
        low[is_few] = np.minimum(low[is_few], exact)
    return low
