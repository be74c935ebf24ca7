"""The drift of categories: PSI, total variation and the chi-squared test."""

from __future__ import annotations

import numpy as np
import polars as pl
from scipy.special import chdtrc

from frame_metrics._analysis.drift.psi import Pairing, ReferenceBins, psi
from frame_metrics._analysis.drift.sides import Values
from frame_metrics._core.arrays import Floats


class CategoryReference:
    def __init__(self, values: Values, n_segments: int) -> None:
        assert values.weight is not None
        self._bins = ReferenceBins.of(values.group, values.weight, n_segments)
        self._table = pl.DataFrame(
            {
                "segment": values.group.astype(np.int64),
                "value": values.value,
                "weight": values.weight,
            }
        )

    def compare(self, values: Values, pairing: Pairing) -> tuple[Floats, Floats, Floats]:
        """Each group's PSI, distance and p-value."""
        group, observed = values.group, values.weight
        assert observed is not None
        met = pl.DataFrame({"segment": pairing.segment[group], "value": values.value}).join(
            self._table, ["segment", "value"], "left", maintain_order="left"
        )
        expected = met["weight"].fill_null(0.0).to_numpy()
        unmet = self._bins.unmet(pairing.segment, group, expected)

        n, m = pairing.own.present, pairing.reference.present
        gap = observed / n[group] - expected / m[group]
        distance = (pairing.sum(group, np.abs(gap)) + unmet.weight / m) / 2
        chi_squared = n * (
            m * pairing.sum(group, gap**2 / (observed + expected)) + unmet.weight / m
        )
        freedom = pairing.sum(group, None) + unmet.count - 1
        p_value = np.where(freedom > 0, chdtrc(freedom, chi_squared), 1.0)

        # For the PSI, the categories that the reference lacks share one bin.
        is_seen = expected > 0
        unseen = pairing.sum(group, observed * ~is_seen)
        stability = psi(
            pairing,
            np.append(group[is_seen], np.arange(len(unseen))),
            np.append(observed[is_seen], unseen),
            np.append(expected[is_seen], np.zeros(len(unseen))),
            unmet,
        )
        return stability, np.minimum(distance, 1.0), p_value
