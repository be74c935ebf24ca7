"""The seams between a formula's branches, and limits that ordinary data does not reach."""

from math import inf

import numpy as np
import polars as pl
import pytest
from sklearn import metrics as sk

import frame_metrics as fm
from tests.catalog.cases import Case
from tests.support.agreement import assert_columns, assert_values
from tests.support.hosts import HOSTS, call

pytestmark = pytest.mark.parametrize("host", HOSTS)


@pytest.mark.parametrize(
    "case",
    [Case(name, "y", "p") for name in ("log_cosh", "msle")]
    + [Case("tweedie_deviance", "y", "p", {"power": power}) for power in (-2, 1, 1.5, 2, 3, 8)],
    ids=str,
)
def test_errors_of_every_size(host, case):
    sizes = np.array([1e-12, 1e-6, 1e-4, 0.003, 0.004, 0.0099, 0.0101, 0.05, 0.9])
    frame = pl.DataFrame({"y": 1 + np.r_[sizes, -sizes, 1e3], "p": 1.0}).with_row_index("g")
    table = call(host, frame, case.name, "y", "p", by="g", **case.options)
    assert_values(table[case.name], map(case.expected, frame.iter_slices(1)), floor=0)


@pytest.mark.parametrize("name", ["r2", "explained_variance", "ccc", "d2_tweedie"])
def test_spreads_at_every_offset(host, name):
    # One call for each, since a single group at a large offset sends all to the second pass.
    y, p = np.random.default_rng(0).normal(size=(2, 20))
    for offset in (1e1, 1e2, 1e3, 1e4, 1e5, 1e7, 1e12):
        frame = pl.DataFrame({"y": y + offset, "p": y + p + offset})
        table = call(host, frame, "evaluate", "y", "p", [name])
        assert_values(table[name], [Case(name, "y", "p").expected(frame)], offset)


def test_a_mean_truth_outside_the_domain_has_no_d2(host):
    frame = pl.DataFrame({"g": [1, 1, 2, 2], "y": [-3, 1, -1, 1], "p": 1})
    for power in (-1, -2):
        table = call(host, frame, "d2_tweedie", "y", "p", by="g", power=power)
        assert_columns(table, d2_tweedie=[None, None])


def test_clusters_that_are_independent_of_the_classes(host):
    frame = pl.DataFrame({"y": [0, 0, 1, 1], "c": [0, 1, 0, 1]})
    expected = {"v_measure": [0], "mutual_info": [0], "adjusted_rand": [-0.5]}
    assert_columns(call(host, frame, "evaluate", "y", "c", [*expected]), **expected)


def test_adjusted_mutual_info_of_large_clusters(host):
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 20_000)
    frame = pl.DataFrame({"y": y, "c": np.where(rng.random(len(y)) < 0.1, y, rng.permutation(y))})
    table = call(host, frame, "evaluate", "y", "c", ["adjusted_mutual_info"])
    assert_columns(table, adjusted_mutual_info=[sk.adjusted_mutual_info_score(y, frame["c"])])


def test_less_weight_than_clusters_has_no_variance_ratio(host):
    frame = pl.DataFrame({"g": 0, "x": [0, 1, 4, 5], "c": [0, 0, 1, 1], "w": 0.25})
    table = call(host, frame, "calinski_harabasz", ["x"], "c", by="g", weight="w")
    assert_columns(table, calinski_harabasz=[None])


def test_centroids_that_differ_by_a_rounding_coincide(host):
    frame = pl.DataFrame({"g": 0, "x": [0.1, 0.2, 0.3, -0.3, 0.7], "c": [0, 0, 0, 1, 1]})
    assert_columns(call(host, frame, "davies_bouldin", ["x"], "c", by="g"), davies_bouldin=[inf])


def test_a_cluster_without_weight_or_features_is_not_counted(host):
    frame = pl.DataFrame({"x": [0, 1, None, 5], "c": [0, 1, 2, 3], "w": [1, 1, 1, 0]})
    table = call(host, frame, "cluster_scores", ["x"], "c", metrics=["inertia"], weight="w")
    assert_columns(table, n=[3], n_missing=[1], n_clusters=[2])


@pytest.mark.parametrize("weight", [0.1, 1 / 3, 0.7])
def test_equal_fractional_weights_leave_quantiles_where_they_are(host, weight):
    frame = pl.concat(
        pl.DataFrame({"g": n, "y": np.arange(n) % 2, "s": np.arange(n) / n, "w": weight})
        for n in range(2, 30)
    )
    for arguments in [("median_ae", "y", "s"), ("calibration_curve", "y", "s", 4, "quantile")]:
        plain = call("polars", frame, *arguments, by="g")
        assert_columns(call(host, frame, *arguments, by="g", weight="w"), **plain.to_dict())


def test_class_scores_may_be_rounded_to_two_decimals(host):
    frame = pl.DataFrame({"y": ["a"], "a": 0.33, "b": 0.33, "c": 0.33})
    table = call(host, frame, "evaluate", "y", fm.class_scores({c: c for c in "abc"}), ["log_loss"])
    assert_columns(table, log_loss=[-np.log(0.33)])


def test_a_listed_infinite_threshold_is_the_start_of_the_roc_curve(host):
    frame = pl.DataFrame({"y": [1, 0], "s": [0.7, 0.2]})
    assert_columns(call(host, frame, "roc_curve", "y", "s", [inf, 0.5]), tpr=[0, 1])


def test_labels_of_which_none_occurs_are_refused(host):
    with pytest.raises(fm.MetricsError, match=r'none of labels="A", "B" occurs.*"a", "b"'):
        call(host, pl.DataFrame({"y": [*"ab"]}), "confusion_matrix", "y", "y", ["A", "B"])


@pytest.mark.parametrize("value", [inf, 1e30])
def test_a_float_beyond_the_integers_is_no_label(host, value):
    with pytest.raises(fm.MetricsError, match="which is no label"):
        call(host, pl.DataFrame({"y": [1, 0], "p": [1.0, value]}), "accuracy", "y", "p")
