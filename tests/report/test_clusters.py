"""A clustering that scores well by dodging its job is not recommended."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import silhouette_score

from tests.report.test_best import found, verdict

pytestmark = pytest.mark.usefixtures("without_charts")

X = np.r_[np.random.default_rng(0).normal(np.repeat([-2, 2], 150)), [50, 51]]
DF = pl.DataFrame(
    {
        "x": X,
        "side": np.where(X > 0, "right", "left"),
        "halves": (X > 0) * 1,
        "outliers": (X > 30) * 1,
        "cores": np.where(np.abs(np.abs(X) - 2) < 0.3, X > 0, -1),
        "stripes": np.arange(len(X)) % 3,
    }
)


def test_splitting_off_outliers_wins_the_silhouette_and_not_the_report():
    ours, theirs = (silhouette_score(X[:, None], DF[name]) for name in ("halves", "outliers"))
    assert theirs > ours
    report = DF.metrics.report(None, ["outliers", "halves"], features="x")
    model, sentence = verdict(report)
    assert model == "halves"
    assert sentence.startswith(f"halves has 2 clusters, and its silhouette is {ours:.3f}.")
    fault = found(report, level="fault")["sentence"].item()
    assert fault.startswith("outliers puts 99.3% of the rows in cluster 0, and splits off only 2 ")


def test_calling_most_rows_noise_is_a_fault():
    report = DF.metrics.report(None, ["cores", "halves"], features="x", noise=-1)
    assert verdict(report)[0] == "halves"
    share = (DF["cores"] == -1).mean()
    assert f"cores calls {share:.1%} of the rows noise" in report.findings[0]


def test_where_every_clustering_has_a_fault_the_verdict_says_so():
    assert "Mend its fault" in verdict(DF.metrics.report(None, "outliers", features="x"))[1]


@pytest.mark.parametrize(("truth", "n_faults"), [("side", 1), ("outliers", 0)])
def test_one_large_cluster_is_right_where_one_class_is_as_large(truth, n_faults):
    models = ["outliers", "halves", "stripes"]
    report = DF.metrics.report(truth, models, task="clusters", features="x")
    assert len(found(report, kind="clusters", level="fault")) == n_faults
    assert verdict(report)[0] == ("halves" if n_faults else "outliers")


def test_only_a_cluster_that_is_nearer_to_another_gets_a_note():
    report = DF.metrics.report(None, ["stripes", "halves"], features="x")
    assert found(report, kind="clusters")["level", "model"].rows() == [("note", "stripes")]


def test_a_winner_that_leaves_out_many_rows_is_said_to_be_flattered():
    df = DF.with_columns(dense=np.where(np.abs(np.abs(X) - 2) < 1, X > 0, -1))
    model, sentence = verdict(df.metrics.report(None, ["halves", "dense"], features="x", noise=-1))
    assert model == "dense"
    assert f"it calls {(df['dense'] == -1).mean():.1%} of the rows noise" in sentence
    assert "take halves" in sentence
