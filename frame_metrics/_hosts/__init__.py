"""The callers' frames: their columns in, and results of the same kind out."""
