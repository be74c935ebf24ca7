"""The work spreads over tasks, scans are shared, and only summaries come back."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn import metrics as reference

import frame_metrics as fm
from frame_metrics._engines.remote import running_sums
from frame_metrics._engines.remote.duckdb_backend import DuckDBBackend
from frame_metrics._engines.remote.engine import RemoteEngine
from scripts import write_engine_table
from tests.engines.remote.agreement import predictions

SIZE = 60_000


def skewed():
    """Half the scores tie, some are infinite, and the rest crowd far from zero, in file order."""
    random = np.random.default_rng(0)
    scores = 1e9 + np.sort(random.lognormal(0, 3, SIZE))
    scores[::2], scores[1::1000], scores[3::1000] = 0, np.inf, -np.inf
    return pl.DataFrame({"y": random.integers(0, 2, SIZE), "s": scores})


def final_plan(frame):
    frame.collect()
    return frame._jdf.queryExecution().executedPlan().toString().split("== Initial Plan ==")[0]


@pytest.mark.spark
@pytest.mark.xdist_group("spark")
@pytest.mark.each_spark
def test_one_huge_group_spreads_in_one_scan(spark, queries, tmp_path):
    frame = skewed()
    frame.write_parquet(tmp_path / "scores.parquet")
    on = fm.on(spark.read.parquet(str(tmp_path)))
    found = on.evaluate("y", "s", ["roc_auc", "average_precision", "ks", "median_ae"])
    ranks = frame["s"].rank()
    fpr, tpr, _ = reference.roc_curve(frame["y"], ranks)
    assert found.row(0)[2:] == pytest.approx(
        (
            reference.roc_auc_score(frame["y"], ranks),
            reference.average_precision_score(frame["y"], ranks),
            np.abs(tpr - fpr).max(),
            np.median((frame["y"] - frame["s"]).abs()),
        ),
        rel=1e-12,
    )
    # The sums; then a sample and a query for the ranking, and again for the quantile.
    assert len(queries) == 5
    assert max(size for _, size in queries) < SIZE / 100
    for query, _ in queries[2::2]:
        plan = final_plan(query)
        over_scores = re.findall(r"windowspecdefinition\(([^)]*?)score#\d+ (?:ASC|DESC)", plan)
        assert over_scores
        assert all(partition.startswith("bucket#") for partition in over_scores)
        assert plan.count("FileScan") == 1
        assert "Python" not in plan


@pytest.mark.spark
@pytest.mark.xdist_group("spark")
@pytest.mark.each_spark
def test_thresholds_of_a_huge_group_take_one_scan(spark, queries, tmp_path):
    skewed().write_parquet(tmp_path / "scores.parquet")
    fm.on(spark.read.parquet(str(tmp_path))).threshold_table("y", "s", 5)
    # The sums, the sample, and the query that holds its own control sums.
    assert len(queries) == 3
    assert final_plan(queries[-1][0]).count("FileScan") == 1


def test_buckets_are_even_despite_ties_and_skew(in_duckdb, monkeypatch):
    steps, reduced = [], RemoteEngine.reduced

    def recorded(rows, by, *args, **kwargs):
        query = reduced(rows, by, *args, **kwargs)
        steps.extend([query] * (running_sums.BUCKET in by))
        return query

    monkeypatch.setattr(RemoteEngine, "reduced", recorded)
    monkeypatch.setattr(DuckDBBackend, "spreads_windows", False)
    monkeypatch.setattr(running_sums, "BUCKET_ROWS", 1000)
    fm.on(in_duckdb(skewed())).roc_auc("y", "s")
    sizes = steps[0].to_native().pl()[running_sums.BUCKET].value_counts()["count"]
    assert sizes.max() < 3000


@pytest.mark.parametrize(
    ("truth", "pred", "metrics", "scans"),
    [
        ("y", ["p", "q"], ["me", "mae", "rmse", "wape", "smape", "r2"], 1),
        ("label", "guess", ["accuracy", "f1", "mcc", "mae"], 1),
        ("label", "r", ["log_loss", "brier", "ece"], 1),
        ("label", "r", ["roc_auc", "average_precision", "ks", "gini", "log_loss"], 2),
        ("kind", fm.class_scores({"x": "px", "y'": "py", "z": "pz"}), ["roc_auc", "brier"], 2),
    ],
)
def test_one_scan_a_summary(in_duckdb, queries, truth, pred, metrics, scans):
    fm.on(in_duckdb(predictions())).evaluate(truth, pred, metrics, by="k")
    assert len(queries) == scans


CLUSTER = """
import sys
import frame_metrics as fm
from tests.engines.remote.sessions import spark_session

with spark_session("local-cluster[2,1,512]", sys.argv[1]) as spark:
    frame = spark.read.parquet(sys.argv[1] + "/scores.parquet").repartition(4)
    print(fm.on(frame).roc_auc("y", "s"))
"""


@pytest.mark.spark
@pytest.mark.xdist_group("spark")
@pytest.mark.usefixtures("spark")
def test_on_separate_executor_processes(tmp_path, monkeypatch):
    """In a process of its own, since a process has one Spark."""
    import pyspark

    frame = skewed()
    frame.write_parquet(tmp_path / "scores.parquet")
    # A worker writes under its home, so it gets one that is not the installed package.
    home = tmp_path / "home"
    home.mkdir()
    for part in ("bin", "jars", "python"):
        (home / part).symlink_to(Path(pyspark.__file__).parent / part)
    monkeypatch.setenv("SPARK_HOME", str(home))
    monkeypatch.setenv("SPARK_SCALA_VERSION", "2.13")
    command = [sys.executable, "-c", CLUSTER, str(tmp_path)]
    root = Path(__file__).parents[3]
    done = subprocess.run(command, cwd=root, stdout=subprocess.PIPE, timeout=300, check=True)
    expected = reference.roc_auc_score(frame["y"], frame["s"].rank())
    assert float(done.stdout.split()[-1]) == pytest.approx(expected, rel=1e-12)


def test_the_manual_has_the_current_table():
    assert write_engine_table.PAGE.read_text(encoding="utf-8") == write_engine_table.current()
