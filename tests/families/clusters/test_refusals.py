"""Weights that a metric of clusters cannot take."""

from tests.catalog.cases import Case
from tests.catalog.refusals import ROWS, assert_refused


def test_chance_is_known_only_for_whole_rows():
    case = Case("adjusted_mutual_info", "kind", "cluster")
    assert_refused(ROWS, case, "whole rows", weight="share")
