"""How many digits a chart's numbers keep. Those that are close beside their size need more."""

from __future__ import annotations

import math

import polars as pl

# The significant digits of a column's spread that its data keeps, and that its tooltips show.
DATA_DIGITS, TOOLTIP_DIGITS = 10, 4
FEWEST_IN_A_TOOLTIP = 6
# Further digits of a float may be those of rounding.
MOST_DIGITS = 15


def rounded(values: pl.Series) -> pl.Series:
    """Floats with no more digits than a chart can use, since each costs a byte in every mark."""
    whole, shared = _leading_digits(values)
    if whole > MOST_DIGITS:
        return values
    # With three decimals, seconds keep their milliseconds.
    return values.round_sig_figs(min(max(shared + DATA_DIGITS, whole + 3), MOST_DIGITS))


def tooltip_format(values: pl.Series) -> str:
    whole, shared = _leading_digits(values)
    digits = max(FEWEST_IN_A_TOOLTIP, shared + TOOLTIP_DIGITS, whole if whole <= MOST_DIGITS else 0)
    return f",.{min(digits, MOST_DIGITS)}~g"


def _leading_digits(values: pl.Series) -> tuple[int, int]:
    """How many the largest has before its point, and about how many are the same in all."""
    finite = values.filter(values.is_finite()).to_numpy()
    if not finite.any():
        return 0, 0
    least, most = float(finite.min()), float(finite.max())
    size, spread = max(-least, most), most - least
    shared = math.floor(math.log10(size / spread)) if 0 < spread < size else 0
    return math.floor(math.log10(size)) + 1, shared
