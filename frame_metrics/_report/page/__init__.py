"""The content of a report as one HTML page."""
