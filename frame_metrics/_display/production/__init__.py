"""Charts of a model that is to ship or has shipped: gates, alerts, and why a score moved."""
