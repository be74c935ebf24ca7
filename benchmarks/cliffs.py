"""Jobs that are large in something other than their rows, each as a new process's first call."""

import time
from datetime import datetime
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import polars as pl
from sklearn import metrics as sk

import frame_metrics as fm
from benchmarks.harness import alone, duration, megabytes, print_table, resident
from benchmarks.peers import SIX


def _models(count, rows):
    rng = np.random.default_rng(0)
    truth = rng.lognormal(4, 0.5, rows)
    models = {f"p{i}": truth + rng.normal(0, 9, rows) for i in range(count)}
    return pl.DataFrame({"g": rng.integers(0, 100, rows), "y": truth, **models})


def _six_errors(frame):
    return fm.on(frame).evaluate("y", frame.columns[2:], SIX, by="g")


def _class_scores(count, rows):
    rng = np.random.default_rng(0)
    shares = rng.dirichlet(np.ones(count), rows)
    return pl.DataFrame(shares).with_columns(y=rng.permutation(rows) % count)


def _scores_of(frame):
    return fm.class_scores(dict(enumerate(frame.columns[:-1])))


def _labels(count, rows):
    rng = np.random.default_rng(0)
    truth = rng.integers(0, count, rows)
    guesses = {
        name: np.where(rng.random(rows) < 0.7, truth, rng.integers(0, count, rows)) for name in "ab"
    }
    return pl.DataFrame({"y": truth, **guesses})


def _minutes(rows):
    minute = pl.duration(minutes=pl.int_range(rows))
    return _models(1, rows).with_columns(time=pl.lit(datetime(2020, 1, 1)) + minute)


def _clusters(count, rows):
    rng = np.random.default_rng(0)
    cluster = rng.integers(0, count, rows)
    points = rng.normal(0, 5, (count, 8))[cluster] + rng.normal(0, 1, (rows, 8))
    return pl.DataFrame(points).with_columns(cluster=cluster)


def _as_arrays(df):
    return df["y"].to_numpy(), df.drop("y").to_numpy()


# Each job's data, the call, and the same in scikit-learn where it is one call there.
JOBS = {
    "six errors, 17 models, 1M rows": (partial(_models, 17, 1_000_000), _six_errors, None),
    "six errors, 40 models, 499,999 rows": (partial(_models, 40, 499_999), _six_errors, None),
    "six errors, 256 models, 500,000 rows": (partial(_models, 256, 500_000), _six_errors, None),
    "six errors, 100 models on DuckDB, 10,000 rows": (
        lambda: duckdb.from_arrow(_models(100, 10_000).to_arrow()),
        _six_errors,
        None,
    ),
    "lazy `log_loss`, 300 classes, 5,000 rows": (
        partial(_class_scores, 300, 5_000),
        lambda df: df.lazy().metrics.log_loss("y", _scores_of(df)).collect(),
        lambda df: sk.log_loss(*_as_arrays(df)),
    ),
    "`roc_auc`, 1,000 classes, 10,000 rows": (
        partial(_class_scores, 1_000, 10_000),
        lambda df: df.metrics.roc_auc("y", _scores_of(df)),
        lambda df: sk.roc_auc_score(*_as_arrays(df), multi_class="ovr"),
    ),
    "`compare` of accuracy, 1,000 classes, 50,000 rows": (
        partial(_labels, 1_000, 50_000),
        lambda df: df.metrics.compare("y", ["a", "b"], "accuracy"),
        None,
    ),
    "rolling `r2`, 100,000 windows of 1,000": (
        partial(_minutes, 100_000),
        lambda df: df.rolling("time", period="1000m").agg(fm.r2("y", "p0")),
        None,
    ),
    "`davies_bouldin`, 20,000 clusters, 100,000 rows": (
        partial(_clusters, 20_000, 100_000),
        lambda df: df.metrics.davies_bouldin(df.columns[:-1], "cluster"),
        None,
    ),
    "cosine silhouette, 20,000 clusters, 100,000 rows": (
        partial(_clusters, 20_000, 100_000),
        lambda df: df.metrics.silhouette(df.columns[:-1], "cluster", distance="cosine"),
        None,
    ),
}


def _measure(name, is_ours):
    source, ours, theirs = JOBS[name]
    frame = source()
    # This starts the peak again from what is resident now.
    Path("/proc/self/clear_refs").write_text("5")
    before, start = resident("VmRSS"), time.perf_counter()
    (ours if is_ours else theirs)(frame)
    return time.perf_counter() - start, resident("VmHWM") - before


def _rows():
    for name, (*_, theirs) in JOBS.items():
        seconds, memory = alone(_measure, name, True)
        beside = duration(alone(_measure, name, False)[0]) if theirs else ""
        yield name, duration(seconds), megabytes(memory), beside


def report():
    print_table(["job", "time", "memory beyond the data", "scikit-learn"], _rows())
