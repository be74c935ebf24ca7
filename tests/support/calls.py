"""One call of each table, on rows that suit them all."""

import numpy as np
import polars as pl
from sklearn.linear_model import LinearRegression

import frame_metrics as fm

_random = np.random.default_rng(0)
ROWS = {
    "row": list(range(48)),
    "t": [row // 2 + row % 2 * 24 for row in range(48)],
    "y": _random.integers(0, 2, 48).tolist(),
    "p": _random.integers(0, 2, 48).tolist(),
    "s": (_random.integers(0, 9, 48) / 8).tolist(),
    "x": (_random.integers(0, 20, 48) + np.tile([80, 80, 0, 0, 0, 0], 8)).tolist(),
    "w": _random.integers(1, 4, 48).tolist(),
    "c": [row // 3 * 3 - 1 for row in range(48)],
    "f": [0, 0, 1, 1, 2, 2] * 8,
    "jump": [2] * 24 + [90] * 24,
    "g": ["b", "a"] * 24,
}

# These take `by`, and give a table that starts with the keys.
KEYED = {
    "mae": lambda m, by="g": m.mae("x", ["s", "p"], by=by, weight="w", total=True),
    "r2": lambda m, by="g": m.r2("x", "s", by=by),
    "mase": lambda m, by="g": m.mase("x", "s", by=by, order_by="t"),
    "rmsse": lambda m, by="g": m.rmsse("x", "s", by=by, order_by="row", series=[], cutoff="c"),
    "quantile_calibration": lambda m, by="g": m.quantile_calibration(
        "s", fm.quantiles({0.3: "p"}), by=by
    ),
    "evaluate": lambda m, by="g": m.evaluate("y", "s", ["roc_auc", "brier"], by=by, long=True),
    "regression_report": lambda m, by="g": m.regression_report("x", "s", by=by),
    "threshold_table": lambda m, by="g": m.threshold_table("y", "s", [0.5, 0.25], by=by),
    "confusion_matrix": lambda m, by="g": m.confusion_matrix("y", "p", by=by, weight="w"),
    "classification_report": lambda m, by="g": m.classification_report("y", "p", by=by),
    "class_distribution": lambda m, by="g": m.class_distribution("y", by=by),
    "roc_curve": lambda m, by="g": m.roc_curve("y", "s", by=by),
    "pr_curve": lambda m, by="g": m.pr_curve("y", "s", by=by, weight="w"),
    "det_curve": lambda m, by="g": m.det_curve("y", "s", by=by),
    "gain_curve": lambda m, by="g": m.gain_curve("y", "s", thresholds=3, by=by),
    "calibration_curve": lambda m, by="g": m.calibration_curve("y", "s", bins=4, by=by),
    "gains_table": lambda m, by="g": m.gains_table("y", "s", bins=4, by=by),
    "at": lambda m, by="g": m.recall("y", "s", at={"fpr": 0.3}, by=by),
    "best_threshold": lambda m, by="g": m.best_threshold("y", "s", maximize="f1", by=by),
    "cluster_scores": lambda m, by="g": m.cluster_scores(["x", "s"], "p", truth="y", by=by),
    "ci": lambda m, by="g": m.mae("x", "s", by=by, ci=fm.Bootstrap(resamples=20, cluster="row")),
    "compare": lambda m, by="g": m.compare("y", ["s", "p"], metric="roc_auc", by=by),
    "cv_summary": lambda m, by="g": m.cv_summary("x", "s", ["mae"], fold="f", by=by),
    "disparity": lambda m, by="g": m.disparity("x", "s", "f", ["mae"], by=by),
    "changes": lambda m, by="g": m.changes("s", "jump", ["mae"], "row", every="4i", by=by),
    "check": lambda m, by="g": m.check("x", "s", baseline="p", margin={"mae": 1}, by=by),
    "worst_slices": lambda m, by="g": m.worst_slices("x", "s", ["f"], "mae", min_rows=3, by=by),
    "diagnose": lambda m, by="g": m.diagnose("x", "s", ["f"], min_rows=3, by=by),
}
# These give the caller's rows back.
ROW_WISE = {
    "silhouette_samples": lambda m: m.silhouette_samples(["x", "s"], "p", by="g"),
    "split": lambda m: m.split(stratify="y"),
    "folds": lambda m: m.folds(3, stratify="g", repeats=2),
    "cross_validate": lambda m: m.cross_validate({"fit": LinearRegression()}, ["s"], "x", fold="f"),
}
# Not only scores: some need a history or a second frame, and clusters keep their dtype.
DESCRIPTIVE = {
    "drift": lambda m, by="g": m.drift(["x", "s"], pl.DataFrame(ROWS).head(20), bins=4, by=by),
    "monitor": lambda m, by="g": m.monitor(
        "x", "jump", ["mae"], fm.window("c", "3i"), since=33, by=by
    ),
    "explain_change": lambda m, by="g": m.explain_change(
        "x", "s", "mae", pl.DataFrame(ROWS).head(20), "f", by=by, ci=None
    ),
    "cluster_summary": lambda m, by="g": m.cluster_summary(["x", "s"], "p", truth="y", by=by),
}
CALLS = KEYED | DESCRIPTIVE | ROW_WISE
ON_EVERY_HOST = [name for name in CALLS if name != "cross_validate"]


def parts(result):
    return result if isinstance(result, tuple) else (result,)
