"""The test of whether a part's probabilities are further off than those of the rest."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from frame_metrics._analysis.slices.contrasts import ROUNDING, Contrast, Verdict
from frame_metrics._core.arrays import Floats, Mask


class RiskRatios(Contrast):
    """Observed over expected positives. A part must pass two tests.

    Its positives must be too many or too few for its probabilities. For a calibrated model that
    happens only by chance, however risky the part. And its ratio must differ from that of the rest,
    which guards against a model that is equally wrong everywhere.
    """

    n_states = 2

    def __init__(self, positive: Mask, probabilities: Floats, weights: Floats) -> None:
        p, w = probabilities, weights / weights.max()
        self.states = positive.astype(np.int64)
        self.columns = np.column_stack(
            [np.ones(len(p)), w, w * p, w * p**2, w * p**3, w * w, w * w * p, (w * p) ** 2]
        )

    def judge(self, part: Floats, whole: Floats) -> Verdict:
        inside, rest, both = (_Side(tally) for tally in (part, whole - part, whole))
        gap = inside.miscalibration - rest.miscalibration
        by_calibration = _against_calibration(inside, both)
        surprise = np.minimum(by_calibration, _against_the_rest(inside, rest, both))
        # Risks may be too high or too low, which doubles the p-value.
        return Verdict(np.where(gap > ROUNDING, gap, 0), surprise - math.log(2))


def miscalibration(observed: Floats, expected: Floats) -> Floats:
    """From 0 to 1. It is the same for four times too many as for four times too few."""
    return abs(observed - expected) / (observed + expected)


class _Sums(NamedTuple):
    """Over some rows: their count, and products of the weight w and the probability p."""

    n: Floats
    w: Floats
    wp: Floats
    wpp: Floats
    wppp: Floats
    ww: Floats
    wwp: Floats
    wwpp: Floats

    @property
    def typical_weight(self) -> Floats:
        return self.ww / self.w

    def squares_from(self, ratio: Floats | float) -> Floats:
        """Σ w² (1 − ratio × p)², which are the squared residuals if the rows are positive."""
        return self.ww - 2 * ratio * self.wwp + ratio**2 * self.wwpp


class _Side:
    def __init__(self, tally: Floats) -> None:
        # A tally that is a difference may have rounding errors where it has no rows.
        tally = np.maximum(tally, 0) * (tally[..., :1] > 0)
        self.negatives, self.positives, self.all = (
            _Sums(*np.moveaxis(sums, -1, 0))
            for sums in (tally[..., 0, :], tally[..., 1, :], tally.sum(axis=-2))
        )
        self.observed, self.expected = self.positives.w, self.all.wp
        self.miscalibration = miscalibration(self.observed, self.expected)

    def class_weights(self, whole: _Side) -> tuple[Floats, Floats]:
        """Of a positive and of a negative. A side may by luck lack a class's heavy rows."""
        heavier = np.maximum(self.all.typical_weight / whole.all.typical_weight, 1)
        positive = np.fmax(self.positives.typical_weight, heavier * whole.positives.typical_weight)
        negative = np.fmax(self.negatives.typical_weight, heavier * whole.negatives.typical_weight)
        return _or(positive, negative), _or(negative, positive)


def _against_calibration(side: _Side, whole: _Side) -> Floats:
    """Σ w (1 − p) of the positives must balance Σ w p of the negatives.

    That also holds where the weights depend on the class, as after thinning the negatives. With
    equal weights and one probability, this is the G-test of a binomial share.
    """
    positives, negatives, rows = side.positives, side.negatives, side.all
    missed, feared = np.maximum(positives.w - positives.wp, 0), negatives.wp
    # The typical probability among the rows whose outcome is uncertain.
    p = _or(np.clip((rows.wpp - rows.wppp) / (rows.wp - rows.wpp), 0, 1), rows.wp / rows.w)
    of_positive, of_negative = side.class_weights(whole)
    steps = (
        np.fmax(of_positive * (1 - p), _quotient(positives.squares_from(1), missed)),
        np.fmax(of_negative * p, _quotient(negatives.wwpp, feared)),
    )
    return _surprise((missed, feared), (np.ones_like(p),) * 2, steps)


def _against_the_rest(inside: _Side, rest: _Side, whole: _Side) -> Floats:
    def step(side: _Side) -> Floats:
        """The variance of the observed positives over their mean, as foreseen or as seen."""
        p = _or(side.all.wpp / side.all.wp, 0.0) * whole.observed / whole.expected
        p, (of_positive, of_negative) = np.clip(p, 0, 1), side.class_weights(whole)
        ratio = _quotient(side.observed, side.expected)
        squares = side.positives.squares_from(ratio) + ratio**2 * side.negatives.wwpp
        foreseen = (1 - p) * (of_positive * (1 - p) + of_negative * p)
        return np.fmax(foreseen, _quotient(squares, side.observed))

    observed, expected = (inside.observed, rest.observed), (inside.expected, rest.expected)
    return _surprise(observed, expected, (step(inside), step(rest)))


def _surprise(
    sums: tuple[Floats, Floats], exposures: tuple[Floats, Floats], steps: tuple[Floats, Floats]
) -> Floats:
    """The G-test of two Poisson rates. `steps` says how much one event adds to each sum."""
    from scipy.special import kl_div

    sizes = np.maximum(steps, ROUNDING * np.maximum(np.maximum(*steps), ROUNDING))
    counts, scaled = sums / sizes, exposures / sizes
    rate = counts.sum(axis=0) / scaled.sum(axis=0)
    return np.asarray(kl_div(counts, rate * scaled).sum(axis=0))


def _quotient(numerator: Floats, denominator: Floats) -> Floats:
    return np.where(denominator > 0, numerator / denominator, 0)


def _or(values: Floats, fallback: Floats | float) -> Floats:
    return np.where(np.isnan(values), fallback, values)
