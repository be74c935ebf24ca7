"""How far a frame's columns have moved from those of a reference."""

from __future__ import annotations

from typing import Any, cast

from frame_metrics._accessor.base import Frame, OnFrame, Score
from frame_metrics._accessor.types import By, ColumnSpec, FeaturesSpec


class DriftMethods(OnFrame[Frame, Score]):
    def drift(
        self,
        columns: FeaturesSpec,
        reference: Any,
        bins: int = 10,
        *,
        by: By = None,
        within: By = None,
        weight: ColumnSpec = None,
    ) -> Frame:
        """How far the distribution of each column is from that in a reference frame.

        Args:
            columns: a column, a list or a selector. The reference must have them too.
            reference: a frame of any supported kind, such as the training data.
            bins: the most quantile bins for the PSI of numbers and times. Small groups get fewer.
            by: keys that split this frame alone, such as `fm.window("day", "1w")`.
            within: keys that split both frames. Each group meets its part of the reference, and a
                part that no group meets has a row with `n = 0`.
            weight: each row's weight, in both frames. Their scale changes nothing.

        Returns:
            `[*within, *by, column, n, n_reference, psi, distance, p_value, missing_share,
            reference_missing_share]`. `distance` is Kolmogorov-Smirnov's for numbers and times,
            and total variation for text and Booleans. It leaves missing values out, whereas `psi`
            gives them a bin and `p_value` tests their share too. Bins with few rows count in `psi`
            only as far as their gaps go beyond chance.

        Examples:
            >>> then, now = pl.DataFrame({"x": [1, 2, 3, 4]}), pl.DataFrame({"x": [3, 4, 5, 6]})
            >>> now.metrics.drift("x", then).select("column", "n", "distance").rows()
            [('x', 4, 0.5)]
        """
        from frame_metrics._analysis.drift.table import drift

        return cast(Frame, drift(self._frame, columns, reference, bins, by, within, weight))
