"""Score tables, threshold tables, curves and reports."""
