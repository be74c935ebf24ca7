"""A metric's options are checked at the call, and win over those that the call shares."""

from math import nan

import numpy as np
import polars as pl
import pytest

import frame_metrics as fm
from tests.catalog.refusals import ROWS
from tests.support.agreement import assert_columns
from tests.support.hosts import HOSTS, call

each_host = pytest.mark.parametrize("host", HOSTS)


@each_host
def test_the_options_of_a_metric_win_over_those_of_the_call(host):
    frame = pl.DataFrame({"y": [1, 1, 1], "s": [0.2, 0.5, 0.8]})
    metrics = ["tp", fm.metric("tp", threshold=np.float64(0.1), name="lenient")]
    assert_columns(
        call(host, frame, "evaluate", "y", "s", metrics, threshold=0.5), tp=[2], lenient=[3]
    )


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("roc_acu", {}, "roc_auc"),
        ("mae", {"beta": 2}, 'no option "beta"'),
        ("fbeta", {}, "needs beta="),
        ("fbeta", {"beta": -1}, "beta"),
        ("mase", {}, "needs order_by="),
        ("mase", {"order_by": "time", "season": 0}, "season"),
        ("mape", {"zeros": "drop"}, '"skip"'),
        ("pinball", {"quantile": 90}, "quantile"),
        ("huber", {"delta": nan}, "delta"),
        ("tweedie_deviance", {"power": 0.5}, "between 0 and 1"),
        ("f1", {"average": "samples"}, '"macro"'),
        ("f1", {"threshold": [0.2, 0.5]}, "threshold_table"),
        ("f1", {"threshold": nan}, "NaN"),
        ("f1", {"pos_label": [1]}, "one label"),
        ("kappa", {"penalty": "cubic"}, '"quadratic"'),
        ("ece", {"bins": 2.5}, "bins"),
        ("silhouette", {}, "cluster_scores"),
    ],
)
def test_invalid_metrics_and_options(name, options, words):
    with pytest.raises(fm.MetricsError, match=words):
        ROWS.lazy().metrics.evaluate("is_true", "is_flagged", [fm.metric(name, **options)])
