"""`.metrics.plot`: a chart for each table. Altair is imported by the first of them."""
