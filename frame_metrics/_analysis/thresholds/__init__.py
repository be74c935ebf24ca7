"""Choosing a threshold."""
