"""Columns of times as files leave them: floats for a blank cell, "NA", or the year last."""

import datetime as dt

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest

import frame_metrics as fm

DAYS = pl.date_range(dt.date(2024, 12, 1), dt.date(2025, 3, 31), eager=True)
NUMBERS = DAYS.dt.strftime("%Y%m%d").cast(pl.Int64)


def on(host, times):
    frame = pl.DataFrame({"t": times, "y": np.arange(len(times)) % 5, "p": 1.5})
    return fm.on(duckdb.from_arrow(frame.to_arrow()) if host == "duckdb" else frame)


def rows(table):
    return table.rows() if isinstance(table, pl.DataFrame) else table.fetchall()


@pytest.mark.parametrize("host", ["polars", "duckdb"])
@pytest.mark.parametrize("every", ["1mo", "7i"])
@pytest.mark.parametrize("blank", [None, np.nan])
def test_whole_floats_have_the_windows_of_whole_numbers(host, every, blank):
    tables = [
        rows(on(host, times).mae("y", "p", by=fm.window("t", every)))
        for times in (NUMBERS.clone().scatter(3, None), NUMBERS.cast(pl.Float64).scatter(3, blank))
    ]
    assert tables[0] == tables[1]


@pytest.mark.parametrize("host", ["polars", "duckdb"])
@pytest.mark.parametrize("broken", [2.5, np.inf, 1e30])
def test_other_floats_have_no_windows(host, broken):
    with pytest.raises(fm.MetricsError, match=r"not whole.*floor"):
        on(host, [1.0, broken]).mae("y", "p", by=fm.window("t", "2i"))


@pytest.mark.parametrize("times", [NUMBERS, pl.int_range(500, eager=True)], ids=["dates", "steps"])
def test_a_report_reads_whole_floats(times):
    whole, floats = (on("polars", t).report("y", "p", time="t") for t in (times, times * 1.0))
    assert str(floats) == str(whole)


@pytest.mark.parametrize("cell", ["NA", ""])
@pytest.mark.parametrize("form", ["%Y-%m-%d", "%Y%m"])
def test_a_word_among_dates_is_to_be_made_null(cell, form):
    texts = DAYS.dt.strftime(form).scatter(5, cell)
    with pytest.raises(fm.MetricsError, match=f'such as "{cell}".*make it null') as caught:
        on("polars", texts).mae("y", "p", by=fm.window("t", "1mo"))
    assert "%" not in str(caught.value)
    table = on("polars", texts.replace(cell, None)).mae("y", "p", by=fm.window("t", "1mo"))
    assert table["n"].to_list() == [30, 31, 28, 31, 1]


@pytest.mark.parametrize("form", ["%m%d%Y", "%d%m%Y"])
@pytest.mark.parametrize("dtype", [pl.Int64, pl.Float64])
def test_numbers_that_end_in_their_year_are_refused_with_their_conversion(form, dtype):
    numbers = DAYS.dt.strftime(form).cast(dtype)
    with pytest.raises(fm.MetricsError, match="end in their year"):
        on("duckdb", numbers).mase("y", "p", order_by="t")
    with pytest.raises(fm.MetricsError, match="end in their year") as caught:
        on("polars", numbers).split(order_by="t")
    advice = str(caught.value).split("Convert it with ")[1].removesuffix(" in pandas.")
    in_polars, in_pandas = advice.split(" in polars, or ")
    frame = numbers.to_frame("t")
    assert frame.select(eval(in_polars, {"pl": pl}))["t"].to_list() == DAYS.to_list()
    assert eval(in_pandas, {"pd": pd, "df": frame.to_pandas()}).dt.date.tolist() == DAYS.to_list()


def test_counts_that_happen_to_end_in_years_keep_their_order():
    counts = pl.int_range(1_011_950, 1_012_050, eager=True)
    earlier, later = on("polars", counts).split(order_by="t")
    assert earlier["t"].max() < later["t"].min()
