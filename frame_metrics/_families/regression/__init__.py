"""Errors of numeric predictions."""
