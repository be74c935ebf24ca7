"""An invalid argument of a table is refused at the call, with the way out."""

from math import nan

import polars as pl
import pytest

import frame_metrics as fm
from tests.catalog.refusals import ROWS


@pytest.mark.parametrize(
    ("method", "arguments", "words"),
    [
        ("evaluate", ("y", "p", ["mae", "mae"]), 'two metrics are called "mae"'),
        ("threshold_table", ("is_true", "score", 0.5), r"such as \[0.5\]"),
        ("threshold_table", ("is_true", "score", [nan]), "list of numbers"),
        ("threshold_table", ("is_true", "score", 0), "thresholds"),
        ("threshold_table", ("is_true", "score", None, ["roc_auc"]), "no label metric"),
        ("threshold_table", ("is_true", "score", 3, [fm.metric("f1", threshold=1)]), "its own"),
        ("threshold_table", ("is_true", "score", 3, [fm.metric("f1", name="tp")]), "Rename"),
        ("calibration_curve", ("is_true", "score", 5, "even"), '"quantile"'),
        ("confusion_matrix", ("kind", "guess", ["a", "a"]), "distinct"),
        ("confusion_matrix", ("kind", "guess", [1]), "can never equal"),
        ("confusion_matrix", ("kind", "guess", None, "true"), '"actual"'),
        ("confusion_matrix", ("kind", "guess", None, None, True), "labels=.*Enum"),
        ("cluster_scores", (["x1"], "cluster", None, ["mae"]), "no cluster metric"),
        ("cluster_scores", (["x1"], "cluster", None, ["rand"]), "truth="),
        ("silhouette_samples", (["x1"], ["cluster", "kind"]), "one column"),
    ],
)
def test_invalid_arguments_of_tables(method, arguments, words):
    with pytest.raises(fm.MetricsError, match=words):
        getattr(ROWS.lazy().metrics, method)(*arguments)


def test_a_metric_cannot_take_the_name_of_an_interval():
    df = pl.DataFrame({"y": [1, 2, 4], "p": [2, 2, 1]})
    metrics = ["mae", fm.metric("mse", name="mae_low")]
    assert df.metrics.evaluate("y", "p", metrics)["mae_low"].item() == pytest.approx(10 / 3)
    with pytest.raises(fm.MetricsError, match='cannot be called "mae_low"'):
        df.metrics.evaluate("y", "p", metrics, ci=0.95)
