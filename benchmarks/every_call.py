"""Every metric and table, small and large, on polars and pandas. It shows where to look next."""

import warnings
from functools import partial

import numpy as np
import polars as pl

import frame_metrics as fm
from benchmarks import data
from benchmarks.harness import best_time, duration, print_table

SIZES = (1_000, 1_000_000)
BY = {"by": "g"}
FEATURES = ["x0", "x1"]
QUANTILES = fm.quantiles({0.1: "low", 0.5: "p", 0.9: "high"})
CLASSES = fm.class_scores({f"class {letter}": f"score {letter}" for letter in "abcdefghij"})

# A call's arguments and options.
BY_FAMILY = {
    "regression": (("y", "p"), BY),
    "forecasts": (("y", QUANTILES), BY),
    "labels": (("t", "s"), {**BY, "threshold": 0.5}),
    "scores": (("t", "s"), BY),
    "marks": (("s",), BY),
    "search": (("t", "s"), {"per": "query", "k": 10}),
    "clusters": (("actual", "predicted"), BY),
    "geometry": ((FEATURES, "predicted"), BY),
}
CURVES = "calibration_curve det_curve gain_curve gains_table pr_curve roc_curve threshold_table"
CALLS = {
    **{name: BY_FAMILY[family] for name, family in fm.list_metrics()["name", "family"].rows()},
    **dict.fromkeys(("mase", "rmsse"), (("y", "p"), {**BY, "order_by": "row", "series": "g"})),
    "scaled_pinball": (("y", QUANTILES), {**BY, "order_by": "row", "series": "g"}),
    **dict.fromkeys(
        ("coverage", "interval_width", "winkler"),
        (("y", fm.interval("low", "high", level=0.8)), BY),
    ),
    "fbeta": (("t", "s"), {**BY, "threshold": 0.5, "beta": 2}),
    "top_k_accuracy": (("actual", CLASSES), BY),
    # These compare all pairs of a group's rows.
    **dict.fromkeys(
        ("silhouette", "dunn", "silhouette_samples", "cluster_scores", "cluster_summary"),
        ((FEATURES, "t"), {"by": "query"}),
    ),
    **dict.fromkeys(CURVES.split(), BY_FAMILY["scores"]),
    **dict.fromkeys(("classification_report", "confusion_matrix"), BY_FAMILY["clusters"]),
    "best_threshold": (("t", "s"), {**BY, "maximize": "f1"}),
    "changes": (("y", "p", "mae", "day"), {}),
    "check": (("y", "p"), {**BY, "baseline": "high", "margin": {"mae": 0.01}}),
    "class_distribution": (("actual",), BY),
    "compare": (("t", ["s", "rival"], "roc_auc"), BY),
    "cv_summary": (("y", "p", ["mae"]), {"fold": "actual"}),
    "diagnose": (("y", "p", ["g", "actual", "x0"]), {}),
    "disparity": (("t", "s", "g", ["recall"]), {"threshold": 0.5}),
    "folds": ((5,), {"stratify": "actual"}),
    "leaderboard": (("y", ["p", "high"], "mae"), {}),
    "monitor": (("y", "p", "mae", fm.window("day", "1w")), {"since": "2026-07-06"}),
    "quantile_calibration": BY_FAMILY["forecasts"],
    "regression_report": BY_FAMILY["regression"],
    "split": ((0.2,), {}),
    "worst_slices": (("y", "p", ["g", "actual", "x0"], "mae"), {}),
}


def _frame(rows):
    rng = np.random.default_rng(0)
    return data.regions(rows).with_columns(
        *(pl.Series(name, rng.normal(size=rows)) for name in FEATURES),
        *(pl.Series(f"score {letter}", rng.random(rows)) for letter in "abcdefghij"),
        low=pl.col("p") * 0.8,
        high=pl.col("p") * 1.3,
        rival=pl.col("s") + rng.random(rows),
        query=rng.integers(0, rows // 50, rows),
        day=np.datetime64("2026-01-05") + rng.integers(0, 364, rows),
        row=np.arange(rows),
    )


def _rows():
    frames = [held for frame in map(_frame, SIZES) for held in (frame, frame.to_pandas())]
    for name, (arguments, options) in CALLS.items():
        calls = (partial(getattr(frame.metrics, name), *arguments, **options) for frame in frames)
        yield name, *(duration(best_time(call, 0)[0]) for call in calls)


def report():
    warnings.simplefilter("ignore", fm.MetricsWarning)
    header = [f"{host}, {rows:,} rows" for rows in SIZES for host in ("polars", "pandas")]
    with fm.config(kernels="never", progress=False):
        print_table(["call", *header], _rows())
