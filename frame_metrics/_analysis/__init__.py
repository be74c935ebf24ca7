"""Intervals, comparison, slices, threshold choice and splits."""
