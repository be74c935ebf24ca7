"""The columns of `monitor`. They are apart from its maker, which imports SciPy."""

from frame_metrics._tables.kind import TableKind

MONITOR = TableKind(
    "monitor",
    "[model] metric [n n_missing] value usual_low usual_high alert",
    labels=["model", "metric"],
    answers=["alert"],
    scores=["value", "usual_low", "usual_high"],
    rivals=["value", "usual_low", "usual_high"],
)
