"""Rows as series in time, and the errors of their naive forecast."""
