"""Scores of clusterings, each point's silhouette, and the options of both."""

import numpy as np
import polars as pl
import polars.selectors as cs
import pytest
from scipy.spatial.distance import cdist
from sklearn import metrics as sk

import frame_metrics as fm
from tests.support.agreement import assert_columns, assert_values
from tests.support.datasets import PIXELS, assert_each_group, digits
from tests.support.hosts import HOSTS, call

pytestmark = pytest.mark.parametrize("host", HOSTS)


def dunn(x, cluster):
    distances, is_same = cdist(x, x), cluster[:, None] == cluster
    return distances[~is_same].min() / distances[is_same].max()


def scores_of(rows, model, noise):
    kept = rows.filter(pl.col(model).ne_missing(noise))
    x, y, cluster = (kept[columns].to_numpy() for columns in (PIXELS, "y", model))
    return {
        "model": model,
        "n": kept.height,
        "n_missing": 0,
        "n_clusters": len(set(cluster)),
        "n_noise": rows.height - kept.height,
        "silhouette": sk.silhouette_score(x, cluster),
        "davies_bouldin": sk.davies_bouldin_score(x, cluster),
        "dunn": dunn(x, cluster),
        "calinski_harabasz": sk.calinski_harabasz_score(x, cluster),
        "inertia": sum(x[cluster == c].var(axis=0).sum() * sum(cluster == c) for c in set(cluster)),
        "homogeneity": sk.homogeneity_score(y, cluster),
        "completeness": sk.completeness_score(y, cluster),
        "v_measure": sk.v_measure_score(y, cluster),
        "adjusted_rand": sk.adjusted_rand_score(y, cluster),
    }


@pytest.mark.parametrize("noise", [None, 2])
def test_cluster_scores(host, noise):
    def expected(rows, weights):
        return pl.DataFrame([scores_of(rows, model, noise) for model in ("k10", "k4")]).to_dict()

    arguments = "cluster_scores", PIXELS, ["k10", "k4"], "y"
    assert_each_group(host, digits(), None, expected, *arguments, noise=noise)


@pytest.mark.parametrize("distance", ["euclidean", "sqeuclidean", "manhattan", "cosine"])
def test_silhouette_samples(host, distance):
    frame = digits().with_columns(pixel9=pl.when(pl.col("w") > 0.2).then("pixel9"))
    table = call(
        host, frame, "silhouette_samples", PIXELS, "k10", by="g", noise=2, distance=distance
    )
    assert table.drop("silhouette").equals(frame)
    is_scored = pl.col("pixel9").is_not_null() & (pl.col("k10") != 2)
    assert table.filter(~is_scored)["silhouette"].is_null().all()
    for _, rows in table.filter(is_scored).group_by("g"):
        expected = sk.silhouette_samples(rows[PIXELS].to_numpy(), rows["k10"], metric=distance)
        assert_values(rows["silhouette"], expected)


def test_features_as_a_selector_or_an_array(host):
    x = digits()[PIXELS].to_numpy()
    frame = digits().with_columns(embedding=x.astype(np.float32))
    expected = [sk.calinski_harabasz_score(x, frame["k4"])]
    for features in (cs.starts_with("pixel"), "embedding"):
        table = call(host, frame, "cluster_scores", features, "k4", metrics=["calinski_harabasz"])
        assert_columns(table, calinski_harabasz=expected)


def test_a_sampled_dunn_says_that_it_is_an_upper_bound(host):
    arguments = "dunn", PIXELS[20:28], ["k4"]
    exact = call(host, digits(), *arguments, sample=len(digits()))
    with pytest.warns(fm.MetricsWarning, match="dunn of 100 sampled rows is only an upper bound"):
        sampled = call(host, digits(), *arguments, sample=100)
    assert sampled["dunn"][0] > exact["dunn"][0]


@pytest.mark.filterwarnings("ignore:dunn of 100 sampled rows")
def test_a_sample_is_fixed_by_its_seed(host):
    def sampled(frame, host=host, **options):
        arguments = "cluster_scores", PIXELS[20:28], "k4", None, ["silhouette", "dunn"]
        return call(host, frame, *arguments, by="g", **options).to_dict()

    first, whole = sampled(digits(), "polars", sample=100), sampled(digits())
    assert_columns(sampled(digits().reverse(), sample=100), **first)
    assert_columns(sampled(digits(), sample=1000), **whole)
    assert (sampled(digits(), sample=100, seed=1)["silhouette"] != first["silhouette"]).all()
    assert 0 < (first["silhouette"] - whole["silhouette"]).abs().max() < 0.08


def test_a_sample_has_just_so_many_rows(host):
    # Two points score 0 or have no answer, where any three of different clusters score more.
    frame = pl.DataFrame({"g": np.arange(400) // 8, "c": np.arange(400) % 2})
    frame = frame.with_columns(x=pl.col("g") + pl.col("c") * 100)
    for size, score in [(2, 0), (3, 2 / 3), (7, 1)]:
        table = call(host, frame, "silhouette", ["x"], "c", by="g", sample=size)
        assert_values(table["silhouette"].drop_nulls().unique(), [score])


def test_too_many_pairs_are_refused(host):
    with fm.config(max_pairwise_rows=100):
        with pytest.raises(fm.MetricsError, match=r"450 rows.*sample="):
            call(host, digits(), "silhouette", PIXELS, "k4")
        for options in ({"sample": 100}, {"distance": "cosine"}):
            table = call(host, digits(), "silhouette", PIXELS, "k4", by="g", **options)
            assert table["silhouette"].is_between(0, 1).all()


def test_sixteen_points_in_four_and_three_clusters(host):
    columns = {
        "x": np.array([20, 30, 15, 24, 14, 32, 40, 20, 64, 74, 69, 71, 89, 94, 76, 83]) / 100,
        "y": np.array([10, 20, 12, 11, 64, 76, 68, 66, 45, 62, 53, 55, 10, 12, 8, 16]) / 100,
        "kind": np.repeat([1, 1, 2, 3], 4),
        "k4": np.repeat([0, 1, 2, 3], 4),
        "k3": np.repeat([0, 0, 1, 2], 4),
    }
    scores = {
        "homogeneity": [1, 1],
        "completeness": [0.75, 1],
        "v_measure": [6 / 7, 1],
        "silhouette": [0.736880596410856, 0.5116645553090192],
        "davies_bouldin": [0.3260565846680059, 0.6665979795736164],
        "dunn": [1.2411536680627682, 0.4867123266251727],
    }
    arguments = "cluster_scores", ["x", "y"], ["k4", "k3"]
    table = call(host, pl.DataFrame(columns), *arguments, truth="kind", metrics=[*scores])
    assert_columns(table, model=["k4", "k3"], n_clusters=[4, 3], **scores)


def test_a_cluster_without_weight_or_features_is_not_counted(host):
    frame = pl.DataFrame({"x": [0, 1, None, 5], "c": [0, 1, 2, 3], "w": [1, 1, 1, 0]})
    table = call(host, frame, "cluster_scores", ["x"], "c", metrics=["inertia"], weight="w")
    assert_columns(table, n=[3], n_missing=[1], n_clusters=[2])
