"""Small calls, the import, the price of kernels, and a first silhouette."""

import os
import subprocess
import sys
import tempfile

import polars as pl

import frame_metrics  # noqa: F401
from benchmarks import data
from benchmarks.harness import best_time, duration, print_table, times

_error = (pl.col("y") - pl.col("p")).abs
SMALL = {
    "mae, 1,000 rows": (
        lambda df: df.metrics.mae("y", "p"),
        lambda df: df.select(_error().mean()).item(),
    ),
    "mae, 1,000 rows, 10 groups": (
        lambda df: df.metrics.mae("y", "p", by="g"),
        lambda df: df.group_by("g").agg(_error().mean()).sort("g"),
    ),
    "r2, 1,000 rows": (
        lambda df: df.metrics.r2("y", "p"),
        lambda df: df.select(1 - _error().pow(2).mean() / pl.col("y").var(0)).item(),
    ),
    "roc_auc, 1,000 rows": (
        lambda df: df.metrics.roc_auc("t", "s"),
        lambda df: df.select(
            (pl.col("s").rank().filter(t=1).mean() - (pl.col("t").sum() + 1) / 2)
            / (1 - pl.col("t")).sum()
        ).item(),
    ),
}
IMPORT = """
import time
start = time.perf_counter()
import numpy, polars
middle = time.perf_counter()
import frame_metrics
imported = time.perf_counter()
polars.DataFrame().metrics.mae
print(middle - start, imported - middle, time.perf_counter() - imported)
"""
FIRST_CALL = """
import time, frame_metrics
from benchmarks.data import predictions
df = predictions(10, rows=1_000)
df.metrics.{0}
frame_metrics.config(kernels="always")
start = time.perf_counter()
df.metrics.{0}
print(time.perf_counter() - start)
"""
SILHOUETTE = """
import time
from benchmarks.data import blobs
frame, features, points, cluster = blobs(16, 5_000)
start = time.perf_counter()
{}
print(time.perf_counter() - start)
"""
OUR_SILHOUETTE = "import frame_metrics; frame.metrics.silhouette(features, 'cluster')"
THEIR_SILHOUETTE = "from sklearn.metrics import silhouette_score; silhouette_score(points, cluster)"


def _run(program, **environment):
    command = [sys.executable, "-c", program]
    printed = subprocess.check_output(command, env=os.environ | environment, text=True)
    return [float(word) for word in printed.split()]


def _small_rows():
    df = data.predictions(10, "plain", 1_000)
    for name, calls in SMALL.items():
        ours, plain = (best_time(lambda call=call: call(df))[0] for call in calls)
        yield name, duration(ours), duration(plain), times(ours / plain)
    hosts, *steps = map(min, zip(*(_run(IMPORT) for _ in range(5)), strict=True))
    for name, ours in zip(("import", "loading `mae` at first use"), steps, strict=True):
        beside = f"{name}, beside importing NumPy and polars"
        yield beside, duration(ours), duration(hosts), times(ours / hosts)


def _first_call_rows():
    for call in ('mae("y", "p", by="g")', 'roc_auc("t", "s", by="g")'):
        with tempfile.TemporaryDirectory() as cache:
            runs = [_run(FIRST_CALL.format(call), NUMBA_CACHE_DIR=cache)[0] for _ in range(2)]
        yield f"`{call}`", *map(duration, runs)


def _silhouette_rows():
    with tempfile.TemporaryDirectory() as cache:
        turns = [
            [
                _run(SILHOUETTE.format(call), NUMBA_CACHE_DIR=cache)[0]
                for call in (OUR_SILHOUETTE, THEIR_SILHOUETTE)
            ]
            for _ in range(3)
        ]
    ours, theirs = map(min, zip(*turns, strict=True))
    yield "silhouette, 5,000 rows", duration(ours), duration(theirs), times(theirs / ours)


def report():
    print_table(["job", "frame_metrics", "plain polars", "ratio"], _small_rows())
    print_table(["loading the kernels of", "empty cache", "filled"], _first_call_rows())
    print_table(["in a new process", "frame_metrics", "scikit-learn", "ratio"], _silhouette_rows())
