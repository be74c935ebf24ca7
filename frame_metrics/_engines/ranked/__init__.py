"""Rows in the order of their scores, for every summary that ranks them."""
