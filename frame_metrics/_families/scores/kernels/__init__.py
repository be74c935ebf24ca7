"""Compiled loops that sort scores and walk down them."""
