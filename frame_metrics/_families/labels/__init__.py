"""Metrics of predicted labels, or of scores at a threshold."""
