"""Metrics of how compact and how separate clusters are."""
