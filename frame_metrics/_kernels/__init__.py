"""Compiled loops: arrays in, arrays out. Importing one compiles nothing and loads no numba."""
