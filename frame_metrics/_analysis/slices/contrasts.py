"""Tests of whether a part of the rows does worse than the rest of a whole.

Each needs only tallies: sums of its `columns` over the rows in each of its `states`. Tallies add
up, so one pass serves every slice of a pair of features. Their last two axes are state and
column, and the first column counts rows.

A p-value comes as its `surprise`, −ln p. Searching a million slices reaches far into the tails,
where the normal curve is much too thin for skewed errors, so each is a Chernoff bound instead.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from frame_metrics._core.arrays import Floats, Ints, Mask
from frame_metrics._core.weights import effective_size

SCORE_BINS = 32
# A gap below this share of the metric may be rounding.
ROUNDING = 1e-9


class Verdict(NamedTuple):
    # By how much the part is worse, on a scale that depends on the test.
    gap: Floats
    surprise: Floats


class Contrast(ABC):
    columns: Floats
    # Each row's state, if there are several.
    states: Ints | None = None
    n_states = 1

    @abstractmethod
    def judge(self, part: Floats, whole: Floats) -> Verdict: ...


class Proportions(Contrast):
    """An unweighted share of failures among the rows that a rate is about: the G-test."""

    def __init__(self, failures: Floats, trials: Floats) -> None:
        self.columns = np.column_stack([np.ones(len(trials)), failures, trials])

    def judge(self, part: Floats, whole: Floats) -> Verdict:
        from scipy.special import rel_entr

        sides = [(side[..., 0, 1], side[..., 0, 2]) for side in (part, whole - part)]
        share = whole[..., 0, 1] / whole[..., 0, 2]
        surprise = sum(
            rel_entr(failures, trials * share) + rel_entr(trials - failures, trials * (1 - share))
            for failures, trials in sides
        )
        return Verdict(sides[0][0] / sides[0][1] - sides[1][0] / sides[1][1], np.asarray(surprise))


class Ratios(Contrast):
    """Σ losses / Σ bases, such as a weighted mean. A part must pass two tests.

    Rows drawn at random must rarely be as bad, which guards against skew and outliers. And the gap
    must be large for the spread within the part, which guards against a part that only varies more.
    """

    def __init__(self, losses: Floats, bases: Floats, is_signed: bool) -> None:
        matters = (losses != 0) | (bases != 0)
        # Rescaled so that squares stay in range, and centred so that they do not cancel.
        losses, bases = (values / (np.abs(values).max() or 1) for values in (losses, bases))
        self._level = losses.sum() / bases.sum()
        self._is_signed = is_signed
        off = losses - self._level * bases
        self.columns = np.column_stack(
            [np.ones(len(off)), matters, off, bases, off * off, off * bases, bases * bases]
        )
        self._tails = _Tails(off[matters])

    def judge(self, part: Floats, whole: Floats) -> Verdict:
        sides = [np.moveaxis(side[..., 0, 1:], -1, 0) for side in (part, whole - part)]
        (count, off, base, *_), (other_count, other_off, other_base, *_) = sides
        value, other = self._level + off / base, self._level + other_off / other_base
        gap = abs(value) - abs(other) if self._is_signed else value - other
        gap = np.where(gap > ROUNDING * abs(self._level), gap, 0)
        share, shift = base / (base + other_base), (off + other_off) / (base + other_base)
        excess = gap * base * (1 - share)

        squares = [np.maximum(s[3] - 2 * shift * s[4] + shift**2 * s[5], 0) for s in sides]
        by_spread = excess**2 / (2 * (squares[0] * (1 - share) ** 2 + squares[1] * share**2))
        # The smaller side is taken as a random sample of the rows. It determines the other side.
        drawn = np.minimum(count, other_count)
        sign = np.sign(value) if self._is_signed else 1
        direction = np.where(count <= other_count, sign, -sign)
        by_chance = drawn * self._tails.rate(direction * excess / drawn)
        by_chance /= 1 - drawn / (count + other_count)
        # A bias may stand out in either direction, which doubles the p-value.
        for_two_sides = math.log(2) if self._is_signed else 0
        return Verdict(gap, np.minimum(by_spread, by_chance) - for_two_sides)


class _Tails:
    """The mean of n draws of some centred values passes x with a chance below exp(−n rate(x))."""

    def __init__(self, values: Floats) -> None:
        from scipy.special import logsumexp

        self._unit = values.std() or 1.0
        # Values within about 1% of each other act as one.
        codes = np.rint(100 * np.arcsinh(values / self._unit)).astype(np.int64)
        codes -= codes.min()
        counts = np.bincount(codes)
        points = np.bincount(codes, values / self._unit)[counts > 0] / counts[counts > 0]
        tilts = np.geomspace(1e-4, 1e2, 200)
        tilts = np.concatenate([-tilts[::-1], [0], tilts])
        exponents = tilts[:, None] * points + np.log(counts[counts > 0] / len(values))
        cumulants = logsumexp(exponents, axis=1)
        self._means = np.exp(exponents - cumulants[:, None]) @ points
        # The root of the rate is nearly linear, and so interpolates well.
        self._roots = np.sqrt(np.maximum(tilts * self._means - cumulants, 0))

    def rate(self, mean: Floats) -> Floats:
        return np.interp(mean / self._unit, self._means, self._roots) ** 2


class Rankings(Contrast):
    """The AUC of binned scores: Bennett's bound, with DeLong's variance."""

    n_states = 2 * SCORE_BINS

    def __init__(self, positive: Mask, scores: Floats, weights: Floats | None) -> None:
        # Half of the cuts come from each class, so that a rare class is resolved as finely.
        shares = np.arange(1, SCORE_BINS // 2) / (SCORE_BINS // 2)
        cuts = [np.quantile(scores[side], shares, method="lower") for side in (positive, ~positive)]
        edges = np.sort(np.concatenate(cuts))
        # A very common score repeats among the edges, and this gives it a bin to itself.
        bins = (np.searchsorted(edges, scores) + np.searchsorted(edges, scores, side="right")) // 2
        self.states = positive * SCORE_BINS + bins
        self.columns = np.ones((len(scores), 1))
        self._is_weighted = weights is not None
        if weights is not None:
            weights = weights / weights.max()
            self.columns = np.column_stack([self.columns, weights, weights * weights])

    def judge(self, part: Floats, whole: Floats) -> Verdict:
        floors = self._measure(whole)[1]
        (auc, spreads, sizes), (other, other_spreads, other_sizes) = map(
            self._measure, (part, whole - part)
        )
        # A small side may by luck show little spread, so it gets at least that of the whole.
        variance = sum(
            np.maximum(spread, floor) / size
            for spread, floor, size in zip(
                spreads + other_spreads, floors * 2, sizes + other_sizes, strict=True
            )
        )
        # One row moves an AUC by at most its share of its class.
        jump = 1 / np.min(sizes + other_sizes, axis=0)
        reach = (other - auc) * jump / variance
        return Verdict(other - auc, variance / jump**2 * ((1 + reach) * np.log1p(reach) - reach))

    def _measure(self, tally: Floats) -> tuple[Floats, list[Floats], list[Floats]]:
        """The AUC, and for each class the variance of its placements and its effective size."""
        shares, sizes = [], []
        for bins in (tally[..., :SCORE_BINS, :], tally[..., SCORE_BINS:, :]):
            weights = bins[..., 0]
            if self._is_weighted:
                weights = np.where(weights > 0, bins[..., 1], 0)
            total = weights.sum(axis=-1)
            shares.append(weights / total[..., None])
            if self._is_weighted:
                total = effective_size(total, bins[..., 2].sum(axis=-1))
            sizes.append(total)
        below = [share.cumsum(axis=-1) - share / 2 for share in shares]
        pairs = (shares[0], below[1]), (shares[1], below[0])
        means = [np.einsum("...i,...i", share, places) for share, places in pairs]
        spreads = [
            np.einsum("...i,...i,...i", share, places, places) - mean**2
            for (share, places), mean in zip(pairs, means, strict=True)
        ]
        return means[1], spreads, sizes
