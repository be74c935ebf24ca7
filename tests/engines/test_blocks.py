"""Rows that are worked on a part at a time score as they do whole."""

import tracemalloc

import numpy as np
import polars as pl
import pytest
from sklearn import metrics as sk

import frame_metrics as fm
from frame_metrics._engines import batches, chunks
from frame_metrics._kernels import threads
from tests.support.calls import KEYED, ROWS
from tests.support.clean import assert_same

FRAME = pl.DataFrame(ROWS)


@pytest.mark.parametrize("name", KEYED)
def test_small_blocks_of_a_frame_in_chunks(monkeypatch, name):
    expected = KEYED[name](FRAME.metrics)
    monkeypatch.setattr(threads, "BLOCK_ROWS", 5)
    monkeypatch.setattr(chunks, "BLOCK_ROWS", 1)
    monkeypatch.setattr(batches, "BATCH_ROWS", 7)
    chunked = pl.concat(FRAME.iter_slices(11), rechunk=False)
    with fm.config(kernels="never"):
        assert_same(KEYED[name](chunked.metrics), expected)
        assert_same(KEYED[name](chunked.lazy().metrics).collect(), expected)


def scored_rows(size=400):
    random = np.random.default_rng(0)
    columns = {"g": random.choice(["a", "b", "c"], size), "y": random.integers(0, 2, size)}
    frame = pl.DataFrame({**columns, "s": random.random(size), "r": random.random(size)})
    return frame.with_columns(
        frame["g"].scatter([3, 300], None), frame["s"].scatter([5], None).scatter([9], np.nan)
    )


@pytest.mark.parametrize("engine", ["streaming", "in-memory"])
@pytest.mark.parametrize("key", [pl.String, pl.Categorical])
def test_listed_thresholds_in_batches_count_each_row_once(monkeypatch, engine, key):
    monkeypatch.setattr(batches, "BATCH_ROWS", 32)
    frame = scored_rows()
    lazy = frame.lazy().cast({"g": key})
    table = lazy.metrics.threshold_table("y", ["s", "r"], [0.2, 0.7], [], by="g")
    found = table.collect(engine=engine)
    assert found.height == 2 * 4 * 2
    for row in found.iter_rows(named=True):
        group = frame.filter(pl.col("g").eq_missing(row["g"]), pl.col(row["model"]).is_not_nan())
        flagged = group[row["model"]] >= row["threshold"]
        counts = sk.confusion_matrix(group["y"], flagged.cast(int), labels=[0, 1]).ravel().tolist()
        assert [row[name] for name in ("tn", "fp", "fn", "tp")] == counts
    assert table.select(pl.len()).collect(engine=engine).item() == found.height


def test_a_fault_in_a_late_batch_is_raised(monkeypatch):
    monkeypatch.setattr(batches, "BATCH_ROWS", 32)
    frame = scored_rows().with_columns(
        w=pl.when(pl.int_range(pl.len()) == 390).then(-2).otherwise(1)
    )
    table = frame.lazy().metrics.threshold_table("y", "s", [0.5], by="g", weight="w")
    with pytest.raises(fm.MetricsError, match="negative weight, such as -2"):
        table.collect()


def test_batches_of_no_rows_give_an_empty_table():
    empty = scored_rows().clear()
    lazy, eager = (
        df.metrics.threshold_table("y", "s", [0.5], by="g") for df in (empty.lazy(), empty)
    )
    assert_same(lazy.collect(), eager)


def test_memory_does_not_grow_with_the_models():
    df = pl.DataFrame(np.random.default_rng(0).random((100_000, 31)))
    truth, *models = df.columns
    tracemalloc.start()
    with fm.config(kernels="never"):
        df.metrics.regression_report(truth, models)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < df.estimated_size() / 2


def test_a_lazy_query_grows_with_the_classes_and_not_with_their_square():
    def plan(count):
        shares = np.random.default_rng(0).dirichlet(np.ones(count), 3 * count)
        df = pl.DataFrame(shares).with_columns(y=pl.int_range(pl.len()) % count)
        result = df.lazy().metrics.log_loss("y", fm.class_scores(dict(enumerate(df.columns[:-1]))))
        assert result.collect()["log_loss"][0] == pytest.approx(sk.log_loss(df["y"], shares))
        return result.explain(optimized=False)

    assert len(plan(80)) < 5 * len(plan(20))
