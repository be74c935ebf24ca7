"""The report: questions about a model, answered by public calls, on one page."""
