"""The words in which a metric says all that there is to know about it."""
