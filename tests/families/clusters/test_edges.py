"""Independent and large clusters, and fractional weights of pairs."""

from itertools import combinations

import numpy as np
import polars as pl
import pytest
from sklearn import metrics as sk

from tests.catalog.data import GROUPS
from tests.support.agreement import assert_columns
from tests.support.hosts import HOSTS, call

pytestmark = pytest.mark.parametrize("host", HOSTS)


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


def test_weights_below_one_weigh_pairs_of_distinct_rows(host):
    rows = GROUPS["a first"].with_columns(pl.col("share") / 3)
    joined = np.zeros((2, 2))
    for a, b in combinations(rows.select("kind", "cluster", "share").rows(), 2):
        joined[int(a[0] == b[0]), int(a[1] == b[1])] += a[2] * b[2]
    (neither, clusters), (classes, both) = joined
    assert_columns(
        call(
            host, rows, "evaluate", "kind", "cluster", ["rand", "fowlkes_mallows"], weight="share"
        ),
        rand=[(both + neither) / joined.sum()],
        fowlkes_mallows=[both / np.sqrt((both + classes) * (both + clusters))],
    )
