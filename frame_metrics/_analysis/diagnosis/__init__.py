"""`diagnose`: the faults of a model, told apart from rows that are only hard."""
