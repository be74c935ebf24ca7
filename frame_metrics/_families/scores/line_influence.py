"""How far each row moves a coefficient of the recalibration line.

At the best line the residuals sum to 0, and so do their products with the logit. A row disturbs
those sums, and one step of Newton's method tells how far the line must move to restore them.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from frame_metrics._core.arrays import Floats
from frame_metrics._core.terms import ONE, Term, number, where
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.influence import Differentiable, Influence, Slope
from frame_metrics._families.scores.recalibration import Recalibration, RecalibrationOf


@dataclass(frozen=True)
class FittedRowsOf:
    """The same rows, with the coefficients of their group's line."""

    line: RecalibrationOf

    @property
    def aliases(self) -> tuple[str, str]:
        """Two models' columns stand side by side in a paired test, so their names must differ."""
        name = abs(hash(self.line))
        return f"intercept{name}", f"slope{name}"

    @property
    def probability(self) -> Term:
        intercept, slope = map(number, self.aliases)
        return ONE / (1 + (-intercept - slope * self.line.points.logit).exp())

    def compute(self, evaluation: Evaluation) -> Evaluation:
        line = evaluation.summary(self.line)
        coefficients = map(np.nan_to_num, (line.intercept, line.slope))
        return evaluation.with_group_values(dict(zip(self.aliases, coefficients, strict=True)))


@dataclass(frozen=True)
class OfCoefficient(Differentiable):
    """A formula that reads the slope, or the intercept where the slope is held at 1."""

    function: Callable[[Recalibration], Floats]

    def __call__(self, line: Recalibration) -> Floats:
        return self.function(line)

    def influence(
        self, request: RecalibrationOf, evaluation: Evaluation, row_weight: Floats
    ) -> Influence:
        fitted, inputs, logit = FittedRowsOf(request), request.inputs, request.points.logit
        residual = where(request.positive, 1, 0) - fitted.probability
        variance = fitted.probability * (1 - fitted.probability)

        def summed(value: Term) -> Term:
            return inputs.sum(value, request.is_uncertain)

        sums = [summed(variance), summed(variance * logit), summed(variance * logit * logit)]
        information, first, second = evaluation.summary(fitted).in_one_pass(sums)
        nothing = np.zeros(len(information))
        if not request.fits_slope:
            slope = Slope(summed(residual), 1 / information)
            return Influence((slope,), nothing, nothing, extensions=(fitted,))
        centre = first / information
        spread = second - centre * first
        slopes = (
            Slope(summed(residual * logit), 1 / spread),
            Slope(summed(residual), -centre / spread),
        )
        return Influence(slopes, nothing, nothing, extensions=(fitted,))
