"""How time grows with ten times the rows."""

from functools import partial

import frame_metrics as fm
from benchmarks import data
from benchmarks.harness import best_time, duration, print_table, times

SIX = ["mae", "mse", "rmse", "mape", "smape", "r2"]
GRID = [step / 100 for step in range(101)]

_predictions = partial(data.predictions, 1_000, "plain")
_blobs = partial(data.blobs, 16)


def _silhouette(distance):
    return lambda d: d[0].metrics.silhouette(d[1], "cluster", distance=distance)


JOBS = [
    (
        "six errors",
        "n",
        5_000_000,
        _predictions,
        lambda df: df.metrics.evaluate("y", "p", SIX, by="g"),
    ),
    (
        "101 thresholds",
        "n",
        5_000_000,
        _predictions,
        lambda df: df.metrics.threshold_table("t", "s", GRID, [], by="g"),
    ),
    (
        "roc_auc",
        "n log n",
        5_000_000,
        _predictions,
        lambda df: df.metrics.roc_auc("t", "s", by="g"),
    ),
    ("cosine silhouette", "n", 500_000, _blobs, _silhouette("cosine")),
    ("squared-Euclidean silhouette", "n", 500_000, _blobs, _silhouette("sqeuclidean")),
    ("Euclidean silhouette", "n²", 10_000, _blobs, _silhouette("euclidean")),
]


def _rows():
    seconds = {}
    for scale in (1, 10):
        for name, _, rows, source, work in JOBS:
            seconds[name, scale] = best_time(partial(work, source(scale * rows)), 0.5)[0]
    for name, order, rows, *_ in JOBS:
        few, many = seconds[name, 1], seconds[name, 10]
        yield name, order, f"{rows:,}", duration(few), duration(many), times(many / few)


def report():
    with fm.config(kernels="always"):
        print_table(["job", "order", "rows", "time", "at ten times the rows", "growth"], _rows())
