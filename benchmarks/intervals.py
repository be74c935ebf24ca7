"""What `ci=0.95` costs, without kernels: beside the plain call, and where it must resample."""

from functools import partial

import polars as pl

import frame_metrics as fm
from benchmarks import data
from benchmarks.harness import best_time, duration, print_table, times

LIMIT, GOAL = 3, 1.5
MOST_SECONDS = 1

# The metric, its columns and its options.
ONE_PASS = [
    *((name, ("y", "p"), {}) for name in ("mae", "rmse", "r2")),
    ("f1", ("t", "s"), {"threshold": 0.5}),
    ("f1", ("actual", "predicted"), {"average": "macro"}),
    *((name, ("t", "s"), {}) for name in ("log_loss", "roc_auc")),
]
SLOWER = [
    ("ece", ("t", "s"), {"strategy": "quantile"}),
    ("calibration_slope", ("t", "s"), {}),
    ("roc_auc", ("t", "s"), {"max_fpr": 0.1}),
    ("recall", ("t", "s"), {"at": {"fpr": 0.05}}),
    ("average_precision", ("t", "s"), {}),
    ("median_ae", ("y", "p"), {}),
]


def _seconds(frame, name, columns, options, **more):
    def call():
        result = getattr(frame.metrics, name)(*columns, **options, **more)
        return result.collect() if isinstance(result, pl.LazyFrame) else result

    return best_time(call, 0.5)[0]


def _label(name, columns, options):
    return name + "".join(f", {option}={value}" for option, value in options.items())


def _one_pass_rows():
    frame = data.regions()
    jobs = [(frame, "", job) for job in ONE_PASS] + [(frame.lazy(), ", LazyFrame", ONE_PASS[0])]
    for host, suffix, job in jobs:
        plain, with_ci = (_seconds(host, *job, by="g", ci=ci) for ci in (None, 0.95))
        ratio = with_ci / plain
        verdict = "limit missed" if ratio > LIMIT else "limit met" if ratio > GOAL else "goal met"
        yield _label(*job) + suffix, duration(with_ci), f"**{times(ratio)}**", verdict


def _slower_rows():
    frame = data.predictions(1, "weights", 100_000)
    for job in SLOWER:
        found = (_seconds(frame, *job, weight=weight, ci=0.95) for weight in (None, "w"))
        yield _label(*job), *(duration(s) + " (over)" * (s > MOST_SECONDS) for s in found)


def _disparity_rows():
    for groups in (100, 1_000, 10_000):
        frame = data.predictions(groups, "plain", 100 * groups)
        gaps = partial(frame.metrics.disparity, "t", "s", "g", ["recall"], threshold=0.5, ci=0.95)
        yield f"{groups:,}", duration(best_time(gaps, 0.5)[0])


def report():
    with fm.config(kernels="never"):
        print_table(["job", "with ci", "over the plain call", "verdict"], _one_pass_rows())
        print_table(["job, 100,000 rows", "with ci", "weighted"], _slower_rows())
        print_table(["groups of 100 rows", "disparity with ci"], _disparity_rows())
