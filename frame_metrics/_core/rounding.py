"""How far apart two values can be by rounding alone, as 0.3 and 0.1 + 0.2 are."""

from __future__ import annotations

from typing import Any, overload

import polars as pl

from frame_metrics._core.arrays import Floats, Mask
from frame_metrics._core.terms import Term

# Scores that differ by less than this share of their size differ by the order of a sum alone.
ROUNDING = 1e-12
# 16, 4 and 1 times the spacing of floats near 1. The shorter types have few digits to spare.
_BY_DTYPE = {pl.Float64: 2.0**-48, pl.Float32: 2.0**-21, pl.Float16: 2.0**-10}


def rounding_of(dtype: pl.DataType) -> float:
    """As a share of the values' size. Whole numbers and decimals are exact."""
    return next((share for floats, share in _BY_DTYPE.items() if dtype == floats), 0.0)


@overload
def is_rounding(difference: Term, size: Term, share: float) -> Term: ...
@overload
def is_rounding(difference: Floats, size: Floats, share: float) -> Mask: ...
def is_rounding(difference: Any, size: Any, share: float) -> Any:
    """Whole numbers are often held as floats, so a difference of 1 is real at any size."""
    return (difference <= share * abs(size)) & (difference < 1)
