"""The columns of `drift`. They are apart from its table, so that reading them loads no SciPy."""

from frame_metrics._tables.kind import TableKind

DRIFT = TableKind(
    "drift",
    "column n n_reference psi [distance p_value p_adjusted missing_share reference_missing_share]",
    labels=["column"],
    p_values=["p_value", "p_adjusted"],
)
