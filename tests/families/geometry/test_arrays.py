"""The array layer of the cluster metrics, against naive definitions and scikit-learn."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn import metrics

from frame_metrics._core.settings import settings
from frame_metrics._families.geometry import all_pairs, extreme_pairs
from frame_metrics._families.geometry.centroids import centroids
from frame_metrics._families.geometry.pairs import is_linear, pairs
from frame_metrics._families.geometry.points import Points

DISTANCES = ["euclidean", "sqeuclidean", "manhattan", "cosine"]


@pytest.fixture(params=["numpy", "kernels", "kernels in small tasks"])
def engine(request, monkeypatch):
    monkeypatch.setattr(settings, "kernels", "never" if request.param == "numpy" else "always")
    if request.param == "kernels in small tasks":
        monkeypatch.setattr(all_pairs, "TASK_STEPS", 5e4)
        monkeypatch.setattr(extreme_pairs, "TASK_STEPS", 5e3)
        monkeypatch.setattr(extreme_pairs, "LEAST_CLUSTER_ROWS", 0)


def make(features, cluster, group=None, weight=None):
    """Points with one more group and one more label than occur."""
    cluster = np.asarray(cluster, np.int64)
    group = np.zeros_like(cluster) if group is None else np.asarray(group, np.int64)
    n_groups, n_labels = int(group.max(initial=0)) + 2, int(cluster.max(initial=0)) + 2
    weight = None if weight is None else np.asarray(weight, float)
    return Points(np.asarray(features, float), group, n_groups, cluster, n_labels, weight)


def blobs(rows=600, depth=5, k=4, spread=3.0, groups=1, seed=0):
    rng = np.random.default_rng(seed)
    cluster = rng.integers(k, size=rows)
    features = rng.normal(size=(k, depth))[cluster] * spread + rng.normal(size=(rows, depth))
    return make(features, cluster, rng.integers(groups, size=rows))


def make_cases():
    rng = np.random.default_rng(1)
    base = blobs()
    giant = np.where(rng.random(600) < 0.6, 30, rng.integers(60, size=600))
    corners = rng.normal(size=(4, 5))[base.cluster]
    return {
        "blobs": base,
        "separated": blobs(spread=30),
        "overlapping": blobs(spread=0),
        "one feature": blobs(depth=1),
        "many features": blobs(rows=300, depth=37),
        "two long clusters": blobs(rows=1100, depth=2, k=2),
        "tiny clusters": blobs(k=250),
        "groups": blobs(groups=3),
        "tiny groups": blobs(groups=150),
        "a giant among tiny groups": make(base.features, base.cluster, giant),
        "fortran order": replace(base, features=np.asfortranarray(base.features)),
        "large offset": replace(base, features=base.features + 1e9),
        "tiny units": replace(base, features=base.features * 1e-9),
        "tight and far apart": replace(base, features=corners * 1e6 + base.features * 1e-4),
        "two clusters far from two others": replace(
            base, features=base.features + 1e9 * (base.cluster[:, None] > 1)
        ),
        "duplicates": replace(base, features=rng.integers(1, 3, size=(600, 5)) * 0.1),
        "fractional weights": replace(blobs(k=9, groups=20), weight=rng.uniform(0.01, 3, 600)),
    }


CASES = make_cases()
# Float64 unit vectors cannot hold the angles of these cases to nine digits.
TINY_ANGLES = {"large offset", "tight and far apart", "two clusters far from two others"}


def each_group(points):
    weight = np.ones(len(points.group)) if points.weight is None else points.weight
    for group in np.unique(points.group):
        rows = np.flatnonzero(points.group == group)
        members = [points.cluster[rows] == label for label in np.unique(points.cluster[rows])]
        yield group, rows, points.features[rows], weight[rows], members


def naive_distances(features, distance):
    if distance == "cosine":
        units = features / np.linalg.norm(features, axis=1, keepdims=True)
        return cdist(units, units, "sqeuclidean") / 2
    return cdist(features, features, distance.replace("manhattan", "cityblock"))


def naive_pairs(points, distance):
    silhouette = np.full(len(points.group), np.nan)
    separation, diameter = np.full((2, points.n_groups), np.nan)
    for group, rows, features, weight, members in each_group(points):
        matrix = naive_distances(features, distance)
        diameter[group] = max(matrix[m][:, m].max() for m in members)
        if len(members) < 2:
            continue
        separation[group] = min(matrix[m][:, ~m].min() for m in members)
        sums = np.column_stack([matrix[:, m] @ weight[m] for m in members])
        sizes = np.array([weight[m].sum() for m in members])
        for i, home in enumerate(np.argmax(members, axis=0)):
            others = sizes[home] - min(weight[i], 1)
            a = sums[i, home] / others if others else 0
            b = np.delete(sums[i] / sizes, home).min()
            silhouette[rows[i]] = (b - a) / max(a, b) if others and max(a, b) else 0
    return silhouette, separation, diameter


def naive_centroids(points):
    """Inertia, dispersion between clusters and Davies-Bouldin, in exact fractions up to roots."""
    exact = np.vectorize(Fraction, otypes=[object])
    found = np.full((3, points.n_groups), np.nan)
    for group, _, features, weight, members in each_group(points):
        x, w = exact(features), exact(weight)
        centres = np.array([w[m] @ x[m] / w[m].sum() for m in members])
        squares = [((x[m] - c) ** 2).sum(axis=1) for m, c in zip(members, centres, strict=True)]
        sizes = np.array([w[m].sum() for m in members])
        found[0, group] = sum(w[m] @ s for m, s in zip(members, squares, strict=True))
        found[1, group] = sizes @ ((centres - w @ x / w.sum()) ** 2).sum(axis=1)
        if len(members) > 1:
            scatter = np.array(
                [
                    np.average(np.sqrt(s.astype(float)), weights=weight[m])
                    for m, s in zip(members, squares, strict=True)
                ]
            )
            near = (centres - centres[0]).astype(float)
            gaps = cdist(near, near) + np.diag(np.full(len(members), np.inf))
            found[2, group] = ((scatter[:, None] + scatter) / gaps).max(axis=1).mean()
    return found


@cache
def defined(naive, case, *arguments):
    """What every engine is held to."""
    return naive(CASES[case], *arguments)


@pytest.mark.parametrize(
    ("case", "distance"),
    [(c, d) for c in CASES for d in DISTANCES if not (d == "cosine" and c in TINY_ANGLES)],
)
def test_pairs_match_the_definition(engine, case, distance):
    points = CASES[case]
    silhouette, separation, diameter = defined(naive_pairs, case, distance)
    both = pairs(points, distance, silhouette=True, dunn=True)
    only_silhouette = pairs(points, distance, silhouette=True, dunn=False)
    only_dunn = pairs(points, distance, silhouette=False, dunn=True)
    assert only_silhouette.separation is only_silhouette.diameter is only_dunn.silhouette is None
    for found in (both, only_silhouette):
        assert_allclose(found.silhouette, silhouette, rtol=1e-9, atol=1e-13)
    for found in (both, only_dunn):
        assert_allclose(found.separation, separation, rtol=1e-9)
        assert_allclose(found.diameter, diameter, rtol=1e-9)


@pytest.mark.parametrize("case", CASES)
def test_centroids_match_the_definition(engine, case):
    found = centroids(CASES[case])
    scores = [found.inertia(), found.between(), found.worst_similarity()]
    # One origin for a group cannot serve close centres both at 0 and at 1e9.
    rtol = 1e-7 if case == "two clusters far from two others" else 1e-9
    assert_allclose(scores, defined(naive_centroids, case), rtol=rtol)


@pytest.mark.parametrize("distance", DISTANCES)
def test_silhouette_matches_scikit_learn(engine, distance):
    points = blobs(k=150)
    expected = metrics.silhouette_samples(points.features, points.cluster, metric=distance)
    found = pairs(points, distance, silhouette=True, dunn=False).silhouette
    assert_allclose(found, expected, rtol=1e-9, atol=1e-12)


def test_centroids_match_scikit_learn(engine):
    points = blobs()
    found = centroids(points)
    assert_array_equal(found.n_clusters(), [4, 0])
    assert_array_equal(found.total_weight(), [600, 0])
    assert found.worst_similarity()[0] == pytest.approx(
        metrics.davies_bouldin_score(points.features, points.cluster), rel=1e-9
    )
    assert (found.between()[0] / 3) / (found.inertia()[0] / 596) == pytest.approx(
        metrics.calinski_harabasz_score(points.features, points.cluster), rel=1e-9
    )


@pytest.mark.parametrize("distance", DISTANCES)
def test_whole_weights_equal_repeated_rows(engine, distance):
    points = blobs(rows=200, k=80)
    counts = np.random.default_rng(2).integers(1, 4, 200)
    repeated = np.repeat(points.features, counts, axis=0), np.repeat(points.cluster, counts)
    expected, _, _ = naive_pairs(make(*repeated), distance)
    found = pairs(replace(points, weight=counts * 1.0), distance, silhouette=True, dunn=False)
    assert_allclose(np.repeat(found.silhouette, counts), expected, rtol=1e-9, atol=1e-13)


@pytest.mark.parametrize("distance", DISTANCES)
def test_equal_points_score_zero(engine, distance):
    points = make(np.full((70, 3), 0.1), np.arange(70) % 2)
    assert_array_equal(pairs(points, distance, silhouette=True, dunn=False).silhouette, 0)
    found = pairs(points, distance, silhouette=False, dunn=True)
    assert found.separation[0] == found.diameter[0] == 0
    assert centroids(points).inertia()[0] == centroids(points).between()[0] == 0


@pytest.mark.parametrize("values", [[0, 0, 1, 1, 0, 0], [0.1, 0.7, 0.3, 0.3, 0.1, 0.7], [2] * 6])
def test_coincident_centres_are_infinitely_similar(engine, values):
    points = make(np.array(values)[:, None], [0, 0, 0, 1, 1, 1])
    assert centroids(points).worst_similarity()[0] == np.inf


@pytest.mark.parametrize("distance", DISTANCES)
def test_no_rows_have_no_answer(engine, distance):
    points = make(np.empty((0, 3)), [])
    found, summary = pairs(points, distance, silhouette=True, dunn=True), centroids(points)
    assert found.silhouette.shape == (0,)
    scores = [summary.inertia(), summary.between(), summary.worst_similarity()]
    assert_array_equal([found.separation, found.diameter, *scores], np.full((5, 2), np.nan))


def test_threads_at_once_get_the_same_bits(engine):
    points = blobs()
    with ThreadPoolExecutor(4) as pool:
        calls = [
            pool.submit(pairs, points, "euclidean", silhouette=True, dunn=True) for _ in range(8)
        ]
    for call in calls:
        assert_array_equal(call.result().silhouette, calls[0].result().silhouette)


def test_only_squared_silhouettes_are_linear():
    assert [d for d in DISTANCES if is_linear(d, dunn=False)] == ["sqeuclidean", "cosine"]
    assert not any(is_linear(d, dunn=True) for d in DISTANCES)


@pytest.mark.process
def test_small_input_does_not_import_numba():
    script = """
import sys
import numpy as np
from frame_metrics._families.geometry.centroids import centroids
from frame_metrics._families.geometry.pairs import pairs
from frame_metrics._families.geometry.points import Points

rows = np.arange(1000)
points = Points(np.random.default_rng(0).random((1000, 16)), rows * 0, 1, rows % 5, 5, None)
centroids(points).worst_similarity()
for distance in ("euclidean", "cosine"):
    pairs(points, distance, silhouette=True, dunn=True)
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
