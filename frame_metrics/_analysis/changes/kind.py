"""The columns of `changes`. They are apart from its maker, which imports SciPy."""

from frame_metrics._tables.kind import TableKind

CHANGES = TableKind(
    "changes",
    "[model] metric kind start end value rest p_value",
    labels=["model", "metric", "kind", "start", "end"],
    scores=["value", "rest"],
    rivals=["value", "rest"],
    p_values=["p_value"],
)
