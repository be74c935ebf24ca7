"""Sums as polars aggregates that stay right in overlapping windows.

In `rolling` and `group_by_dynamic`, polars slides a sum: it adds the rows that enter a window and
subtracts those that leave. The rounding of a large value then stays in every later window, and a
window of zeros can add up to −4e-15. An expression cannot tell whether it is in such a window.

polars' variance never subtracts a row, and for values v of one sign

    mean(v) = var(√v) + mean(√v)²

adds two positive parts. Applied again and again, this leaves one sliding mean, of a high root of v,
in which even the largest spike is a modest number. Where the sum rebuilt from these parts agrees
with polars' plain sum, the plain one is kept, so whole numbers still add up exactly.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats

# The sliding mean is then of 16th roots, and keeps nine digits after a spike 1e80 times as large.
ROOTS = 4


def sum_parts(values: pl.Expr, *, is_signed: bool) -> list[pl.Expr]:
    """The aggregates from which `sum_of_parts` finds the sum of the values that are not null."""
    parts = [values.sum()]
    for side in [values, -values] if is_signed else [values]:
        root: pl.Expr = pl.when(side > 0).then(side)
        parts.append(root.count())
        for _ in range(ROOTS):
            root = root.sqrt()
            parts.append(root.var(ddof=0))
        parts.append(root.mean())
    return parts


@np.errstate(all="ignore")
def sum_of_parts(parts: Iterator[Floats], *, is_signed: bool) -> Floats:
    """Each group's sum. It consumes the results of `sum_parts` from the iterator."""
    slid = next(parts)
    positive, rounding = _sum_of_one_side(parts)
    negative, more_rounding = _sum_of_one_side(parts) if is_signed else (0.0, 0.0)
    rebuilt = positive - negative
    agrees = np.abs(slid - rebuilt) <= rounding + more_rounding
    # polars counts infinite values apart, so its sum of a window that has one is right.
    return np.where(agrees | ~np.isfinite(rebuilt), slid, rebuilt)


def _sum_of_one_side(parts: Iterator[Floats]) -> tuple[Floats, Floats]:
    """The sum, and how far rounding may have moved it."""
    count = next(parts)
    variances = [next(parts) for _ in range(ROOTS)]
    mean = next(parts)
    for variance in reversed(variances):
        mean = variance + mean**2
    total = np.where(count > 0, count * mean, 0.0)
    # Each squaring doubles a relative error.
    return total, total * sys.float_info.epsilon * 2**ROOTS * (4 + np.sqrt(count))
