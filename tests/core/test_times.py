"""What text and whole numbers mean as times."""

import re
from datetime import UTC, date, datetime, time

import pandas as pd
import polars as pl
import pytest

import frame_metrics as fm
from frame_metrics._core.columns import Column
from frame_metrics._core.times.reading import as_times


def read(values, dtype=None):
    series = pl.Series("t", values, dtype)
    return as_times(series, Column("c1", "t", series.dtype))


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("2026-03-01", date(2026, 3, 1)),
        ("20260301", date(2026, 3, 1)),
        ("2026/3/1", date(2026, 3, 1)),
        ("2026-03", date(2026, 3, 1)),
        ("202603", date(2026, 3, 1)),
        ("2026", date(2026, 1, 1)),
        ("2026-W05", date.fromisocalendar(2026, 5, 1)),
        ("2026W053", date.fromisocalendar(2026, 5, 3)),
        ("2026-W01-2", date.fromisocalendar(2026, 1, 2)),
        ("2026-060", date(2026, 3, 1)),
        ("2026Q2", date(2026, 4, 1)),
        ("2026-Q4", date(2026, 10, 1)),
        ("2026-03-02/2026-03-08", date(2026, 3, 2)),
        ("2026-03-01T09", datetime(2026, 3, 1, 9)),
        ("2026-03-01 09:30", datetime(2026, 3, 1, 9, 30)),
        ("20260301T093005Z", datetime(2026, 3, 1, 9, 30, 5)),
        ("2026-03-01T23:30:05.25-05:00", datetime(2026, 3, 1, 23, 30, 5, 250_000)),
        ("9999-12-31T23:59:59.9999999", datetime.max),
        ("09:30", time(9, 30)),
        (20250106, date(2025, 1, 6)),
        (202501, date(2025, 1, 1)),
        (2025010612, datetime(2025, 1, 6, 12)),
        (202501061205, datetime(2025, 1, 6, 12, 5)),
        (20250106120559, datetime(2025, 1, 6, 12, 5, 59)),
    ],
)
def test_a_spelling_is_read_and_a_null_stays(given, expected):
    assert read([given, None, given]).to_list() == [expected, None, expected]


def test_several_offsets_are_moments():
    texts = ["2024-11-03T01:30-04:00", "2024-11-03T01:10-0500", "2024-11-03 12:00+05:45"]
    expected = [datetime.fromisoformat(text).astimezone(UTC) for text in texts]
    assert read(texts, pl.Categorical).to_list() == expected
    with pytest.raises(fm.MetricsError, match='with none, such as "2024-11-03 12:00"'):
        read([*texts, "2024-11-03 12:00"])


def test_nanoseconds_stay_apart():
    assert read([f"2026-03-01T00:00:00.00000000{last}" for last in (1, 2)]).n_unique() == 2


def test_weeks_as_numbers_are_known_by_the_turn_of_the_year():
    mondays = [date.fromisocalendar(2024, 52, 1), date.fromisocalendar(2025, 1, 1)]
    assert read([202452, 202501]).to_list() == mondays


@pytest.mark.parametrize(
    "counts", [[1, 2], [2024, 2025], [20250106, 20250132], [200012, 200013], [1_736_121_600], []]
)
def test_other_numbers_stay_numbers(counts):
    assert read(counts, pl.Int64).to_list() == counts


def test_no_text_is_no_time():
    assert read([None], pl.String).to_list() == [None]
    assert read([], pl.String).dtype == pl.Date


@pytest.mark.parametrize(
    "text",
    [
        "2026-02-30",
        "2026-13",
        "2025-W53",
        "2026Q5",
        "2026 03",
        "2026-03-01 25:00",
        "",
        "soon",
        "1/2/26",
    ],
)
def test_the_error_shows_the_text_that_is_no_time(text):
    with pytest.raises(fm.MetricsError, match=f'such as "{text}", which is no ISO 8601'):
        read(["2026-03-01", text])


@pytest.mark.parametrize(
    "form", ["%m/%d/%Y", "%d/%m/%Y", "%d.%m.%y", "%d %b %Y", "%m/%d/%Y %I:%M %p", "%b %Y"]
)
def test_the_conversion_that_the_error_gives_is_right(form):
    texts = [datetime(2025, 10, day, 15).strftime(form) for day in (1, 25)]
    with pytest.raises(fm.MetricsError) as refusal:
        read(texts)
    in_polars, in_pandas = re.search(
        "with (.*) in polars, or (.*) in pandas", str(refusal.value)
    ).groups()
    expected = [datetime.strptime(text, form) for text in texts]
    assert pl.DataFrame({"t": texts}).select(eval(in_polars))["t"].to_list() == expected
    assert eval(in_pandas, {"pd": pd, "df": pd.DataFrame({"t": texts})}).to_list() == expected


def test_a_day_that_could_be_a_month_gets_both_formats():
    with pytest.raises(fm.MetricsError, match=r'"%m/%d/%Y".*day comes first.*"%d/%m/%Y"'):
        read(["10/01/2025", "11/01/2025"])
