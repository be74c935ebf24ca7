"""Scores that are no probabilities, and class scores that do not fit the labels."""

from math import inf

import polars as pl
import pytest

from tests.catalog.cases import Case
from tests.catalog.family import CLASS_SCORES
from tests.catalog.refusals import (
    ROWS,
    assert_is_outside_the_domain,
    assert_refused,
    with_value,
)


def test_class_scores_must_cover_the_labels_and_add_up():
    case = Case("log_loss", *CLASS_SCORES)
    assert_refused(with_value("kind", "z"), case, '"kind" holds .*columns only for "a"')
    assert_refused(ROWS.with_columns(pl.col("of_a") + 0.03), case, "add up to 1")
    assert_refused(ROWS, Case("log_loss", "kind", {1: "of_a", 2: "of_b"}), "can never equal")
    assert_refused(ROWS, Case("top_k_accuracy", "kind", "score"), r"fm\.class_scores")
    assert_refused(ROWS, Case("ks", "kind", case.second), "one column of predictions")
    options = {"multi_class": "ovo", "average": "micro"}
    assert_refused(ROWS, Case("roc_auc", "kind", case.second, options), '"ovr" only')


OUTSIDE = [
    (Case("log_loss", "is_true", "score"), "score", 1.5, "probabilities"),
    (Case("brier", "is_true", "score"), "score", -0.5, "probabilities"),
    (Case("ece", "is_true", "score"), "score", inf, "probabilities"),
]


@pytest.mark.parametrize(("case", "column", "value", "domain"), OUTSIDE, ids=str)
def test_a_value_outside_the_domain(case, column, value, domain):
    assert_is_outside_the_domain(case, column, value, domain)
