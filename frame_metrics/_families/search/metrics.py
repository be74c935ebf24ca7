"""The metrics of a ranked list. Each is its mean over all the orders of tied scores.

As in trec_eval, a list with nothing relevant scores 0 in all of them.
"""

from __future__ import annotations

from functools import partial
from math import inf, log

from frame_metrics._core.terms import Term, where
from frame_metrics._declaration.intervals import Resample
from frame_metrics._declaration.slices import NoSlices
from frame_metrics._families.search.family import list_metric
from frame_metrics._families.search.lists import (
    EARLIER_IN_TIE,
    HITS_ABOVE_TIE,
    IDEAL_RANK,
    IDEAL_RELEVANCE,
    N_RELEVANT,
    NO_HIT_YET,
    RANK,
    TIE_GAINS,
    TIE_HITS,
    TIE_SIZE,
    Top,
    gain_of,
)

ROUNDING = 1e-13

HIT_CHANCE = TIE_HITS / TIE_SIZE
# The same, given that the earlier places of the tie hold no hit.
HIT_CHANCE_AFTER_MISSES = TIE_HITS / (TIE_SIZE - EARLIER_IN_TIE)

list_score = partial(
    list_metric, direction="maximize", interval=Resample(), slices=NoSlices(instead="roc_auc")
)


@list_score(
    range=(0, 1),
    formula="dcg / dcg of the ideal order",
    example=0.48,
    elsewhere=("ndcg_at_k", "ndcg_cut"),
)
def ndcg(top: Top, gain: str = "linear") -> Term:
    """Normalised discounted cumulative gain: the share of the best possible `dcg`."""
    ideal = top.ideal_sum(_discounted(gain_of(IDEAL_RELEVANCE, gain), IDEAL_RANK))
    return _share(dcg(top, gain), ideal)


@list_score(
    range=(0, inf), formula="Σ gain / log₂(1 + rank)", example=1.262, elsewhere=("dcg_at_k",)
)
def dcg(top: Top, gain: str = "linear") -> Term:
    """Discounted cumulative gain: relevance added up, each counting less the lower it ranks."""
    return top.sum(_discounted(TIE_GAINS[gain] / TIE_SIZE, RANK))


@list_score(
    range=(0, 1),
    formula="1 / rank of the first relevant item, or 0 if there is none in the top k",
    example=0.5,
    elsewhere=("recip_rank", "reciprocal_rank", "mean_reciprocal_rank"),
)
def mrr(top: Top) -> Term:
    """Mean reciprocal rank: how soon the first relevant item comes."""
    return top.sum(NO_HIT_YET * HIT_CHANCE_AFTER_MISSES / RANK)


@list_score(range=(0, 1), result="share", formula="relevant items in the top k / k", example=0.333)
def precision_at_k(top: Top) -> Term:
    """The share of the top `k` places that hold a relevant item; without `k`, of all retrieved."""
    return _share(top.hits, top.length)


@list_score(
    range=(0, 1),
    result="share",
    formula="relevant items in the top k / all relevant items",
    example=0.5,
)
def recall_at_k(top: Top) -> Term:
    """The share of the relevant items that are in the top `k`."""
    return _share(top.hits, N_RELEVANT)


@list_score(
    range=(0, 1),
    formula="Σ precision at each relevant item in the top k / all relevant items",
    example=0.25,
    elsewhere=("map", "map_cut", "mean_average_precision"),
)
def map_at_k(top: Top) -> Term:
    """Mean average precision: the precision down to each relevant item, 0 for one not reached."""
    # Given a hit in this place, the tie's other hits are spread evenly over its other places.
    other_hits = where(TIE_SIZE > 1, EARLIER_IN_TIE * (TIE_HITS - 1) / (TIE_SIZE - 1), 0)
    precision = (HITS_ABOVE_TIE + other_hits + 1) / RANK
    return _share(top.sum(HIT_CHANCE * precision), N_RELEVANT)


@list_score(
    range=(0, 1),
    result="share",
    formula="1 if the top k hold a relevant item, else 0",
    example=1.0,
    elsewhere=("success", "hit_rate_at_k"),
)
def hit_rate(top: Top) -> Term:
    """The share of queries with a relevant item in the top `k`."""
    return top.greatest(1 - NO_HIT_YET * (1 - HIT_CHANCE_AFTER_MISSES))


def _discounted(gain: Term, rank: Term) -> Term:
    return gain * log(2) / (rank + 1).log()


def _share(part: Term, whole: Term) -> Term:
    """Exactly 1 for a perfect list, though the two sums are rounded in different ways."""
    share = where(whole > 0, part / whole, 0)
    return where(share > 1 - ROUNDING, 1, share)
