"""Calibration, class scores and tags give in Spark and DuckDB what they give in memory."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import frame_metrics as fm
from tests.families.scores.test_classes import PROBA, SPECIES, TAG_SCORES, iris_in_lists, tagged
from tests.support.datasets import cancer


def assert_agrees(put, frame, method, *arguments, **options):
    found = getattr(fm.on(put(frame)), method)(*arguments, **options)
    assert_frame_equal(found, getattr(frame.metrics, method)(*arguments, **options), rel_tol=1e-9)


def test_calibration_and_partial_auc(put):
    metrics = ["calibration_slope", "calibration_intercept", fm.metric("roc_auc", max_fpr=0.2)]
    metrics.append(fm.metric("ece", strategy="quantile"))
    assert_agrees(put, cancer(), "evaluate", "y", "s", metrics, by="g", weight="w")


def test_partial_auc_of_units(put):
    assert_agrees(put, cancer(), "evaluate", "y", "s", fm.metric("roc_auc", max_fpr=0.2), per="g")


def test_gains_and_bands(put):
    rows = cancer().with_columns(pl.when(pl.col("w") > 0.3).then("s"))
    assert_agrees(put, rows, "gains_table", "y", "s", by="g", weight="w")
    assert_agrees(put, rows, "calibration_curve", "y", "s", 4, "quantile", ci=0.9)


def test_a_column_of_probabilities(put):
    rows = iris_in_lists()
    assert_agrees(put, rows, "evaluate", "y", PROBA, ["log_loss", "ece", "hinge_loss"], by="g")
    assert_agrees(put, rows, "roc_curve", "y", PROBA, [0.2, 0.6])
    with pytest.raises(fm.MetricsError, match="3 values, but labels= has 4"):
        fm.on(put(rows)).log_loss("y", fm.class_scores("proba", [*SPECIES, "x"]))


@pytest.mark.parametrize("average", ["micro", "macro", "samples"])
def test_tags(put, average):
    rows = tagged().with_columns(pl.col("scores").arr.to_list())
    arguments = "tags", TAG_SCORES, ["roc_auc", "average_precision"]
    assert_agrees(put, rows, "evaluate", *arguments, average=average, by="g", weight="w")
