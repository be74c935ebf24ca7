"""Metrics that users write as polars expressions."""
