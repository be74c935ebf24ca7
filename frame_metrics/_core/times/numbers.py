"""Whole numbers that spell times, as 20250106 and 202501 do."""

from __future__ import annotations

from typing import NamedTuple

import polars as pl

# Outside these years a number is more likely a count.
FIRST_YEAR, LAST_YEAR = 1900, 2199


class Spelling(NamedTuple):
    digits: int
    format: str
    # From one time that can be spelled to the next, as a polars duration.
    step: str
    # The digits that a number lacks to be a whole date or datetime, and the format with them.
    ending: str = ""
    ending_format: str = ""

    @property
    def bounds(self) -> tuple[int, int]:
        """Every number of this spelling lies between these."""
        scale = 10 ** (self.digits - 4)
        return FIRST_YEAR * scale, (LAST_YEAR + 1) * scale - 1

    def read(self, numbers: pl.Series) -> pl.Series:
        """Dates or datetimes, and null for a number that spells none."""
        texts = numbers.cast(pl.String) + self.ending
        dtype = pl.Datetime("us") if "%H" in self.format else pl.Date()
        return texts.str.strptime(dtype, self.format + self.ending_format, strict=False)

    def write(self, times: pl.Series) -> pl.Series:
        return times.dt.to_string(self.format).cast(pl.Int64)


_WEEKS = Spelling(6, "%G%V", "1w", "1", "%u")
SPELLINGS = (
    Spelling(6, "%Y%m", "1mo", "01", "%d"),
    _WEEKS,
    Spelling(8, "%Y%m%d", "1d"),
    Spelling(10, "%Y%m%d%H", "1h", "00", "%M"),
    Spelling(12, "%Y%m%d%H%M", "1m"),
    Spelling(14, "%Y%m%d%H%M%S", "1s"),
)


def spelling_of(values: pl.Series) -> Spelling | None:
    """How these spell times, if they are whole numbers and every one of them does."""
    if not values.dtype.is_integer() or not values.count():
        return None
    least, greatest = (int(end) for end in (values.min(), values.max()))  # type: ignore[arg-type]
    for spelling in SPELLINGS:
        low, high = spelling.bounds
        # Within one year, weeks are as evenly spaced as counts, and nothing tells the two apart.
        may_be_counts = spelling is _WEEKS and least // 100 == greatest // 100
        is_possible = low <= least and greatest <= high and not may_be_counts
        if is_possible and not spelling.read(values.drop_nulls().unique()).has_nulls():
            return spelling
    return None
