"""Rows that every metric with an interval can score, and the call for each such metric."""

import numpy as np
import polars as pl

import frame_metrics as fm
from tests.catalog.cases import FAMILIES, PLAIN

CLASSES = fm.class_scores({"x": "px", "y": "py", "z": "pz"})
REFUSED = {"max_error", "mase", "rmsse", "scaled_pinball"}
OPTIONS = {"d2_tweedie": {"power": 1.5}, "d2_pinball": {"quantile": 0.3}}


def _call_of(case):
    has_classes = isinstance(case.second, dict) and case.maker == "class_scores"
    columns = ("kind", CLASSES) if has_classes else FAMILIES[case.family].resampled_columns
    return *columns, fm.metric(case.name, name="score", **case.options | OPTIONS.get(case.name, {}))


# Truth, prediction and metric: the whole catalog, and the other forms of its summaries.
CALLS = {
    **{
        case.name: _call_of(case)
        for case in PLAIN
        if FAMILIES[case.family].resampled_columns and case.name not in REFUSED
    },
    "r2 at an offset": (pl.col("y") + 1e6, pl.col("p") + 1e6, fm.metric("r2", name="score")),
    "f1 at a threshold": ("label", "s", fm.metric("f1", name="score", threshold=0.5)),
    "recall at a target": ("label", "s", fm.metric("recall", name="score", at={"fpr": 0.3})),
    "fpr at a target": ("label", "s", fm.metric("fpr", name="score", at={"recall": 0.7})),
    "partial auc": ("label", "s", fm.metric("roc_auc", name="score", max_fpr=0.3)),
    "quantile ece": ("label", "s", fm.metric("ece", name="score", strategy="quantile", bins=4)),
    "f1 of the top class": ("kind", CLASSES, fm.metric("f1", name="score", average="macro")),
    "macro f1": ("kind", "seen", fm.metric("f1", name="score", average="macro")),
    "quadratic kappa": (
        "kind",
        "seen",
        fm.metric("kappa", name="score", penalty="quadratic", labels=["x", "y", "z"]),
    ),
    "auc of pairs": ("kind", CLASSES, fm.metric("roc_auc", name="score", multi_class="ovo")),
    "micro auc": ("kind", CLASSES, fm.metric("roc_auc", name="score", average="micro")),
    "custom": ("y", "p", fm.custom_metric("score", lambda y, p, w: (w * (y - p).abs()).mean())),
}


def predictions(size=300, seed=0):
    """Two groups, with gaps, tied scores and zero weights."""
    rng = np.random.default_rng(seed)
    y, label, kind = rng.gamma(3, size=size) + 0.1, rng.random(size) < 0.4, rng.integers(0, 3, size)
    odds = rng.gamma(1 + 2 * np.eye(3)[kind])
    names = np.array(["x", "y", "z"])
    frame = pl.DataFrame(
        {
            "g": rng.choice(["a", "b"], size),
            "day": rng.integers(0, 30, size),
            "w": rng.choice([0, 1, 2, 3], size),
            "y": y,
            "p": y * rng.uniform(0.5, 1.5, size),
            "q": y * rng.uniform(0.4, 1.6, size),
            "label": label.astype(int),
            "guess": (label ^ (rng.random(size) < 0.3)).astype(int),
            "s": rng.beta(2 + label, 3).round(1),
            "r": rng.beta(2 + label, 3),
            "kind": names[kind],
            "seen": names[odds.argmax(axis=1)],
        }
    ).hstack(pl.DataFrame(odds / odds.sum(axis=1, keepdims=True), ["px", "py", "pz"]))
    gappy = ("p", "q", "guess", "s", "r", "seen")
    frame = frame.with_columns(frame[name].scatter(rng.choice(size, 5), None) for name in gappy)
    return frame.with_columns(low=pl.col("p") * 0.8, high=pl.col("p") * 1.3)
