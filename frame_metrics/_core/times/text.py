"""Text as times. Only text that starts with its year is read, since no other has one meaning."""

from __future__ import annotations

import math

import polars as pl

from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError, quote
from frame_metrics._core.times.numbers import spelling_of

# Each way to write a day, or a period that starts on it, and how to rewrite it for `_DAY_FORMATS`.
_REWRITES = {
    r"^(\d{4})$": "${1}-01-01",
    r"^(\d{4})[-/._M](\d\d?)$": "${1}-${2}-01",
    r"^(\d{4})[/._](\d\d?)[/._](\d\d?)$": "${1}-${2}-${3}",
    r"^(\d{4})(\d\d)(\d\d)$": "${1}-${2}-${3}",
    r"^(\d{4}-\d\d-\d\d)/\d{4}-\d\d-\d\d$": "${1}",
    r"^(\d{4})[- ]?W(\d\d?)$": "${1}-W${2}-1",
    r"^(\d{4})W(\d\d)(\d)$": "${1}-W${2}-${3}",
    r"^(\d{4})[- ]?[QH]1$": "${1}-01-01",
    r"^(\d{4})[- ]?Q2$": "${1}-04-01",
    r"^(\d{4})[- ]?(?:Q3|H2)$": "${1}-07-01",
    r"^(\d{4})[- ]?Q4$": "${1}-10-01",
}
_DAY_FORMATS = ("%Y-%m-%d", "%G-W%V-%u", "%Y-%j")
_CLOCK = (
    r"(?<hour>[01]\d|2[0-3])(?::?(?<minute>[0-5]\d)(?::?(?<second>[0-5]\d)"
    r"(?:[.,](?<fraction>\d+))?)?)?"
)
_OFFSET = r"(?<offset>Z|UTC|(?<sign>[+-])(?<offset_hour>\d\d)(?::?(?<offset_minute>\d\d))?)"
# Without a clock at its end, the whole text is taken as the day, and `_days` judges it.
_PARTS = rf"^(?<day>\d{{4}}(?:.{{4,}}?|.{{0,3}}))(?:[T ]{_CLOCK} ?{_OFFSET}?)?$".replace(
    r"\d", "[0-9]"
)
_DATE = r"\d{4}-\d\d-\d\d"
_MINUTE = r"[T ](?:[01]\d|2[0-3]):[0-5]\d"
_SECONDS = r":[0-5]\d(?:\.\d+)?"
STARTS_WITH_A_DATE = f"^{_DATE}"
# The usual spellings. To truncate such a time, polars, Spark and DuckDB keep the first group.
WITH_A_CLOCK = rf"^({_DATE}){_MINUTE}(?:{_SECONDS})?(?:Z|[+-]\d\d(?::?\d\d)?)?$"
WITH_SECONDS = rf"^({_DATE}{_MINUTE}){_SECONDS}"
_NANOSECONDS = {"hour": 3600 * 10**9, "minute": 60 * 10**9, "second": 10**9}
# Formats that an error may suggest.
_OTHER_DAYS = (
    *(
        mark.join([*order, year])
        for year in ("%y", "%Y")
        for mark in "/-."
        for order in (("%m", "%d"), ("%d", "%m"))
    ),
    *("%d-%b-%y", "%d-%b-%Y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"),
    *("%m/%Y", "%b-%y", "%b-%Y", "%b %Y", "%B %Y", "%Y-%b", "%Y-%m-%d"),
)
_OTHER_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def text_as_times(values: pl.Series, column: Column, *, as_written: bool = False) -> pl.Series:
    """Dates, or datetimes if some text has a clock, or times of day if that is all there is.

    A year, quarter, month or week is its first day. Text with one offset from UTC keeps its clock
    and has no zone. Text with several offsets becomes moments in UTC, unless each clock is
    wanted `as_written`.
    """
    return _read(values, column, most_offsets=math.inf if as_written else 1)


def text_as_moments(values: pl.Series, column: Column) -> pl.Series:
    """As `text_as_times`, but in UTC even with one offset, to compare with another column."""
    return _read(values, column, most_offsets=0)


def _read(values: pl.Series, column: Column, most_offsets: float) -> pl.Series:
    """Clocks stay as they are written, unless they have more than `most_offsets` offsets."""
    values = values.cast(pl.String)
    texts = values.drop_nulls().unique(maintain_order=True).alias("text")
    numbers = texts.cast(pl.Int64, strict=False)
    if not numbers.has_nulls() and (spelling := spelling_of(numbers)):
        times = spelling.read(texts)
    elif len(texts) and texts[0][2:3] == ":":
        times = _with_clocks("2000-01-01T" + texts, texts, column, most_offsets).dt.time()
    else:
        times = _with_clocks(texts, texts, column, most_offsets)
    if texts.is_empty():
        return values.cast(times.dtype)
    return values.replace_strict(texts, times, return_dtype=times.dtype)


