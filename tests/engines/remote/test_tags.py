"""In the engine too, models share their tags, and multi-hot lists are no tags."""

import polars as pl
import pytest

import frame_metrics as fm
from tests.engines.remote.agreement import assert_agrees
from tests.families.labels.test_shared_classes import TAGGED, stacked


@pytest.mark.parametrize("by", [None, "g"])
def test_models_share_their_tags(put, by):
    assert_agrees(put, stacked(TAGGED), "hamming_loss", "y", "p", model="m", by=by)


def test_multi_hot_lists(put):
    frame = pl.DataFrame({"hot": [[1, 0], [0, 1]], "tags": [[0], [1, 0]]})
    with pytest.raises(fm.MetricsError, match="multi-hot"):
        fm.on(put(frame)).accuracy("hot", "tags")
    assert fm.on(put(frame)).accuracy(fm.label_set("hot", labels=[0, 1]), "tags") == 0.5
