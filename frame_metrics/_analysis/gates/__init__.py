"""Release gates: whether a model is shown to be good enough, or not to be."""
