"""A call on a LazyFrame reads nothing, and what follows it changes nothing."""

import polars as pl
import polars.selectors as cs
import pytest
from polars.io.plugins import register_io_source
from polars.testing import assert_frame_equal

import frame_metrics as fm
from tests.support.calls import CALLS, KEYED, ON_EVERY_HOST, ROWS, parts

FRAME = pl.DataFrame(ROWS).with_columns(unused=pl.lit("text"))
ENGINES = ["streaming", "in-memory"]


def watched(reads):
    """A source that notes which columns each read asks for."""

    def source(with_columns, predicate, n_rows, batch_size):
        reads.append(with_columns or FRAME.columns)
        frame = FRAME.select(reads[-1])
        yield frame if predicate is None else frame.filter(predicate)

    return register_io_source(source, schema=FRAME.schema)


@pytest.mark.parametrize("name", ON_EVERY_HOST)
def test_rows_are_read_at_collect_and_only_the_columns_in_use(name):
    reads = []
    results = parts(CALLS[name](watched(reads).metrics))
    expected = parts(CALLS[name](FRAME.metrics))
    assert [result.collect_schema() for result in results] == [part.schema for part in expected]
    assert reads == []
    for result, part in zip(results, expected, strict=True):
        assert_frame_equal(result.collect(), part)
    assert reads
    assert name not in KEYED or not any("unused" in columns for columns in reads)


def test_sums_of_several_models_and_their_total_read_once():
    reads = []
    metrics = watched(reads).metrics
    metrics.evaluate("x", ["s", "p"], ["mae", "r2"], by="g", total=True).collect()
    assert [sorted(columns) for columns in reads] == [["g", "p", "s", "x"]]


@pytest.mark.parametrize("metric", ["mae", "f1", "roc_auc", "median_ae"])
def test_a_parquet_scan_reads_only_the_columns_in_use(tmp_path, metric):
    FRAME.write_parquet(tmp_path / "rows.parquet")
    scan = pl.scan_parquet(tmp_path / "rows.parquet")
    result = getattr(scan.metrics, metric)("y", pl.col("p") * 1, by=cs.matches("^g$"))
    assert f"PROJECT 3/{FRAME.width} COLUMNS" in result.explain()
    assert_frame_equal(result.collect(), getattr(FRAME.metrics, metric)("y", "p", by="g"))


FOLLOWERS = [
    lambda frame: frame.head(1),
    lambda frame: frame.tail(1),
    lambda frame: frame.slice(1, 2),
    lambda frame: frame.filter(pl.col("g") == "b"),
    lambda frame: frame.filter(pl.last().is_not_null(), pl.col("g") != "b").select(pl.last()),
    lambda frame: frame.select("g"),
    lambda frame: frame.select(pl.last()),
    lambda frame: frame.select(pl.len()),
    lambda frame: frame.unique("g", keep="first", maintain_order=True),
    lambda frame: frame.sort("g", descending=True, maintain_order=True).head(2),
    lambda frame: frame.group_by("g").agg(cs.numeric().sum()).sort("g"),
    lambda frame: pl.concat([frame.filter(pl.col("g") == "a"), frame.filter(pl.col("g") == "b")]),
]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    "name",
    ["mae", "mase", "confusion_matrix", "roc_curve", "silhouette_samples", "split", "folds"],
)
def test_what_follows_sees_the_whole_result(name, engine):
    lazy, eager = (parts(CALLS[name](frame.metrics))[-1] for frame in (FRAME.lazy(), FRAME))
    for follow in FOLLOWERS:
        assert_frame_equal(follow(lazy).collect(engine=engine), follow(eager))


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("name", ["mae", "confusion_matrix", "pr_curve"])
def test_a_fault_in_a_row_is_raised_at_collect_whatever_follows(name, engine):
    faulty = FRAME.lazy().with_columns(w=pl.when(pl.col("row") == 46).then(-3).otherwise("w"))
    result = CALLS[name](faulty.metrics)
    for follow in FOLLOWERS:
        with pytest.raises(fm.MetricsError, match='column "w" holds a negative weight'):
            follow(result).collect(engine=engine)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_fault_is_raised_from_a_result_with_the_rows(engine):
    faulty = FRAME.lazy().with_columns(s=1 / pl.col("row"))
    result = faulty.metrics.silhouette_samples(["s"], "p")
    with pytest.raises(fm.MetricsError, match='column "s" holds inf'):
        result.tail(1).collect(engine=engine)


def test_what_the_schema_shows_is_raised_at_the_call():
    reads = []
    for pred, message in [("g", "holds text"), ("ss", "no column"), (pl.col("ss") + 1, "no col")]:
        with pytest.raises(fm.MetricsError, match=message):
            watched(reads).metrics.mae("x", pred)
    assert reads == []


@pytest.mark.parametrize("engine", ENGINES)
def test_a_result_follows_its_file_and_can_be_written(tmp_path, engine):
    source, target = tmp_path / "rows.csv", tmp_path / "scores.parquet"
    FRAME.write_csv(source)
    result = pl.scan_csv(source).metrics.r2("x", "s", by="g")
    result.collect(engine=engine)
    changed = FRAME.with_columns(x=pl.col("x") + 10**12, g=pl.col("g") + "2")
    changed.write_csv(source)
    result.sink_parquet(target, engine=engine)
    assert_frame_equal(pl.read_parquet(target), changed.metrics.r2("x", "s", by="g"))


@pytest.mark.parametrize("engine", ENGINES)
def test_results_can_be_collected_together(engine):
    names = list(KEYED)
    found = pl.collect_all([KEYED[name](FRAME.lazy().metrics) for name in names], engine=engine)
    for name, result in zip(names, found, strict=True):
        assert_frame_equal(result, KEYED[name](FRAME.metrics))


@pytest.mark.parametrize("engine", ENGINES)
def test_results_that_differ_only_in_their_formula_are_not_taken_for_one(engine):
    lazy = FRAME.lazy()
    results = [lazy.metrics.fbeta("y", "p", beta=beta) for beta in (0.5, 2)]
    expected = [FRAME.metrics.fbeta("y", "p", beta=beta) for beta in (0.5, 2)]
    assert expected[0] != expected[1]
    assert pl.concat(results).collect(engine=engine)["fbeta"].to_list() == pytest.approx(expected)


@pytest.mark.parametrize(
    "pred", [pl.col("s").drop_nulls().head(3), pl.col("g").cast(pl.Float64)], ids=["short", "cast"]
)
def test_an_expression_that_fails_on_an_eager_frame_is_named(pred):
    for frame in (FRAME, FRAME.to_pandas()):
        with pytest.raises(fm.MetricsError, match="gives no column of this frame"):
            frame.metrics.mae("x", pred)
