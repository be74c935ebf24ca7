"""Small calls, the import, and the first large call."""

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
import pandas, polars
middle = time.perf_counter()
import frame_metrics
imported = time.perf_counter()
polars.DataFrame().metrics
print(middle - start, imported - middle, time.perf_counter() - imported)
"""
FIRST_CALL = """
import time, frame_metrics
from benchmarks.data import predictions
df = predictions()
start = time.perf_counter()
df.metrics.{}
print(time.perf_counter() - start)
"""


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
    for name, ours in zip(("import", "loading at first use"), steps, strict=True):
        beside = f"{name}, beside importing pandas and polars"
        yield beside, duration(ours), duration(hosts), times(ours / hosts)


def _first_call_rows():
    for call in ('mae("y", "p", by="g")', 'roc_auc("t", "s", by="g")'):
        with tempfile.TemporaryDirectory() as cache:
            runs = [_run(FIRST_CALL.format(call), NUMBA_CACHE_DIR=cache)[0] for _ in range(2)]
        yield f"`{call}`", *map(duration, runs)


def report():
    print_table(["job", "frame_metrics", "plain polars", "ratio"], _small_rows())
    print_table(["first call on 5M rows", "cold kernel cache", "warm"], _first_call_rows())
