"""The columns of `diagnose`. They are apart from its maker, which imports SciPy."""

from frame_metrics._tables.kind import TableKind

# The slice of a fault that is not confined to some rows.
ALL_ROWS = "all rows"

DIAGNOSE = TableKind(
    "diagnose",
    "[model] kind slice n observed expected other gain p_value",
    labels=["model", "kind", "slice", "other"],
    answers=["other"],
    pair=["observed", "expected"],
    shares=["gain"],
    p_values=["p_value"],
    on_request=["other"],
    when_empty="No fault is shown beyond chance",
)
