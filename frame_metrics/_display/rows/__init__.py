"""Charts of single rows: errors, folds and clusters."""
