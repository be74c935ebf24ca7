"""A bare expression does no more work than its context needs."""

from unittest.mock import patch

import pytest

import frame_metrics as fm
from frame_metrics._tables.expression import ScoreExpression
from tests.catalog.data import ordinary

ENGINES = ("in-memory", "streaming")


@pytest.mark.parametrize("engine", ENGINES)
def test_a_score_beside_whole_columns_is_not_computed_for_every_row(engine):
    sizes, score_lists = [], ScoreExpression._score_lists

    def counting(self, lists):
        sizes.append(lists.list.len().sum())
        return score_lists(self, lists)

    with patch.object(ScoreExpression, "_score_lists", counting):
        query = ordinary(200, 0).lazy().with_columns(fm.roc_auc("is_true", "score"))
        query.collect(engine=engine)
    assert sum(sizes) == 200
