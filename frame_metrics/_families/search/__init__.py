"""Metrics of ranked lists, for search and recommendation."""
