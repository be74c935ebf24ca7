"""The bootstrap: the rows drawn again and again, as one more engine under the same formulas."""
