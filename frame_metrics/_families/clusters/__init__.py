"""Metrics of clusters against known classes."""
