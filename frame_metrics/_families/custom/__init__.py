"""Metrics that users write as polars expressions or as functions of NumPy arrays."""
