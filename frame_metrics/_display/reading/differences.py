"""`compare` does not record `relative=True`, but its numbers tell, even after rounding."""

from __future__ import annotations

import numpy as np
import polars as pl

from frame_metrics._core.errors import MetricsError


@np.errstate(all="ignore")
def has_relative_differences(comparison: pl.DataFrame) -> bool:
    columns = comparison.select("value", "baseline_value", "difference").cast(pl.Float64)
    numbers = columns.to_numpy()
    numbers = numbers[np.isfinite(numbers).all(axis=1) & numbers[:, 1:].all(axis=1)]
    value, base, gap = numbers.T
    misses = np.abs([gap - (value - base) / np.abs(base), gap - (value - base)])
    # How far rounding can have moved each number: to some decimals, or to a Float32.
    decimals = [places for places in range(7) if np.array_equal(numbers, numbers.round(places))]
    errors = np.maximum(0.5 * 10.0 ** -decimals[0] if decimals else 0, 1e-6 * np.abs(numbers))
    value_error, base_error, gap_error = errors.T
    slack = value_error + base_error
    fits_relative = misses[0] <= (slack + np.abs(gap) * base_error) / np.abs(base) + gap_error
    fits_absolute = misses[1] <= slack + gap_error
    is_relative, is_absolute = fits_relative & ~fits_absolute, fits_absolute & ~fits_relative
    if is_relative.any() and is_absolute.any():
        raise MetricsError(
            "this table has both relative and absolute differences, which cannot share a column "
            "or an axis. Show the results with and without relative=True apart."
        )
    if is_relative.any() or is_absolute.any():
        return bool(is_relative.any())
    return bool(misses[0].sum() < misses[1].sum())
