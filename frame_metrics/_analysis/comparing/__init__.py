"""Several models on the same rows or units: their differences, and their order."""
