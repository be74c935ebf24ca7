"""Confidence intervals, and paired comparisons of models."""
