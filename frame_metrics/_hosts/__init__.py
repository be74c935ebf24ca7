"""The callers' frames: their columns in, and results of their own kind out."""