def _with_clocks(
    texts: pl.Series, given: pl.Series, column: Column, most_offsets: float
) -> pl.Series:
    parts = texts.str.strip_chars().str.extract_groups(_PARTS).struct.unnest()
    days = _days(parts["day"])
    if days.has_nulls():
        raise _no_time(given, given.filter(days.is_null()), column)
    if not parts["hour"].count():
        return days

    def part(name: str) -> pl.Series:
        return parts[name].cast(pl.Int64).fill_null(0)

    fraction = parts["fraction"].str.pad_end(9, "0").str.head(9).cast(pl.Int64).fill_null(0)
    clock = sum((part(name) * length for name, length in _NANOSECONDS.items()), fraction)
    sign = 1 - 2 * (parts["sign"] == "-").fill_null(False).cast(pl.Int64)
    offset = sign * (60 * part("offset_hour") + part("offset_minute")) * _NANOSECONDS["minute"]
    has_offset, zone = parts["offset"].is_not_null(), None
    if offset.filter(has_offset).n_unique() > most_offsets:
        if not has_offset.all():
            raise MetricsError(
                f"{column} holds times with an offset from UTC, and others with none, such "
                f"as {quote(given.filter(~has_offset)[0])}. Give each its offset."
            )
        clock, zone = clock - offset, "UTC"
    # Nanoseconds reach only some centuries, so they are kept only where they tell times apart.
    if (fraction % 1000 > 0).any() and days.dt.year().is_between(1678, 2261).all():
        return (days.dt.epoch("ns") + clock).cast(pl.Datetime("ns", zone))
    return (days.dt.epoch("us") + clock // 1000).cast(pl.Datetime("us", zone))


def _days(texts: pl.Series) -> pl.Series:
    """Null where a text is no day."""
    distinct = texts.drop_nulls().unique()
    plain = pl.col(texts.name).str.to_uppercase()
    for pattern, replacement in _REWRITES.items():
        plain = plain.str.replace(pattern, replacement)
    rewritten = distinct.to_frame().select(plain).to_series()
    days = pl.repeat(None, len(distinct), dtype=pl.Date, eager=True)
    for form in _DAY_FORMATS:
        days = days.fill_null(rewritten.str.to_date(form, strict=False))
    return texts.replace_strict(distinct, days, default=None, return_dtype=pl.Date).cast(pl.Date)


def _no_time(texts: pl.Series, unread: pl.Series, column: Column) -> MetricsError:
    is_word = ~unread.str.contains(r"\d")
    example = unread[is_word.arg_max() or 0]
    start = f"{column} holds text such as {quote(example)}, which is no ISO 8601 date or time."
    in_polars, in_pandas = f"pl.col({quote(column.name)})", f"df[{quote(column.name)}]"
    if not texts.cast(pl.Float64, strict=False).has_nulls():
        return MetricsError(
            f"{start} If these are numbers, convert them, with {in_polars}.cast(pl.Float64) in "
            f"polars or pd.to_numeric({in_pandas}) in pandas."
        )
    formats = _formats_of(texts.head(1000))
    if not formats and (len(unread) < len(texts) or 0 < is_word.sum() < len(texts)):
        return MetricsError(
            f"{start} If it stands for a missing time, make it null, with "
            f"{in_polars}.replace({quote(example)}, None) in polars or "
            f"{in_pandas}.mask({in_pandas} == {quote(example)}) in pandas. Otherwise correct it."
        )
    first = quote(formats[0] if formats else "%d/%m/%Y")
    conversion = (
        f"{in_polars}.str.to_datetime({first}) in polars, or "
        f"pd.to_datetime({in_pandas}, format={first}) in pandas"
    )
    if not formats:
        return MetricsError(
            f"{start} Set text that is no time to null, and convert the rest with its format, as "
            f"in {conversion}. For names of periods, declare their order with an Enum or an "
            "ordered categorical."
        )
    is_ambiguous = formats[0].startswith("%m") and formats[-1].startswith("%d")
    other = f" If the day comes first, the format is {quote(formats[-1])}." if is_ambiguous else ""
    return MetricsError(f"{start} Convert it with {conversion}.{other}")


def _formats_of(texts: pl.Series) -> list[str]:
    """The common formats that read all these texts, with years of the length that they have."""
    year = "%Y" if texts.str.contains(r"\d{4}").all() else "%y"
    formats = [day + clock for day in _OTHER_DAYS if year in day for clock in _OTHER_CLOCKS]
    return [form for form in formats if not texts.str.to_datetime(form, strict=False).has_nulls()]
