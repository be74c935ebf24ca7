"""Adjusted p-values, against those of statsmodels."""

import numpy as np
import pytest
from statsmodels.stats.multitest import multipletests

from frame_metrics._core.p_values import adjusted

LOWEST = np.array([0.004, 0.0001, 0.03, 0.004, 0.011])


@pytest.mark.parametrize(("method", "theirs"), [("holm", "holm"), ("bh", "fdr_bh")])
def test_tests_that_are_only_counted_are_taken_to_find_nothing(method, theirs):
    expected = multipletests(np.append(LOWEST, np.ones(45)), method=theirs)[1][:5]
    found = adjusted(np.append(np.nan, LOWEST), method, n_tests=50)
    np.testing.assert_allclose(found, np.append(np.nan, expected))
