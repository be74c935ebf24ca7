"""Charts of metrics' scores and their intervals."""
