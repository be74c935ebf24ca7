"""Adjusting p-values for the number of tests. A NaN is a test that does not apply.

SciPy's `false_discovery_control` refuses NaN and needs every test's p-value, and importing
`scipy.stats` would add most of a second to a first call.
"""

from __future__ import annotations

import numpy as np

from frame_metrics._core.arrays import Floats

# The values of `adjust=`, with the names of their methods.
ADJUSTMENTS = {"holm": "Holm", "bh": "Benjamini-Hochberg"}


def adjusted(p_values: Floats, method: str, n_tests: int | None = None) -> Floats:
    """By one of the ADJUSTMENTS. Give `n_tests` if these are only the lowest of more p-values."""
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    rising, rank = p_values[order], np.arange(1, len(order) + 1)
    n_tests = n_tests or len(order)
    if method == "holm":
        raised = np.maximum.accumulate(rising * (n_tests + 1 - rank))
    else:
        raised = np.minimum.accumulate((rising * n_tests / rank)[::-1])[::-1]
    found = np.full(len(p_values), np.nan)
    found[order] = np.minimum(raised, 1)
    return found


def smallest_adjusted(*p_values: Floats) -> Floats:
    """Bonferroni's one p-value for several tests of each group."""
    stacked = np.array(p_values)
    smallest: Floats = np.fmin.reduce(stacked) * np.isfinite(stacked).sum(axis=0)
    return np.minimum(smallest, 1.0)
