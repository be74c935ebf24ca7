from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn import metrics as sk

from tests.support.hosts import HOSTS, call

PENGUINS = pl.read_csv(Path(__file__).parents[2] / "notebooks/data/penguins.csv")
SIZES = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm"]


def described(rows, model, distance):
    x, cluster = rows[SIZES].to_numpy(), rows[model].to_numpy()
    silhouettes = sk.silhouette_samples(x, cluster, metric=distance)
    centres = {label: x[cluster == label].mean(axis=0) for label in sorted(set(cluster))}
    for label, centre in centres.items():
        inside = cluster == label
        gaps = {k: np.linalg.norm(centre - other) for k, other in centres.items() if k != label}
        classes = Counter(rows["sex"].filter(inside).drop_nulls().sort())
        ((commonest, count),) = classes.most_common(1)
        yield {
            "model": model,
            "cluster": label,
            "n": inside.sum(),
            "share": inside.mean(),
            "silhouette": silhouettes[inside].mean(),
            "spread": np.linalg.norm(x[inside] - centre, axis=1).mean(),
            "nearest": min(gaps, key=gaps.get),
            "label": commonest,
            "purity": count / classes.total(),
        }


def test_a_small_case():
    df = pl.DataFrame({"x": [0, 2, 10, 14, 30], "c": [0, 0, 1, 1, 2]})
    found = df.metrics.cluster_summary(["x"], "c").select("cluster", "n", "spread", "nearest")
    assert found.rows() == [(0, 2, 1, 1), (1, 2, 2, 0), (2, 1, 0, 1)]


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("distance", ["euclidean", "cosine"])
def test_penguins(host, distance):
    options = {"by": "year", "noise": 1, "distance": distance}
    found = call(host, PENGUINS, "cluster_summary", SIZES, ["k5", "k3"], "sex", **options)
    expected = [
        {"year": year, **row}
        for year in (2007, 2008, 2009)
        for model in ("k5", "k3")
        for row in described(PENGUINS.filter(pl.col(model) != 1, year=year), model, distance)
    ]
    assert found.to_dicts() == [pytest.approx(row) for row in expected]


def test_whole_weights_equal_repeated_rows():
    frame = PENGUINS.with_columns(w=pl.int_range(pl.len()) % 3)
    repeated = frame[np.repeat(np.arange(frame.height), frame["w"])]
    found = frame.metrics.cluster_summary(SIZES, "k4", "species", weight="w")
    expected = repeated.metrics.cluster_summary(SIZES, "k4", "species")
    assert_frame_equal(found.drop("n"), expected.drop("n"))


def test_long_form_equals_wide_form():
    long = PENGUINS.unpivot(["k2", "k3"], index=[*SIZES, "year"], variable_name="run")
    found = long.metrics.cluster_summary(SIZES, "value", model="run", by="year")
    assert_frame_equal(found, PENGUINS.metrics.cluster_summary(SIZES, ["k2", "k3"], by="year"))


def test_a_sample_changes_only_the_silhouette():
    found = PENGUINS.metrics.cluster_summary(SIZES, "k6", sample=4, seed=1)
    whole = PENGUINS.metrics.cluster_summary(SIZES, "k6")
    assert_frame_equal(found.drop("silhouette"), whole.drop("silhouette"))
    assert found["silhouette"].null_count() >= 2


def test_a_lone_cluster_and_no_rows():
    df = pl.DataFrame({"x": [0, 2], "c": ["a", "a"], "k": [0, 1]})
    assert df.metrics.cluster_summary("x", "c").rows() == [("a", 2, 1, None, 1, None)]
    assert df.clear().metrics.cluster_summary("x", "c").is_empty()
    assert df.metrics.cluster_summary("x", ["c", "k"])["cluster"].to_list() == ["a", "0", "1"]
