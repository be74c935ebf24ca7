"""Forecasts: errors scaled by a naive forecast, and scores of quantiles and intervals."""
