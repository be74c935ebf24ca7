"""Metrics of marks, ratings and rewards, which need no truth."""
