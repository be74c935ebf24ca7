"""Rows to summaries, and the rules on missing values, weights and labels."""
