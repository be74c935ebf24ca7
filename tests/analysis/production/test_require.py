import io

import pandas as pd
import polars as pl
import pytest

import frame_metrics as fm
from tests.analysis.production.test_check import CLASSIFIERS, MAE, ONE_PERCENT, RELEASE

TABLE = RELEASE.metrics.check("y", "new", by="shop", **ONE_PERCENT)


def log_of(table, **options):
    with pytest.raises(AssertionError) as caught:
        fm.require(table, **options)
    return str(caught.value).splitlines()


def test_the_log_names_each_row_that_did_not_pass():
    head, failed, undecided = log_of(TABLE)
    assert head == "2 of 4 checks did not pass:"
    b = TABLE.row(1, named=True)
    assert failed == (
        f"  fail: mae of new at shop = b is {b['value']:.3f} against {b['reference']:.3f}, "
        f"worse by {b['worse_by']:.1%} ({b['low']:.1%} to {b['high']:.1%})."
    )
    assert undecided.startswith("  undecided: mae of new at shop = tiny")
    assert undecided.endswith("It has 3 of the 30 rows that a verdict needs.")


def test_the_log_is_the_same_from_any_host_and_from_a_file():
    text = TABLE.write_csv()
    tables = [TABLE.lazy(), TABLE.to_pandas(), *(m.read_csv(io.StringIO(text)) for m in (pl, pd))]
    assert [log_of(table) for table in tables] == [log_of(TABLE)] * 4


def test_the_log_tells_of_skipped_rows_and_of_the_rows_needed():
    skips = pl.when(pl.int_range(pl.len()) % 4 > 0).then("old")
    assert log_of(RELEASE.metrics.check("y", skips, **MAE))[1] == (
        "  fail: old in all rows skips 2,501 of 10,003 rows (25%), which is more than max_skipped "
        "allows."
    )
    table = CLASSIFIERS.head(200).metrics.check("y", "old", at_least={"recall": 0.8}, threshold=0.5)
    line = log_of(table)[1]
    assert f"about {table['rows_needed'].round_sig_figs(2).item():,} would decide" in line
    assert "against 80.0%" in line
    assert line.isascii()


def test_undecided_rows_may_pass_but_failures_never_do():
    rest = TABLE.filter(pl.col("verdict") != "fail")
    assert fm.require(rest, undecided="pass") is None
    assert len(log_of(rest)) == 2
    assert log_of(TABLE, undecided="pass")[0] == "1 of 4 checks did not pass:"


def test_nothing_null_and_nothing_empty_passes():
    assert "no checks" in log_of(TABLE.clear())[0]
    unscored = RELEASE.with_columns(y=None).metrics.check("y", "new", **MAE)
    assert "has no answer" in log_of(unscored, undecided="pass")[1]
    blank = TABLE.with_columns(verdict=pl.when(pl.col("shop") == "a").then("verdict"))
    assert log_of(blank, undecided="pass")[0] == "3 of 4 checks did not pass:"


def test_another_table_is_refused():
    with pytest.raises(fm.MetricsError, match="the table of check"):
        fm.require(RELEASE.metrics.compare("y", ["old", "new"], "mae"))
    with pytest.raises(fm.MetricsError, match="undecided must be one of"):
        fm.require(TABLE, undecided=True)
