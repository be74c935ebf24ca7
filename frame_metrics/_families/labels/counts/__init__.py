"""The summaries that count rows: by pair of labels, by class, or at an operating point."""
