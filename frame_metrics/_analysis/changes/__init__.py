"""Steps, stretches and trends in scores over time."""
