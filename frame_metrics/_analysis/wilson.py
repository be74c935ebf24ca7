"""Wilson's interval, for the metrics that are a share of some rows or a count of them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from statistics import NormalDist

import numpy as np

from frame_metrics._arrays import Floats
from frame_metrics._catalog import DEFINITIONS
from frame_metrics._catalog.definition import Definition
from frame_metrics._catalog.metric import Metric
from frame_metrics._summaries.confusion import Confusion
from frame_metrics._summaries.ranking import COUNTS
from frame_metrics._terms import Term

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


@np.errstate(all="ignore")
def wilson(share: Floats, trials: Floats, level: float) -> tuple[Floats, Floats]:
    added = NormalDist().inv_cdf((1 + level) / 2) ** 2 / trials
    reach = np.sqrt(added * share * (1 - share) + added**2 / 4)
    # As quotients, the ends are exactly 0 and 1 where the share is.
    low, below_one = (part**2 / (part + added / 2 + reach) for part in (share, 1 - share))
    return low, 1 - below_one
