"""An audit's interval, and the holdout of a search, are the same in Spark and DuckDB."""

from polars.testing import assert_frame_equal

import frame_metrics as fm
from tests.analysis.slices.test_holdout import FEATURES, flights
from tests.analysis.test_disparity_intervals import COUNTS, selections


def test_the_interval_of_a_disparity(put):
    df = selections(COUNTS)
    found, expected = (
        fm.on(frame).disparity("y", "p", "g", "recall", ci=0.95, min_rows=5)
        for frame in (put(df), df)
    )
    assert_frame_equal(found, expected)


def test_a_holdout(put):
    search, later = flights(0).metrics.worst_slices, flights(1, 500)
    found, expected = (
        search("y", "p", FEATURES, "mae", by="day", model="m", weight="w", holdout=frame)
        for frame in (put(later), later)
    )
    assert_frame_equal(found, expected)
