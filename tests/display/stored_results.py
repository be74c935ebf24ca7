"""One result of each kind, with and without a key, and the text of a styled table."""

from functools import cache
from html.parser import HTMLParser

import numpy as np
import polars as pl

import frame_metrics as fm

DASH = "\N{EN DASH}"
MODELS, SCORES, CLASSES, FEATURES = ["p", "q"], ["s", "r"], ["c", "d"], ["y", "p"]
BREAKING = {name: pl.col(name) + 900 * (pl.col("fold") == 2) for name in MODELS}
STEPS = fm.window("step", "1i")
LATE = {name: pl.col(name) + 900 * (pl.col("step") == 18) for name in MODELS}
CURVES = ("roc_curve", "pr_curve", "det_curve", "gain_curve")
CALLS = {
    "evaluate": lambda m, **by: m.evaluate("y", MODELS, ["mae", "me"], ci=0.9, total=True, **by),
    "evaluate_long": lambda m, **by: m.evaluate("y", MODELS, ["mae"], long=True, per="fold", **by),
    "compare": lambda m, **by: m.compare("y", MODELS, "mae", **by),
    "leaderboard": lambda m, **by: m.leaderboard("y", MODELS, "mae", **by),
    "worst_slices": lambda m, **by: m.worst_slices("y", "q", ["t"], "mae", **by),
    "diagnose": lambda m, **by: m.diagnose("y", {"m": pl.col("q") + 5}, ["t"], **by),
    "cv_summary": lambda m, **by: m.cv_summary("y", MODELS, ["mae"], **by),
    "cluster_scores": lambda m, **by: m.cluster_scores(FEATURES, CLASSES, metrics="inertia", **by),
    "cluster_summary": lambda m, **by: m.cluster_summary(FEATURES, "c", "t", **by),
    "disparity": lambda m, **by: m.disparity("t", "c", "fold", ["recall"], ci=0.9, **by),
    "drift": lambda m, **by: m.drift(["y"], rows(1), **by),
    "changes": lambda m, **by: m.changes("y", BREAKING, ["mae", "rmse"], "fold", **by),
    "check": lambda m, **by: m.check("y", MODELS, at_most={"mae": 2, "rmse": 9}, **by),
    "monitor": lambda m, **by: m.monitor("y", LATE, ["mae"], STEPS, since=16, **by),
    "explain_change": lambda m, **by: m.explain_change("y", MODELS, "mae", rows(1), "t", **by),
    "threshold_table": lambda m, **by: m.threshold_table("t", SCORES, 3, ["f1"], **by),
    "best_threshold": lambda m, **by: m.best_threshold("t", "s", maximize="mcc", **by),
    **{
        curve: lambda m, curve=curve, **by: getattr(m, curve)("t", "s", 3, **by) for curve in CURVES
    },
    "calibration_curve": lambda m, **by: m.calibration_curve("t", "s", bins=3, ci=0.9, **by),
    "gains_table": lambda m, **by: m.gains_table("t", SCORES, bins=3, **by),
    "classification_report": lambda m, **by: m.classification_report("t", CLASSES, **by),
    "confusion_matrix": lambda m, **by: m.confusion_matrix("t", CLASSES, **by),
    "confusion_matrix_wide": lambda m, **by: m.confusion_matrix("t", "c", wide=True, **by),
    "class_distribution": lambda m, **by: m.class_distribution("t", **by),
    "quantile_calibration": lambda m, **by: m.quantile_calibration(
        "y", fm.quantiles({0.5: "p"}), **by
    ),
}
# The key that a call adds after those of `by`.
INNER_KEYS = {"monitor": "step", "explain_change": "t"}


def rows(seed=0, size=400):
    rng = np.random.default_rng(seed)
    y, t = rng.normal(50, 10, size), rng.integers(0, 2, size)
    return pl.DataFrame(
        {
            "shop": [1, 2, 2, None] * (size // 4),
            "fold": rng.integers(0, 3, size),
            "step": np.arange(size) // 20,
            "y": y,
            "p": y + rng.normal(size=size),
            "q": y + rng.normal(size=size) * (1 + 9 * t),
            "t": t,
            **{name: (t + 3 * rng.random(size)) / 4 for name in SCORES},
            **{name: t ^ (rng.random(size) < 0.2) for name in CLASSES},
        }
    )


@cache
def result(kind, by=None):
    return CALLS[kind](rows().metrics, by=by)


class Read(HTMLParser):
    """What a reader sees of `fm.style(...)`. A best cell's text starts with a star."""

    def __init__(self, table, **options):
        super().__init__()
        self.parts, self.tags, self._is_in_cell = (
            {"thead": [], "tbody": [], "tfoot": []},
            set(),
            False,
        )
        self.html = fm.style(table, **options).as_raw_html()
        self.feed(self.html)
        self.head, self.body, foot = (
            [[" ".join(cell.split()) for cell in row] for row in part]
            for part in self.parts.values()
        )
        self.notes = " ".join(cell for row in foot for cell in row)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        if tag in self.parts:
            self._rows = self.parts[tag]
        elif tag == "tr":
            self._rows.append([])
        elif tag in ("td", "th"):
            css = dict(attrs).get("style") or ""
            self._rows[-1].append("*" * ("font-weight: 700" in css and "background" in css))
            self._is_in_cell = True

    def handle_endtag(self, tag):
        self._is_in_cell &= tag not in ("td", "th")

    def handle_data(self, data):
        if self._is_in_cell:
            self._rows[-1][-1] += data

    def column(self, heading):
        return [row[self.head[0].index(heading)] for row in self.body if len(row) > 1]
