"""What a model is checked for. Each check has residuals, and says what a slice of them shows."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np
import polars as pl

from frame_metrics._analysis.diagnosis.estimates import Estimate, ProbabilityEstimate
from frame_metrics._analysis.diagnosis.model import ModelRows
from frame_metrics._analysis.diagnosis.outcomes import NOT_SHOWN, SliceTests
from frame_metrics._analysis.diagnosis.repair import Mend, Repair
from frame_metrics._analysis.diagnosis.residuals import Direction, Residuals
from frame_metrics._analysis.diagnosis.strata import (
    Strata,
    growth,
    in_unit_range,
    quotient,
    sample_of,
)
from frame_metrics._core.arrays import Floats, Ints, Mask
from frame_metrics._declaration.aims import LikeliestLabel
from frame_metrics._engines.factorize import factorize

# The test favours precise rows, but the plain means are shown. They must differ by this many
# standard errors, or by the second number if a slope is at fault too.
VISIBLE_Z, CLEAR_Z = 2, 3
# Likewise, the plain slope must differ from 1 by this much.
LEAST_SLOPE = 0.02
# Beside a bias, a slope is a second fault only if it adds this share to the gain.
SECOND_GAIN = 0.05
# A model's quantiles, classes or confusions each cost a pass over every grid.
MOST_ESTIMATES = 20
MOST_SWAPS = 12
# A rival that leads by this many standard errors outside a slice is simply the better model. So is
# one that leads on all rows, if the slice is most of them.
LEADING_Z = 2
# Errors must be this much larger than usual to be worth a note.
NOISIER = 1.1
# Noise is judged in narrower strata, since it must not be the growth of errors within one.
STRATA_OF_NOISE = 100


class Fault(NamedTuple):
    kind: str
    observed: float
    expected: float
    other: str | None
    # None for noise, which cannot be mended.
    gain: float | None
    p_value: float
    mend: Mend | None = None


class ModelCheck(ABC):
    # A fault's rows are set aside, and the search goes on in the rest. If this is true, a fault of
    # all rows is mended instead, and the search goes on in all of them.
    mends_all_rows: ClassVar[bool] = False
    # Whether the check ends once a slice that stood out shows no fault.
    ends_without_fault: ClassVar[bool] = False

    @property
    @abstractmethod
    def residuals(self) -> Residuals: ...

    @abstractmethod
    def faults(self, rows: Mask, tests: SliceTests, repair: Repair) -> list[Fault]:
        """What a slice that stood out shows. It may be nothing that is worth saying."""

    @property
    def scope(self) -> Mask | bool:
        """The rows that it is about."""
        return True


@dataclass(frozen=True)
class CalibrationCheck(ModelCheck):
    """For a bias or a slope in one estimate."""

    mends_all_rows = True

    model: ModelRows
    estimate: Estimate

    @cached_property
    def residuals(self) -> Residuals:
        return self.estimate.residuals()

    def faults(self, rows: Mask, tests: SliceTests, repair: Repair) -> list[Fault]:
        estimate, label = self.estimate.among(np.flatnonzero(rows)), self.estimate.label
        has_scale = "scale" in self.residuals.directions
        of_bias: list[Direction] = ["shift", "scale"] if has_scale else ["shift"]
        bias = tests.faulty(*of_bias)
        slope = tests.faulty("slope") if self.residuals.has_slope else NOT_SHOWN
        plain_z = bias.sign * estimate.plain_z()
        has_clear_bias = bias.is_shown and plain_z >= CLEAR_Z
        # Predictions that are all off by one factor have the wrong slope too. That is one fault.
        is_one_factor = has_clear_bias and has_scale and not tests.faulty("offset").is_shown
        has_slope = slope.is_shown and not is_one_factor
        has_bias = has_clear_bias or (bias.is_shown and plain_z >= VISIBLE_Z and not has_slope)
        if not (has_bias or has_slope):
            return []

        found, inside, gain = [], np.flatnonzero(tests.inside), 0.0
        if has_bias:
            mend = repair.of_bias(inside)
            gain, levels = max(mend.gain, 0), estimate.levels(bias.sign)
            found.append(Fault("bias", *levels, label, gain, bias.p_value, mend))
        if has_slope and ((observed := estimate.best_line()[0]) - 1) * slope.sign >= LEAST_SLOPE:
            mend = repair.of_slope(inside)
            if (added := mend.gain - gain) > SECOND_GAIN * gain:
                found.append(Fault("slope", observed, 1.0, label, added, slope.p_value, mend))
        return found


@dataclass(frozen=True)
class SwapCheck(ModelCheck):
    """For an answer of a model of labels that would be better swapped for another."""

    model: ModelRows
    name: str
    # The rows that have that answer, those of them in which it is right, and those of the other.
    answered: Mask
    right: Mask
    of_other: Mask
    # A flag for a rare class is meant to be wrong more often than right. So a commoner class counts
    # for less, and a swap must pay even if all classes count the same.
    worth_of_other: float

    @classmethod
    def of_commonest(cls, model: ModelRows, aim: LikeliestLabel) -> list[SwapCheck]:
        codes, labels = factorize(pl.concat([aim.truth, aim.pred]))
        (truth, pred), names = np.split(codes, 2), labels.cast(pl.String)
        sizes = np.bincount(truth, model.weights, len(labels))
        # Against a constant truth, answers are marks, and "wrong" cannot be swapped for "right".
        if np.count_nonzero(sizes) < 2:
            return []
        pairs, counts = np.unique((pred * len(labels) + truth)[pred != truth], return_counts=True)
        checks = []
        for pair in pairs[np.argsort(-counts, kind="stable")][:MOST_SWAPS]:
            answer, other = divmod(int(pair), len(labels))
            name, answered = f"{names[answer]} -> {names[other]}", pred == answer
            worth = min(sizes[answer] / sizes[other], 1) or 1
            right, of_other = answered & (truth == answer), answered & (truth == other)
            checks.append(cls(model, name, answered, right, of_other, worth))
        return checks

    @cached_property
    def residuals(self) -> Residuals:
        savings = self.worth_of_other * self.of_other - self.right
        strata = Strata.one(len(savings))
        return Residuals(savings, self.model.weights, 1.0, 1.0, strata, is_one_sided=True)

    @property
    def scope(self) -> Mask:
        return self.answered

    def faults(self, rows: Mask, tests: SliceTests, repair: Repair) -> list[Fault]:
        if not (outcome := tests.faulty("shift")).is_shown:
            return []
        weights = self.model.weights * rows
        answered, right, of_other = (
            float(weights @ x) for x in (self.answered, self.right, self.of_other)
        )
        gain = repair.gain(self.model.weights * tests.inside * (1.0 * self.of_other - self.right))
        return [
            Fault("bias", of_other / answered, right / answered, self.name, gain, outcome.p_value)
        ]


@dataclass(frozen=True)
class RivalCheck(ModelCheck):
    """For a slice in which another model is better, on the rows that both have."""

    # A rival that stands out without a fault to name is simply the better model.
    ends_without_fault = True

    model: ModelRows
    rival: ModelRows

    @cached_property
    def residuals(self) -> Residuals:
        model, (ours, theirs) = self.model, self._shared
        differences, distances = self._differences / model.weights, np.zeros(len(model.places))
        sample = sample_of(len(distances))
        if len(model.estimates) == len(self.rival.estimates) > 0:
            for estimate, other in zip(model.estimates, self.rival.estimates, strict=True):
                distances[ours] += np.abs(estimate.pred[ours] - other.pred[theirs])
            # Otherwise the rows of large amounts would drown those of small ones.
            losses = in_unit_range(model.losses[sample] / model.weights[sample])
            differences /= growth(model.estimates[-1].pred, losses, sample)
        else:
            distances[differences != 0] = 1
        errors = in_unit_range(differences)
        variance = growth(distances, errors[sample] ** 2, sample)
        strata = Strata.of(distances)
        found = Residuals(errors, model.weights, 1.0, variance, strata)
        return replace(found, is_one_sided=True, tests_all_rows=False)

    def faults(self, rows: Mask, tests: SliceTests, repair: Repair) -> list[Fault]:
        outcome, (ours, theirs) = tests.faulty("shift"), self._shared
        elsewhere = in_unit_range(self._differences) * (~rows | (rows.mean() > 0.5))
        if not outcome.is_shown or elsewhere.sum() > LEADING_Z * np.linalg.norm(elsewhere):
            return []
        scores = []
        for model, places in ((self.model, ours), (self.rival, theirs)):
            inside = np.zeros(len(model.places), np.bool_)
            inside[places] = rows[ours]
            scores.append(model.score(inside))
        value, of_rival = scores
        as_loss = self.model.metric.definition.as_loss
        if not as_loss(value) > as_loss(of_rival):
            return []
        mended = self.model.losses - repair.losses
        gain = repair.gain((self._differences - mended)[tests.inside])
        return [Fault("beaten", value, of_rival, self.rival.name, gain, outcome.p_value)]

    @cached_property
    def _shared(self) -> tuple[Ints | slice, Ints | slice]:
        """The places of the shared rows among those of each model."""
        ours, theirs = self.model.places, self.rival.places
        if np.array_equal(ours, theirs):
            return slice(None), slice(None)
        return np.flatnonzero(np.isin(ours, theirs)), np.flatnonzero(np.isin(theirs, ours))

    @cached_property
    def _differences(self) -> Floats:
        """By how much each row's loss exceeds the rival's."""
        (ours, theirs), weights = self._shared, self.model.weights
        of_rival = (self.rival.losses / self.rival.weights)[theirs] * weights[ours]
        differences = np.zeros(len(weights))
        differences[ours] = self.model.losses[ours] - of_rival
        return differences


@dataclass(frozen=True)
class NoiseCheck(ModelCheck):
    """For errors that are larger than in other rows with like predictions."""

    model: ModelRows
    strata: Strata
    # The size of each row's error, relative to what its prediction leads one to expect.
    sizes: Floats
    # The rows that no fault explains.
    left: Mask

    @classmethod
    def of(cls, model: ModelRows, left: Mask) -> NoiseCheck | None:
        """A right probability leaves no room for more noise or less."""
        estimates, sizes = model.estimates, model.losses / model.weights
        if isinstance(model.aim, LikeliestLabel):
            answers, labels = factorize(model.aim.pred)
            return cls(model, Strata(answers.astype(np.float64), answers, len(labels)), sizes, left)
        if isinstance(estimates[0], ProbabilityEstimate):
            return None
        if len(estimates) == 1:
            like, sizes = estimates[0].pred, np.abs(estimates[0].truth - estimates[0].pred)
        else:
            like = estimates[-1].pred - estimates[0].pred
        sizes, sample = in_unit_range(sizes), sample_of(len(sizes))
        spreads = np.sqrt(growth(like, sizes[sample] ** 2, sample))
        return cls(model, Strata.of(like, STRATA_OF_NOISE), sizes / spreads, left)

    @cached_property
    def residuals(self) -> Residuals:
        sizes = Residuals(self.sizes, self.model.weights, 1.0, 1.0, self.strata)
        return sizes.centred(self.left)

    def faults(self, rows: Mask, tests: SliceTests, repair: Repair) -> list[Fault]:
        outcome, weights, losses = tests.faulty("shift"), self.model.weights, self.model.losses
        # The score that is shown is of all the slice's rows, and must not be the work of a fault.
        if losses[rows & ~self.left].sum() > losses[rows].sum() / 2:
            return []
        # The other rows of each stratum are weighed so as to stand in for the slice's.
        others = tests.left & ~rows
        factors = others * self.strata.ratios(weights * rows, weights * others)[self.strata.codes]
        size, usual = (
            quotient(w @ self.sizes, w.sum()) for w in (weights * rows, weights * factors)
        )
        if not (
            outcome.is_shown and outcome.sign > 0 and factors.any() and size >= NOISIER * usual
        ):
            return []
        value, of_others = self.model.score(rows), self.model.score_if_weighed(factors)
        as_loss = self.model.metric.definition.as_loss
        is_worse = as_loss(value) > as_loss(of_others)
        return [Fault("noise", value, of_others, None, None, outcome.p_value)] if is_worse else []


def checks_of(model: ModelRows) -> Sequence[ModelCheck]:
    """The checks for biases and slopes, which need no other model."""
    if isinstance(model.aim, LikeliestLabel):
        return SwapCheck.of_commonest(model, model.aim)
    estimates = model.estimates
    if estimates[0].label is None:
        estimates = estimates[:: math.ceil(len(estimates) / MOST_ESTIMATES)]
    else:
        estimates = sorted(estimates, key=lambda e: -(e.truth + e.pred).sum())[:MOST_ESTIMATES]
    return [CalibrationCheck(model, estimate) for estimate in estimates]
