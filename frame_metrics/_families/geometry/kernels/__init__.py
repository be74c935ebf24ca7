"""Compiled loops over points and pairs of points."""
