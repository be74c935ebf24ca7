"""Light weights and coincident centres, which ordinary data does not reach."""

from math import inf

import polars as pl
import pytest
from sklearn import metrics as sk

from tests.catalog.data import GROUPS
from tests.support.agreement import assert_columns
from tests.support.hosts import HOSTS, call

pytestmark = pytest.mark.parametrize("host", HOSTS)


def test_less_weight_than_clusters_has_no_variance_ratio(host):
    frame = pl.DataFrame({"g": 0, "x": [0, 1, 4, 5], "c": [0, 0, 1, 1], "w": 0.25})
    table = call(host, frame, "calinski_harabasz", ["x"], "c", by="g", weight="w")
    assert_columns(table, calinski_harabasz=[None])


def test_centroids_that_differ_by_a_rounding_coincide(host):
    frame = pl.DataFrame({"g": 0, "x": [0.1, 0.2, 0.3, -0.3, 0.7], "c": [0, 0, 0, 1, 1]})
    assert_columns(call(host, frame, "davies_bouldin", ["x"], "c", by="g"), davies_bouldin=[inf])


def test_equal_weights_below_one_change_no_metric_of_pairs(host):
    rows = GROUPS["a first"].with_columns(w=0.01)
    arguments = ["x1", "x2"], "cluster", "kind", ["silhouette", "adjusted_rand"]
    assert_columns(
        call(host, rows, "cluster_scores", *arguments, weight="w"),
        silhouette=[sk.silhouette_score(rows["x1", "x2"].to_numpy(), rows["cluster"])],
        adjusted_rand=[sk.adjusted_rand_score(rows["kind"], rows["cluster"])],
    )
