"""Whole numbers that spell times, as 20250106 and 202501 do."""

from __future__ import annotations

from typing import NamedTuple

import polars as pl

from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError, quote

# Outside these years a number is more likely a count.
FIRST_YEAR, LAST_YEAR = 1900, 2199
# Halves, thirds, quarters, and a retailer's periods of four weeks.
_PERIODS_A_YEAR = (2, 3, 4, 13)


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
        texts = numbers.cast(pl.Int64, strict=False).cast(pl.String) + self.ending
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


def whole_numbers(values: pl.Series) -> pl.Series:
    """The values that are present, if all are whole, else none. A blank cell makes them floats."""
    if not values.dtype.is_numeric():
        return pl.Series(dtype=pl.Int64)
    if values.dtype.is_integer():
        return values.drop_nulls()
    floats = values.cast(pl.Float64).drop_nulls().drop_nans()
    numbers = floats.cast(pl.Int64, strict=False)
    return numbers if floats.eq_missing(numbers).all() else numbers.clear()


def _ends(numbers: pl.Series) -> tuple[int, int]:
    return int(numbers.min()), int(numbers.max())  # type: ignore[arg-type]


def may_hold_years(least: float, greatest: float) -> bool:
    """Whether anything here could find times in numbers with these ends."""
    bounds = [spelling.bounds for spelling in SPELLINGS]
    return (
        any(low <= least <= greatest <= high for low, high in bounds)
        or _may_be_periods(least, greatest, 10)
        or _may_end_in_years(least, greatest)
    )


def spelling_of(values: pl.Series) -> Spelling | None:
    """How these spell times, if they are whole numbers and every one of them does."""
    values = whole_numbers(values)
    if values.is_empty():
        return None
    least, greatest = _ends(values)
    for spelling in SPELLINGS:
        low, high = spelling.bounds
        # Within one year, weeks are as evenly spaced as counts, and nothing tells the two apart.
        may_be_counts = spelling is _WEEKS and least // 100 == greatest // 100
        is_possible = low <= least and greatest <= high and not may_be_counts
        if is_possible and not spelling.read(values.unique()).has_nulls():
            return spelling
    return None


def counted_periods(values: pl.Series) -> pl.Series | None:
    """Periods such as the quarters 20094 and 20101, or 200904 and 201001, numbered without gaps."""
    numbers = whole_numbers(values)
    for base in (10, 100) if len(numbers) else ():
        if _may_be_periods(*_ends(numbers), base):
            first, last = _ends(numbers % base)
            if first == 1 and last in _PERIODS_A_YEAR:
                codes = values.cast(pl.Int64, strict=False)
                return codes // base * last + codes % base
    return None


def _may_be_periods(least: float, greatest: float, base: int) -> bool:
    starts_with_years = FIRST_YEAR <= least // base < greatest // base <= LAST_YEAR
    return starts_with_years and max(least % base, greatest % base) <= max(_PERIODS_A_YEAR)


def require_year_first(values: pl.Series, column: Column) -> None:
    """Refuse dates such as 12312020 and 1012021, which sort out of time however they are read."""
    if not values.dtype.is_numeric() or not values.count():
        return
    if not _may_end_in_years(float(values.min()), float(values.max())):  # type: ignore[arg-type]
        return
    numbers = whole_numbers(values)
    if not (numbers % 10_000).is_between(FIRST_YEAR, LAST_YEAR).all():
        return
    texts = numbers.unique().sort().cast(pl.String).str.zfill(8)
    readings = {form: texts.str.to_date(form, strict=False) for form in ("%m%d%Y", "%d%m%Y")}
    formats = [form for form, dates in readings.items() if not dates.has_nulls()]
    if formats and not any(readings[form].is_sorted() for form in formats):
        name, form = quote(column.name), quote(formats[0])
        other = (
            f" If the day comes first, the format is {quote(formats[1])}." if formats[1:] else ""
        )
        raise MetricsError(
            f"{column} holds dates that end in their year, such as {texts[-1]}, so their order is "
            f"not that of time. Convert it with pl.col({name}).cast(pl.Int64).cast(pl.String)"
            f".str.zfill(8).str.to_date({form}) in polars, or pd.to_datetime(df[{name}]"
            f'.astype("Int64").astype("string").str.zfill(8), format={form}) in pandas.{other}'
        )


def _may_end_in_years(least: float, greatest: float) -> bool:
    return all(
        1_01_0000 < end < 31_13_0000 and FIRST_YEAR <= end % 10_000 <= LAST_YEAR
        for end in (least, greatest)
    )
