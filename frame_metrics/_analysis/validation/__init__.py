"""Splits, folds and cross-validation."""
