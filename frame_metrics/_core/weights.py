"""Kish's effective size: how many rows of equal weight would be as precise as weighted ones."""

from __future__ import annotations

import numpy as np

from frame_metrics._core.arrays import Floats, Ints, sum_by


def effective_size(total: Floats | float, squares: Floats) -> Floats:
    """From the sum of the weights and the sum of their squares. It is 0 where there are no rows."""
    size: Floats = np.divide(total**2, squares, out=np.zeros_like(squares), where=squares > 0)
    return size


def effective_size_by(codes: Ints, weights: Floats, n_codes: int) -> Floats:
    """Of the rows with each code. Shares are squared, since weights could overflow or vanish."""
    shares = weights / sum_by(codes, weights, n_codes)[codes]
    return effective_size(1.0, sum_by(codes, shares**2, n_codes))
