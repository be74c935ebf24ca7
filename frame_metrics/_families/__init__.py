"""The metrics. A family is a folder with its formulas, summaries and their other forms."""
