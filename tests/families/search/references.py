"""Each metric of one order of a list, and its mean over every order that the ties allow.

Here a gap has a meaning, and comes as None: a relevance of 0, or an item that was not retrieved.
"""

from decimal import Decimal
from functools import cache
from math import comb


def _grades(relevance):
    return [Decimal(max(grade or 0, 0)) for grade in relevance]


def _ties(relevance, score):
    """The grades at each score, from the highest score down."""
    pairs = list(zip(_grades(relevance), score, strict=True))
    levels = sorted({value for value in score if value is not None}, reverse=True)
    return [[grade for grade, value in pairs if value == level] for level in levels]


def _mean_over_orders(relevance, score, k, added):
    """The mean of a sum over the hits in the top k. `added` takes a hit's rank and its number.

    What a tie adds depends on which of its places hold its hits, and not on the order within other
    ties. So each tie's choices of places are counted on their own.
    """
    result, items, hits = Decimal(0), 0, 0
    for tie in _ties(relevance, score):
        count = sum(grade > 0 for grade in tie)
        for (place, number), share in _shares_of_choices(len(tie), count).items():
            if k is None or items + place <= k:
                result += share * added(items + place, hits + number)
        items, hits = items + len(tie), hits + count
    return result


@cache
def _shares_of_choices(size, count):
    """For a place of a tie and a number n, how often the tie's n-th hit is in that place."""
    choices = comb(size, count)
    return {
        (place, n): Decimal(comb(place - 1, n - 1) * comb(size - place, count - n)) / choices
        for place in range(1, size + 1)
        for n in range(1, count + 1)
    }


def _of_any_list(metric):
    """A list with nothing relevant scores 0, and only one without items has no answer."""

    def general(relevance, score, **options):
        if not _n_relevant(relevance):
            return 0 if len(relevance) else None
        return metric(relevance, score, **options)

    return general


def _n_relevant(relevance):
    return sum(grade > 0 for grade in _grades(relevance))


@cache
def _discount(rank):
    return Decimal(2).ln() / Decimal(rank + 1).ln()


def _gain(grade, gain):
    return grade if gain == "linear" else 2**grade - 1


def _discounted(gains, k):
    return sum(gain * _discount(rank) for rank, gain in enumerate(gains[:k], 1))


@_of_any_list
def dcg(relevance, score, k=None, gain="linear"):
    ties = [[_gain(grade, gain) for grade in tie] for tie in _ties(relevance, score)]
    return _discounted([sum(tie) / len(tie) for tie in ties for _ in tie], k)


@_of_any_list
def ndcg(relevance, score, k=None, gain="linear"):
    ideal = sorted((_gain(grade, gain) for grade in _grades(relevance)), reverse=True)
    return dcg(relevance, score, k=k, gain=gain) / _discounted(ideal, k)


@_of_any_list
def mrr(relevance, score, k=None):
    return _mean_over_orders(relevance, score, k, lambda rank, n: Decimal(n == 1) / rank)


@_of_any_list
def precision_at_k(relevance, score, k=None):
    places = k or sum(value is not None for value in score)
    return _mean_over_orders(relevance, score, k, lambda rank, n: 1) / places if places else 0


@_of_any_list
def recall_at_k(relevance, score, k=None):
    return _mean_over_orders(relevance, score, k, lambda rank, n: 1) / _n_relevant(relevance)


@_of_any_list
def map_at_k(relevance, score, k=None):
    precisions = _mean_over_orders(relevance, score, k, lambda rank, n: Decimal(n) / rank)
    return precisions / _n_relevant(relevance)


@_of_any_list
def hit_rate(relevance, score, k=None):
    return _mean_over_orders(relevance, score, k, lambda rank, n: int(n == 1))
