"""What a change to a model would gain, once its faults of all rows are mended."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from frame_metrics._analysis.diagnosis.estimates import Estimate
from frame_metrics._analysis.diagnosis.model import ModelRows
from frame_metrics._analysis.diagnosis.strata import quotient
from frame_metrics._core.arrays import Floats, Ints


class Mend(NamedTuple):
    """Other predictions for some rows: an array for each of the model's estimates."""

    places: Ints
    predictions: Sequence[Floats]
    losses: Floats
    gain: float


class Repair:
    def __init__(self, model: ModelRows) -> None:
        self._model = model
        self._estimates = model.estimates
        # What each row adds to the loss, as mended so far.
        self.losses = model.losses

    def gain(self, saved: Floats) -> float:
        """Some savings as a share of the whole loss that the model had."""
        return float(saved.sum() / self._model.losses.sum())

    def of_bias(self, places: Ints) -> Mend:
        by_estimate = [estimate.without_bias() for estimate in self._among(places)]
        # All estimates are mended in the same way, or their losses would be needed in every mix.
        mends = [self._mend(places, predictions) for predictions in zip(*by_estimate, strict=False)]
        return max(mends, key=lambda mend: mend.gain)

    def of_slope(self, places: Ints) -> Mend:
        """It mends any bias too. An estimate without a best line stays as it is."""
        lines = [(estimate.pred, *estimate.best_line()) for estimate in self._among(places)]
        return self._mend(places, [old if np.isnan(slope) else new for old, slope, new in lines])

    def apply(self, mend: Mend) -> None:
        self.losses = _with(self.losses, mend.places, mend.losses)
        self._estimates = [
            replace(estimate, pred=_with(estimate.pred, mend.places, pred))
            for estimate, pred in zip(self._estimates, mend.predictions, strict=True)
        ]

    def _among(self, places: Ints) -> list[Estimate]:
        return [estimate.among(places) for estimate in self._estimates]

    def _mend(self, places: Ints, predictions: Sequence[Floats]) -> Mend:
        if self._estimates[0].label is not None:
            total = np.sum(predictions, axis=0)
            predictions = [quotient(of_class, total) for of_class in predictions]
        losses = self._model.losses_with(places, predictions)
        return Mend(places, predictions, losses, self.gain(self.losses[places] - losses))


def _with(values: Floats, places: Ints, others: Floats) -> Floats:
    changed = values.copy()
    changed[places] = others
    return changed
