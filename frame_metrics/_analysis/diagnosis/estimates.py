"""A column of predictions as an estimate of a mean, a probability or a quantile.

Each kind has its residuals, and knows how to mend a bias or a slope.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import expit, logit

from frame_metrics._analysis.diagnosis.residuals import Residuals
from frame_metrics._analysis.diagnosis.strata import (
    Strata,
    growth,
    in_unit_range,
    quotient,
    sample_of,
)
from frame_metrics._core.arrays import Floats, Ints, sum_by
from frame_metrics._core.columns import Column
from frame_metrics._families.scores.recalibration import recalibration

# In the test of a slope, bolder logits count as this, or a few of them would outweigh the rest.
BOLDEST_LOGIT = 12
# To fit a line, the logits are pooled in this many even steps.
LOGIT_STEPS = 4096
# Predictions count as having one sign if their mean is this share of their mean size.
ONE_SIGN = 0.9


@dataclass(frozen=True)
class Estimate(ABC):
    column: Column
    truth: Floats
    pred: Floats
    weights: Floats
    # The class whose probability it is, if there are several.
    label: str | None = None

    def among(self, rows: Ints) -> Self:
        """`rows` are rising places. With all of them, what has been worked out is kept."""
        if len(rows) == len(self.pred):
            return self
        return replace(
            self, truth=self.truth[rows], pred=self.pred[rows], weights=self.weights[rows]
        )

    @abstractmethod
    def residuals(self) -> Residuals:
        """They are above 0 where the prediction is too low."""

    @abstractmethod
    def without_bias(self) -> list[Floats]:
        """The predictions, mended in each way that might be the best."""

    @abstractmethod
    def best_line(self) -> tuple[float, Floats]:
        """Its slope, or NaN if there is none, and the predictions that it gives."""

    def levels(self, sign: float) -> tuple[float, float]:
        """What is observed and what is expected, given the sign of the residuals."""
        return self._mean(self.truth), self._mean(self.pred)

    def plain_z(self) -> float:
        """The gap between those levels, in standard errors. It is above 0 if the residuals are."""
        errors = in_unit_range(self._errors)
        spread = np.linalg.norm(self.weights * (errors - self._mean(errors)))
        return float(self.weights @ errors / (spread or 1e-300))

    @property
    def _errors(self) -> Floats:
        return self.truth - self.pred

    @property
    def _is_amount(self) -> bool:
        return bool(self.pred.min() >= 0 and self.truth.min() >= 0 and self.pred.any())

    def _mean(self, values: Floats) -> float:
        return float(np.average(values, weights=self.weights))

    def _kept_positive(self, mended: Floats) -> Floats:
        """A deviance has no value for a prediction of 0 or less."""
        return np.maximum(mended, self.pred / 1000) if self._is_amount else mended


class MeanEstimate(Estimate):
    def residuals(self) -> Residuals:
        unit = np.abs(self._errors).max() or 1
        strata, errors = Strata.of(self.pred), self._errors / unit
        sample = sample_of(len(errors))
        noise = errors[sample] - strata.among(sample).lines(errors[sample], self.weights[sample])
        precision = 1 / growth(self.pred, noise**2, sample)
        return replace(
            Residuals(errors, self.weights, precision, precision, strata),
            directions=("shift", "slope", "scale") if self._has_one_sign else ("shift", "slope"),
            amounts=self.truth / unit if self._is_amount else None,
        )

    def without_bias(self) -> list[Floats]:
        observed, expected = self.levels(0)
        shifted = self._kept_positive(self.pred + (observed - expected))
        if not self._has_one_sign:
            return [shifted]
        return [shifted, self._kept_positive(self.pred * (observed / expected))]

    def best_line(self) -> tuple[float, Floats]:
        observed, expected = self.levels(0)
        offsets = self.pred - expected
        weighted = self.weights * in_unit_range(offsets)
        slope = float(quotient(weighted @ (self.truth - observed), weighted @ offsets))
        return slope, self._kept_positive(observed + slope * offsets)

    @property
    def _has_one_sign(self) -> bool:
        """If so, a wrong factor is a bias. For predictions around 0 it is a slope."""
        return abs(self._mean(self.pred)) > ONE_SIGN * self._mean(np.abs(self.pred))


class ProbabilityEstimate(Estimate):
    def residuals(self) -> Residuals:
        variance = np.maximum(self.pred * (1 - self.pred), expit(-BOLDEST_LOGIT))
        strata = Strata.of(np.clip(self._logits, -BOLDEST_LOGIT, BOLDEST_LOGIT))
        return Residuals(
            self._errors, self.weights, 1.0, variance, strata, True, directions=("shift", "slope")
        )

    def without_bias(self) -> list[Floats]:
        slope, shifted = self._line(fits_slope=False)
        # With one class only, no shift of the logits is far enough.
        return [np.full(len(self.pred), self._mean(self.truth)) if math.isnan(slope) else shifted]

    def best_line(self) -> tuple[float, Floats]:
        return self._line(fits_slope=True)

    def _line(self, *, fits_slope: bool) -> tuple[float, Floats]:
        """Rows of one class with nearly the same logit are pooled, so a fit is one pass."""
        logits = self._logits
        steps = (logits - logits.min()) * (LOGIT_STEPS / (np.ptp(logits) or 1))
        pool = 2 * steps.astype(np.int64) + (self.truth > 0)
        weights, sums = (sum_by(pool, x, 0) for x in (self.weights, self.weights * logits))
        (kept,) = np.nonzero(weights)
        points = sums[kept] / weights[kept], (kept % 2).astype(np.float64), weights[kept]
        line = recalibration(*points, np.zeros_like(kept), np.array([True]), fits_slope)
        return float(line.slope[0]), expit(line.intercept + line.slope * logits)

    @cached_property
    def _logits(self) -> Floats:
        """A probability of 0 or 1 counts as a little bolder than any other."""
        logits = logit(self.pred)
        is_finite = np.isfinite(logits)
        low, high = logits.min(initial=0, where=is_finite), logits.max(initial=0, where=is_finite)
        return np.asarray(np.clip(logits, low - 1, high + 1))


@dataclass(frozen=True)
class QuantileEstimate(Estimate):
    level: float = 0.5
    # Of several quantiles only the median has its slope tested, since a row does not say which.
    is_central: bool = True

    def residuals(self) -> Residuals:
        """A true quantile has at most its level below it, and at least that at or below it."""
        ties = self.truth == self.pred
        return Residuals(
            self._errors,
            self.weights,
            1.0,
            self.level * (1 - self.level),
            Strata.of(self.pred),
            is_exact=True,
            directions=("shift", "slope") if self.is_central else ("shift",),
            slack=ties / 2 if ties.any() else None,
        )

    def levels(self, sign: float) -> tuple[float, float]:
        is_below = self.truth <= self.pred if sign > 0 else self.truth < self.pred
        return self._mean(is_below.astype(np.float64)), self.level

    def without_bias(self) -> list[Floats]:
        mended = [self.pred + self._quantile(self.truth - self.pred, self.weights)]
        if self._is_amount:
            factors = quotient(self.truth, self.pred)
            mended.append(self.pred * self._quantile(factors, self.weights * self.pred))
        return mended

    def best_line(self) -> tuple[float, Floats]:
        from scipy.optimize import minimize_scalar

        some = self.among(sample_of(len(self.pred)))

        def loss(slope: float) -> float:
            errors = some.truth - slope * some.pred
            errors -= some._quantile(errors, some.weights)
            return some._mean(errors * (self.level - (errors < 0)))

        slope = float(minimize_scalar(loss, (0.5, 1.5), tol=1e-3).x)
        tilted = slope * self.pred
        return slope, tilted + self._quantile(self.truth - tilted, self.weights)

    @property
    def _errors(self) -> Floats:
        return self.level - (self.truth < self.pred) - (self.truth == self.pred) / 2

    def _quantile(self, values: Floats, weights: Floats) -> float:
        uneven = weights if np.ptp(weights) else None
        return float(np.quantile(values, self.level, method="inverted_cdf", weights=uneven))
