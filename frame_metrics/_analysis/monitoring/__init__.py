"""Alerts: each new window of time against what was usual before."""
