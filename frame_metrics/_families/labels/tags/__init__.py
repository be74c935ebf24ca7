"""Rows with any number of labels, called tags. Each tag is counted like a class."""
