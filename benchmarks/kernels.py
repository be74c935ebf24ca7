"""What each job's kernels gain: a call with all kernels, and with all but those."""

from functools import partial
from unittest.mock import patch

import numpy as np
import polars as pl

import frame_metrics as fm
from benchmarks import data, peers
from benchmarks.harness import alone, best_time, duration, print_table, times
from frame_metrics._kernels.choice import KernelJob

# A kernel that gains less is not worth a second implementation.
FLOOR = 1.5
RESAMPLES = fm.Bootstrap(resamples=1_000)


def _clusters(rows, count):
    rng = np.random.default_rng(0)
    cluster = rng.integers(0, count, rows)
    points = rng.normal(0, 1, (count, 16))[cluster] + rng.normal(0, 1, (rows, 16))
    return pl.DataFrame(points).with_columns(cluster=cluster)


def _of_points(metric, **options):
    return lambda df: getattr(df.metrics, metric)(df.columns[:-1], "cluster", **options)


PLAIN, WEIGHTED = data.predictions, partial(data.predictions, 1_000, "weights")
SMALL = partial(data.predictions, 1, "plain", 100_000)

# By the name of a job: what is timed, its data and its call.
JOBS = {
    "summing": ("six errors", PLAIN, lambda df: df.metrics.evaluate("y", "p", peers.SIX, by="g")),
    "ranking steps": (
        "counts at every threshold",
        PLAIN,
        lambda df: df.metrics.threshold_table("t", "s", None, metrics=[], by="g"),
    ),
    "weighted ranking steps": (
        "the same, weighted",
        WEIGHTED,
        lambda df: df.metrics.threshold_table("t", "s", None, metrics=[], by="g", weight="w"),
    ),
    "weighted ranking totals": (
        "weighted `roc_auc`",
        WEIGHTED,
        lambda df: df.metrics.roc_auc("t", "s", by="g", weight="w"),
    ),
    "resampled sums": (
        "1,000 resamples of `rmse`, 100,000 rows",
        SMALL,
        lambda df: df.metrics.rmse("y", "p", ci=RESAMPLES),
    ),
    "resampled ranking": (
        "the same of `roc_auc`",
        SMALL,
        lambda df: df.metrics.roc_auc("t", "s", ci=RESAMPLES),
    ),
    "pairs": ("`silhouette`, 10,000 rows", partial(_clusters, 10_000, 8), _of_points("silhouette")),
    "extreme pairs": ("`dunn`, 10,000 rows", partial(_clusters, 10_000, 8), _of_points("dunn")),
    "moments": (
        "`calinski_harabasz`, 1M rows",
        partial(_clusters, 1_000_000, 8),
        _of_points("calinski_harabasz"),
    ),
    "mean squares": (
        "squared-Euclidean `silhouette`, 1M rows",
        partial(_clusters, 1_000_000, 8),
        _of_points("silhouette", distance="sqeuclidean"),
    ),
    "worst ratios": (
        "`davies_bouldin`, 5,000 clusters",
        partial(_clusters, 50_000, 5_000),
        _of_points("davies_bouldin"),
    ),
}


def _times(name):
    _, make, call = JOBS[name]
    frame, repays = make(), KernelJob.repays
    with fm.config(kernels="always"):
        call(frame)
        compiled = best_time(partial(call, frame), 0.5)[0]
        with patch.object(KernelJob, "repays", lambda job, s: job.name != name and repays(job, s)):
            return compiled, best_time(partial(call, frame), 0.5)[0]


def report():
    rows = []
    for name, (call, *_) in JOBS.items():
        compiled, plain = alone(_times, name)
        gain = f"**{times(plain / compiled)}**" + " (floor missed)" * (plain < FLOOR * compiled)
        rows.append((name, call, duration(compiled), duration(plain), gain))
    print_table(["kernels", "call", "with them", "without", "gain"], rows)
