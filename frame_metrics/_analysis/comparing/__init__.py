"""Several models on the rows or units that they share: their differences, and their order."""
