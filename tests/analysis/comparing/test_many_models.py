"""Very many models are ranked like a few, or refused at once."""

import duckdb
import numpy as np
import polars as pl
import pytest
from scipy import stats

import frame_metrics as fm
from tests.support.agreement import assert_columns
from tests.support.hosts import call


def models(count, rows=200):
    """Whole errors, which tie often. Each model lacks one of the first ten rows."""
    errors = np.random.default_rng(0).integers(0, 3, (rows, count)).astype(float)
    errors[np.arange(count) % 10, np.arange(count)] = np.nan
    names = [f"m{place:04}" for place in range(count)]
    return pl.DataFrame(errors, names).with_columns(y=0, unit=pl.int_range(rows) // 10), names


@pytest.mark.parametrize("host", ["polars", "lazy"])
def test_ranks_and_wins_on_the_shared_rows(host):
    frame, names = models(120)
    errors = frame.select(names).to_numpy()[10:]
    ranks = stats.rankdata(errors.sum(axis=0), "min")
    found = call(host, frame, "leaderboard", "y", names, "mae", ci=None).sort("model")
    assert_columns(found, n=[190] * 120, value=errors.mean(axis=0), rank=ranks)
    of_units = errors.reshape(19, 10, 120).sum(axis=1)
    wins = (120 - stats.rankdata(of_units, axis=1)).mean(axis=0) / 119
    found = call(host, frame, "leaderboard", "y", names, "mae", ci=None, per="unit").sort("model")
    assert_columns(found, rank=ranks, win_rate=wins)


def test_too_many_to_test_can_still_be_ranked():
    frame, names = models(301)
    for method in (frame.metrics.compare, frame.metrics.leaderboard):
        with pytest.raises(fm.MetricsError, match=r"at most 300 .*leaderboard\(ci=None\)"):
            method("y", names, "mae")
    assert frame.metrics.leaderboard("y", names, "mae", ci=None).height == 301


def test_too_many_columns_for_sql_can_be_ranked_in_long_form():
    frame, names = models(301)
    rows = duckdb.connect().from_arrow(frame[10:].to_arrow())
    with pytest.raises(fm.MetricsError, match="Unpivot them there"):
        fm.on(rows).leaderboard("y", names, "mae", ci=None)
    long = rows.query("wide", "UNPIVOT wide ON COLUMNS('^m') INTO NAME m VALUE p")
    assert fm.on(long).leaderboard("y", "p", "mae", ci=None, model="m", per="unit").height == 301


@pytest.mark.parametrize(
    ("pairing", "message"),
    [({"pair_on": "id"}, "hardly anything in common"), ({"per": "y"}, "at most 4,000 models")],
)
def test_ids_as_models_are_refused(pairing, message):
    frame = pl.DataFrame({"id": range(5000), "m": range(5000), "y": 0, "p": 1})
    with pytest.raises(fm.MetricsError, match=message):
        frame.metrics.leaderboard("y", "p", "mae", ci=None, model="m", **pairing)
