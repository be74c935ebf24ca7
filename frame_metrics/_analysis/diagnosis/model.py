"""One model's rows in one group: what its predictions aim at, and its loss if they are changed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from frame_metrics._analysis.diagnosis.estimates import (
    Estimate,
    MeanEstimate,
    ProbabilityEstimate,
    QuantileEstimate,
)
from frame_metrics._analysis.diagnosis.strata import Strata
from frame_metrics._analysis.slices.sides import score_sides, some_of
from frame_metrics._analysis.slices.testing import finite_losses, slice_test
from frame_metrics._core.arrays import Floats, Ints, Mask
from frame_metrics._core.columns import Column
from frame_metrics._declaration import aims
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._declaration.slices import RowParts
from frame_metrics._engines.rows import Rows

# The column of weights with which other rows stand in for those of a slice.
STAND_IN = Column("<stand-in>", "weight", pl.Float64())


@dataclass(frozen=True)
class ModelRows:
    name: str | None
    metric: ChosenMetric
    bound: BoundMetric
    # The rows that it uses, and their places among those of all the group's models.
    rows: Rows
    places: Ints

    @classmethod
    def of(
        cls, name: str | None, metric: ChosenMetric, bound: BoundMetric, rows: Rows
    ) -> ModelRows:
        places = np.flatnonzero(rows.values(bound.plan.inputs.used))
        return cls(name, metric, bound, some_of(rows, places), places)

    @cached_property
    def weights(self) -> Floats:
        """As shares of the greatest, whose square might overflow."""
        return self._given_weights / self._given_weights.max()

    @cached_property
    def aim(self) -> aims.Aimed:
        """A mean of zeros and ones is a probability, and predictions of both are labels."""
        assert self.metric.definition.aim is not None
        aim = self.metric.definition.aim(self.bound, self.rows)
        if isinstance(aim, aims.TrueMean) and _are_0_or_1(aim.truth):
            pred = self.rows.floats(aim.column.number)
            if _are_0_or_1(pred) and np.ptp(pred):
                return aims.LikeliestLabel(
                    *(pl.Series(x, dtype=pl.Int8) for x in (aim.truth, pred))
                )
            if pred.min() >= 0 and pred.max() <= 1:
                return aims.TrueProbabilities({None: (aim.truth == 1, aim.column)})
        return aim

    @cached_property
    def estimates(self) -> list[Estimate]:
        """A model of labels has none."""

        def parts(column: Column, truth: Floats | Mask) -> tuple[Column, Floats, Floats, Floats]:
            return column, truth.astype(np.float64), self.rows.floats(column.number), self.weights

        match self.aim:
            case aims.TrueMean(truth, column):
                return [MeanEstimate(*parts(column, truth))]
            case aims.TrueQuantiles(truth, columns):
                return [
                    QuantileEstimate(
                        *parts(column, truth), None, level, level == 0.5 or len(columns) == 1
                    )
                    for level, column in columns.items()
                ]
            case aims.TrueProbabilities(classes):
                return [
                    ProbabilityEstimate(*parts(column, rows), None if label is None else str(label))
                    for label, (rows, column) in classes.items()
                ]
            case aims.TrueOrder(positive, scores):
                column, truth, _, weights = parts(self.bound.plan.inputs.pred, positive)
                return [ProbabilityEstimate(column, truth, _risks(scores, truth, weights), weights)]
        return []

    @cached_property
    def losses(self) -> Floats:
        """What each row adds to the loss."""
        if isinstance(self.aim, aims.TrueOrder):
            return self.losses_with(np.arange(len(self.places)), [self.estimates[0].pred])
        return self._losses_of(self.rows)

    def losses_with(self, places: Ints, predictions: Sequence[Floats]) -> Floats:
        """What some rows would add to it with other values of each estimate."""
        if isinstance(self.aim, aims.TrueOrder):
            # An AUC is no sum over rows, so gains are those of the risks' squared error.
            return self.weights[places] * (self.aim.positive[places] - predictions[0]) ** 2
        aliases = (column.alias for column in self.bound.plan.inputs.columns)
        needed = some_of(Rows({alias: self.rows.columns[alias] for alias in aliases}), places)
        pairs = zip(self.estimates, predictions, strict=True)
        changed = {estimate.column.alias: pl.Series(values) for estimate, values in pairs}
        return self._losses_of(Rows({**needed.columns, **changed}))

    def score(self, inside: Mask) -> float:
        return float(score_sides(self.rows, self.bound, inside).value)

    def score_if_weighed(self, factors: Floats) -> float:
        """Its score if each row's weight were multiplied by a factor."""
        rows = Rows({**self.rows.columns, STAND_IN.alias: pl.Series(self.weights * factors)})
        bound = replace(self.bound, inputs=replace(self.bound.inputs, weight=STAND_IN))
        return float(score_sides(rows, bound, factors > 0).value)

    @cached_property
    def _given_weights(self) -> Floats:
        return self.rows.floats(self.bound.inputs.row_weight)

    def _losses_of(self, rows: Rows) -> Floats:
        parts = slice_test(self.metric).evidence(self.bound, rows)
        assert isinstance(parts, RowParts)
        return finite_losses(self.metric, self.bound, parts) / self._given_weights.max()


def _risks(scores: Floats, truth: Floats, weights: Floats) -> Floats:
    """The probabilities that fit the truth best, among those that rise smoothly with the scores."""
    from scipy.optimize import isotonic_regression

    ranks = pl.Series(scores).rank().to_numpy().astype(np.float64)
    smooth, order = Strata.of(ranks).lines(truth, weights), np.argsort(ranks)
    smooth[order] = isotonic_regression(smooth[order], weights=weights[order]).x
    return np.clip(smooth, 0, 1)


def _are_0_or_1(values: Floats) -> bool:
    return bool(((values == 0) | (values == 1)).all())
