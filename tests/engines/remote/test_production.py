"""Gates, alerts and explanations in Spark and DuckDB are those made in memory."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import frame_metrics as fm
from tests.analysis.production.test_check import CLASSIFIERS, ONE_PERCENT, RELEASE
from tests.analysis.production.test_explain_change import JUNE, MAY
from tests.analysis.production.test_monitor import BROKEN, watch

ENDS = "low", "high", "rows_needed", "within_low", "within_high"


def assert_same(found, expected):
    """Where memory resamples a group, the engines give a formula's interval."""
    assert_frame_equal(*(table.drop(ENDS, strict=False) for table in (found, expected)))


def test_a_gate(put):
    frame = RELEASE.with_columns(skips=pl.when(pl.col("old").abs() < 1).then("old"))
    found, expected = (
        fm.on(rows).check("y", ["new", "same", "skips"], by="shop", **ONE_PERCENT)
        for rows in (put(frame), frame)
    )
    assert_same(found, expected)
    assert_frame_equal(found.head(6), expected.head(6))


def test_a_gate_of_labels_and_rankings(in_duckdb):
    words = pl.when(pl.col("y", "old") > 0.5).then(pl.lit("a")).otherwise(pl.lit("b"))
    options = {"baseline": "old", "margin": {"roc_auc": 0.01}, "at_least": {"recall": 0.6}}
    found, expected = (
        fm.on(rows).check("y", "new", threshold=0.5, **options)
        for rows in (in_duckdb(CLASSIFIERS), CLASSIFIERS)
    )
    assert_frame_equal(found, expected)
    labels = CLASSIFIERS.select(words.name.keep()).with_columns(same="old")
    found = fm.on(in_duckdb(labels)).check("y", "same", baseline="old", margin={"accuracy": 0})
    assert found["verdict"].item() == "pass"


def test_alerts(put):
    assert_frame_equal(watch(put(BROKEN), ["mae", "me"]), watch(BROKEN, ["mae", "me"]))


def test_alerts_by_the_hours_of_a_day(put):
    hours = pl.duration(hours=pl.int_range(pl.len()) % 200 // 9)
    frame = BROKEN.with_columns(pl.col("date").cast(pl.Datetime("us")) + hours).head(-150)
    found, expected = watch(put(frame)), watch(frame)
    assert_frame_equal(found.drop("date"), expected.drop("date"))


@pytest.mark.parametrize(
    ("truth", "pred", "metric"), [("y", "p", "rmse"), ("late", "risk", "roc_auc")]
)
def test_an_explanation(put, truth, pred, metric):
    found, expected = (
        fm.on(now).explain_change(truth, pred, metric, then, "shop", weight="w")
        for now, then in ((put(JUNE), put(MAY)), (JUNE, MAY))
    )
    assert_same(found, expected)
    low, high = expected.select("within_low", "within_high").row(-1)
    ends = found.select("within_low", "within_high").row(-1)
    assert ends == pytest.approx((low, high), abs=0.1 * (high - low))
