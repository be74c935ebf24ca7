"""The terms in which a formula speaks of a ranked list.

A formula adds something up over the *places* of a list. Items with equal scores make a *tie*, whose
places they take in any order, so a place is described by what it holds on average. A *hit* is a
relevant item. Ties without one add nothing to any formula, and their places may be left out.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

from frame_metrics._core.terms import ALWAYS, Term, constant, greatest, number, total, where

# The columns of an item.
RELEVANCE = number("relevance")

# The columns of a place in the model's order. Ranks start at 1.
RANK = number("rank")
ITEMS_ABOVE_TIE = number("items_above_tie")
HITS_ABOVE_TIE = number("hits_above_tie")
TIE_SIZE = number("tie_size")
TIE_HITS = number("tie_hits")
TIE_GAINS = {gain: number(f"tie_{gain}_gain") for gain in ("linear", "exponential")}
# The chance that no earlier place holds a hit.
NO_HIT_YET = number("no_hit_yet")

# The columns of a place in the ideal order: that of falling relevance, retrieved or not.
IDEAL_RANK = number("ideal_rank")
IDEAL_RELEVANCE = number("ideal_relevance")

EARLIER_IN_TIE = RANK - ITEMS_ABOVE_TIE - 1
# NO_HIT_YET is 0 outside this condition. Inside, it is the running product of ONE_MORE_MISS.
MAY_BE_FIRST_HIT = HITS_ABOVE_TIE.eq(0) & (EARLIER_IN_TIE <= TIE_SIZE - TIE_HITS)
ONE_MORE_MISS = where(EARLIER_IN_TIE > 0, 1 - TIE_HITS / (TIE_SIZE - EARLIER_IN_TIE + 1), 1)

# Below this relevance, subtracting 1 from a power of 2 would lose more digits than a series does.
SMALL_RELEVANCE = 1e-5


def gain_of(relevance: Term, gain: str) -> Term:
    if gain == "linear":
        return relevance
    exponent = relevance * math.log(2)
    power = Term("pow", constant(2), relevance)
    return where(relevance < SMALL_RELEVANCE, exponent * (1 + exponent / 2), power - 1)


# The columns that are sums over a tie, with what each of its items adds.
TIE_SUMS = {
    TIE_HITS: where(RELEVANCE > 0, 1, 0),
    **{column: gain_of(RELEVANCE, gain) for gain, column in TIE_GAINS.items()},
}

# The numbers of relevant and of retrieved items. The planner replaces them by sums over the rows.
N_RELEVANT = number("n_relevant")
N_RETRIEVED = number("n_retrieved")


@dataclass(frozen=True)
class Top:
    """The first `k` places of a list, or all of them."""

    k: int | None

    @property
    def length(self) -> Term:
        """How many places there are. With a `k`, those that the list does not fill count too."""
        return N_RETRIEVED if self.k is None else constant(self.k)

    @property
    def hits(self) -> Term:
        """How many places hold a hit. A tie adds all its hits at once, so a whole tie is exact."""
        in_top = TIE_HITS
        if self.k is not None:
            room = self.k - ITEMS_ABOVE_TIE
            in_top = where(room < TIE_SIZE, room * TIE_HITS / TIE_SIZE, TIE_HITS)
        return self.sum(where(EARLIER_IN_TIE.eq(0), in_top, 0))

    def sum(self, value: Term) -> Term:
        return total(value, self._includes(RANK))

    def greatest(self, value: Term) -> Term:
        """The greatest of values that are at least 0, and 0 if there are none."""
        found = greatest(value, self._includes(RANK))
        return where(found > 0, found, 0)

    def ideal_sum(self, value: Term) -> Term:
        return total(value, self._includes(IDEAL_RANK))

    def _includes(self, rank: Term) -> Term:
        return ALWAYS if self.k is None else rank <= self.k


def name_of(column: Term) -> str:
    return column.args[0]
