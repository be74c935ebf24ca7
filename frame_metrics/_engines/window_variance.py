"""A variance as polars aggregates that keep their digits, in one pass and in any window.

polars' variance loses as many digits as the values share, as prices near 1e9 do. Taking off
a number near all of a group's values would mend that, but a row cannot ask its group for one. So
each row takes off its value's leading bits. Where those are the same for the least and the greatest
value, they were the same in all rows, and the variance is unchanged. Close values can lie on
both sides of a step of that rounding, so a second one has its steps elsewhere. The finest
rounding that holds is used. If none does, the values share few digits, and need none.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats
from frame_metrics._core.rounding import is_rounding

# Each rounding, from coarse to fine: the bits that it keeps, and a factor that comes before it.
# The second factor of a pair moves every value by one to two thirds of a step.
_ROUNDINGS = [(bits, 1 + moved / 2**bits) for bits in (18, 36) for moved in (0, 2 / 3)]


def variance_parts(values: pl.Expr) -> list[pl.Expr]:
    """The aggregates from which `variance_of_parts` finds the variance. Nulls are left out."""
    shifted = [values - _rounded(values, *rounding) for rounding in _ROUNDINGS]
    return [values.min(), values.max(), *(part.var(ddof=0) for part in (values, *shifted))]


@np.errstate(all="ignore")
def variance_of_parts(parts: Iterator[Floats], rounding: float) -> Floats:
    """Each group's variance. It consumes the results of `variance_parts` from the iterator."""
    least, greatest, variance = next(parts), next(parts), next(parts)
    for bits, factor in _ROUNDINGS:
        is_one_shift = _rounded(least, bits, factor) == _rounded(greatest, bits, factor)
        variance = np.where(is_one_shift, next(parts), variance)
    is_constant = is_rounding(greatest - least, least, rounding)
    return np.where(is_constant & np.isfinite(least), 0.0, variance)


def _rounded(values: Any, bits: int, factor: float) -> Any:
    """Veltkamp's splitting, which rounds by plain arithmetic, alike in polars and NumPy."""
    moved = values if factor == 1 else values * factor
    spread = moved * (2.0 ** (53 - bits) + 1)
    return spread - (spread - moved)
