"""A call that reads its source again gets the same rows, or says that it did not."""

import itertools

import duckdb
import numpy as np
import polars as pl
import pytest
from polars.io.plugins import register_io_source
from polars.testing import assert_frame_equal
from sklearn import metrics as reference

import frame_metrics as fm
from frame_metrics._engines import readings
from frame_metrics._engines.remote import running_sums
from frame_metrics._engines.remote.backend import Backend
from frame_metrics._engines.remote.duckdb_backend import DuckDBBackend


def drawn(seed, size=90):
    """Every draw has the same groups, labels and counts, so only the other values differ."""
    random = np.random.default_rng(seed)
    shares = random.dirichlet([1, 1, 1], size)
    return pl.DataFrame(
        {
            "g": np.resize(["a", "b"], size),
            "t": np.arange(size),
            "y": random.gamma(3, size=size),
            "p": random.gamma(3, size=size),
            "far": 1e9 + random.normal(size=size),
            "off": 1e9 + random.normal(size=size),
            "label": np.resize([0, 0, 1, 1], size),
            "s": random.random(size),
            "kind": np.resize(["x", "y", "z"], size),
            "one": random.choice(["x", "y", "z"], size),
            "two": random.choice(["x", "y", "z"], size),
        }
    ).hstack(pl.DataFrame(shares, ["px", "py", "pz"]))


FIRST = drawn(0)
LATER = {
    "no rows": FIRST.clear(),
    "other rows": drawn(1),
    "one row more": pl.concat([FIRST, FIRST.head(1)]),
    "other pairs": FIRST.with_columns(pl.col("p", "off", "s", "one", "px").shuffle(seed=0)),
}
CLASSES = fm.class_scores({"x": "px", "y": "py", "z": "pz"})
# A LazyFrame is read more than once by these. For the others, it hands over its rows whole.
OF_AGGREGATES = {
    "r2 at an offset": lambda on: on.r2("far", "off", by="g"),
    "r2 with a total": lambda on: on.evaluate("far", "off", ["r2"], by="g", total=True),
    "d2": lambda on: on.d2_tweedie("y", "p", power=1.5),
    "d2 with a total": lambda on: on.d2_tweedie("y", "p", power=1.5, by="g", total=True),
    "two models": lambda on: on.mcc("kind", ["one", "two"]),
    "two tables": lambda on: on.evaluate("label", "s", ["ece", fm.metric("ece", name="e", bins=3)]),
}
CALLS = OF_AGGREGATES | {
    "auc": lambda on: on.roc_auc("label", "s"),
    "auc with a total": lambda on: on.roc_auc("label", "s", by="g", total=True),
    "auc after a table": lambda on: on.evaluate("label", "s", ["ece", "roc_auc"]),
    "class scores": lambda on: on.roc_auc("kind", CLASSES, multi_class="ovo"),
    "quantile": lambda on: on.median_ae("y", "p"),
    "thresholds": lambda on: on.threshold_table("label", "s", 5, by="g"),
    "quantile bins": lambda on: on.calibration_curve("label", "s", strategy="quantile", bins=3),
    "centroids": lambda on: on.inertia(["y", "p"], "kind", noise="z"),
    "silhouette": lambda on: on.silhouette(["y", "p"], "kind", distance="cosine"),
    "mase": lambda on: on.mase("y", "p", order_by="t"),
}
ONE_PASS = {
    "errors": lambda on: on.evaluate("y", "p", ["mae", "rmse", "r2", "ccc"]),
    "errors by group": lambda on: on.evaluate("y", ["p", "s"], ["mae", "r2"], by="g", total=True),
    "labels": lambda on: on.evaluate("kind", "one", ["accuracy", "mcc"], by="g", total=True),
    "table": lambda on: on.confusion_matrix("kind", "one"),
    "thresholds": lambda on: on.threshold_table("label", "s", [0.5]),
}
each_later = pytest.mark.parametrize("later", LATER)


def refused(later):
    cause = "no rows" if later == "no rows" else "other rows"
    return pytest.raises(fm.MetricsError, match=f"more than once, and it gave {cause}")


def lazy_source(frames):
    """A LazyFrame that gives the next of these frames at each read."""
    frames = iter(frames)

    def read(columns, predicate, n_rows, batch_size):
        frame = next(frames)
        yield frame.select(columns or frame.columns)

    return register_io_source(read, schema=FIRST.schema)


@pytest.fixture
def changing_table(monkeypatch):
    """Makes a table that holds other rows from one query on, and tells how many queries ran."""
    collected, ran = Backend.collected, []

    def make(later, changes_at):
        def after_a_write(backend, query):
            if len(ran) == changes_at:
                connection.execute("DELETE FROM t")
                connection.from_arrow(later.to_arrow()).insert_into("t")
            ran.append(query)
            return collected(backend, query)

        ran.clear()
        connection.execute("DROP TABLE IF EXISTS t")
        connection.from_arrow(FIRST.to_arrow()).create("t")
        monkeypatch.setattr(Backend, "collected", after_a_write)
        return connection.table("t"), ran

    with duckdb.connect() as connection:
        yield make


@pytest.mark.parametrize("name", CALLS)
def test_a_table_that_is_written_between_any_two_queries(changing_table, name):
    table, ran = changing_table(None, changes_at=None)
    CALLS[name](fm.on(table))
    assert len(ran) > 1
    for later, place in itertools.product(LATER, range(1, len(ran))):
        table, _ = changing_table(LATER[later], changes_at=place)
        with refused(later):
            CALLS[name](fm.on(table))


@pytest.mark.parametrize("name", ["auc", "thresholds", "class scores", "quantile"])
def test_a_ranking_in_buckets(changing_table, monkeypatch, name):
    monkeypatch.setattr(DuckDBBackend, "spreads_windows", False)
    monkeypatch.setattr(running_sums, "BUCKET_ROWS", 10)
    table, _ = changing_table(LATER["other rows"], changes_at=2)
    with refused("other rows"):
        CALLS[name](fm.on(table))


@pytest.mark.spark
@pytest.mark.xdist_group("spark")
@pytest.mark.parametrize("name", ["auc", "two models", "r2 at an offset"])
@pytest.mark.each_spark
def test_a_file_that_is_written_under_spark(spark, tmp_path, monkeypatch, name):
    path, collected = tmp_path / "rows.csv", Backend.collected

    def write(frame):
        # Spark remembers the length of a file, which these texts keep.
        path.write_text(frame.write_csv().ljust(30_000, "\n"))

    def before_a_write(backend, query):
        table = collected(backend, query)
        write(LATER["other rows"])
        return table

    write(FIRST)
    frame = spark.read.csv(str(path), header=True, inferSchema=True)
    monkeypatch.setattr(Backend, "collected", before_a_write)
    with refused("other rows"):
        CALLS[name](fm.on(frame))


@each_later
@pytest.mark.parametrize("name", OF_AGGREGATES)
def test_a_lazy_frame_that_changes(name, later):
    source = lazy_source(itertools.chain([FIRST], itertools.repeat(LATER[later])))
    with refused(later):
        OF_AGGREGATES[name](source.metrics).collect()


def test_a_lazy_training_frame_is_read_once():
    later = FIRST.with_columns(pl.col("t") + FIRST.height)
    train = lazy_source([FIRST, LATER["one row more"]])
    found = later.metrics.mase("y", "p", order_by="t", train=train)
    assert found == later.metrics.mase("y", "p", order_by="t", train=FIRST)


def test_each_collect_of_a_lazy_result_stands_alone():
    frames = [FIRST, LATER["other rows"]]
    result = lazy_source([frames[0]] * 2 + [frames[1]] * 2).metrics.mcc("kind", ["one", "two"])
    for frame in frames:
        expected = [reference.matthews_corrcoef(frame["kind"], frame[p]) for p in ("one", "two")]
        assert result.collect()["mcc"].to_list() == pytest.approx(expected)


def test_one_of_many_columns_that_changes(changing_table):
    later = FIRST.with_columns(pl.col("pz").shuffle(seed=0))
    table, _ = changing_table(later, changes_at=1)
    copies = table.select("*, y + 1 AS y1, p + 1 AS p1, s + 1 AS s1")
    with refused("other pairs"):
        fm.on(copies).inertia(["y1", "p1", "s1", "y", "p", "s", "px", "py", "pz"], "kind")


def test_an_unseeded_sample_of_a_fixed_size():
    with duckdb.connect() as connection:
        rows = connection.from_arrow(drawn(0, 2000).to_arrow())
        with refused("other rows"):
            fm.on(rows.order("random()").limit(500)).roc_auc("label", "s")


def rounded_otherwise(frame):
    """The same rows in another order, with floats as another order of addition leaves them."""
    ulps = np.random.default_rng(0).integers(-4, 5, frame.height)
    return frame.with_columns(pl.col(pl.Float64) * (1 + pl.Series(ulps) * 2.0**-52)).reverse()


@pytest.mark.parametrize("name", CALLS)
def test_the_last_bits_of_floats_may_differ(changing_table, name):
    table, _ = changing_table(rounded_otherwise(FIRST), changes_at=1)
    found, expected = CALLS[name](fm.on(table)), CALLS[name](FIRST.metrics)
    if isinstance(expected, float):
        assert found == pytest.approx(expected)
    else:
        assert_frame_equal(found, expected)


@pytest.mark.parametrize(
    "dtype", [pl.Categorical, pl.Enum(["0", "1"]), pl.Binary, pl.Int128, pl.Decimal(9, 2), pl.Date]
)
def test_a_steady_lazy_frame_with_keys_of_any_type(dtype):
    key = pl.col("label") if dtype == pl.Date else pl.col("label").cast(pl.String)
    frame = FIRST.with_columns(key.cast(dtype), FIRST["p"].scatter([0, 1], [np.nan, None]))
    options = {"power": 1.5, "by": "label", "total": True}
    found = frame.lazy().metrics.d2_tweedie("y", "p", **options).collect()
    assert_frame_equal(found, frame.metrics.d2_tweedie("y", "p", **options))


@pytest.mark.parametrize("name", ONE_PASS)
def test_a_call_of_one_pass_takes_no_checksum(name, monkeypatch):
    """And so it works on a source that can be read only once."""
    monkeypatch.delattr(readings, "_checksum")
    expected = ONE_PASS[name](FIRST.metrics)
    assert_frame_equal(ONE_PASS[name](lazy_source([FIRST]).metrics).collect(), expected)
    with duckdb.connect() as connection:
        stream = connection.from_arrow(FIRST.to_arrow().to_reader())
        assert_frame_equal(ONE_PASS[name](fm.on(stream)), expected)


class Exporter:
    """A stream of another library, of which DuckDB cannot know that it is used up."""

    def __init__(self, reader):
        self.reader = reader

    def __arrow_c_stream__(self, requested_schema=None):
        return self.reader.__arrow_c_stream__(requested_schema)


@pytest.fixture(params=[lambda reader: reader, Exporter], ids=["reader", "exporter"])
def stream(request):
    frame = FIRST.with_columns(x=pl.concat_list("y", "p"))
    with duckdb.connect() as connection:
        yield connection.from_arrow(request.param(frame.to_arrow().to_reader(10)))


@pytest.mark.parametrize("name", CALLS)
def test_a_stream_that_is_read_twice(stream, name):
    with pytest.raises(fm.MetricsError, match="RecordBatchReader"):
        CALLS[name](fm.on(stream))


@pytest.mark.parametrize("by", [None, "g"])
def test_a_second_call_on_a_stream(stream, by):
    """Where DuckDB cannot tell it from an empty table, this is a warning, which tests raise."""
    fm.on(stream).mae("y", "p")
    with pytest.raises((fm.MetricsError, fm.MetricsWarning), match="can be read only once"):
        fm.on(stream.filter("y > 0")).mae("y", "p", by=by)


def test_a_stream_whose_first_embedding_was_read(stream):
    with pytest.raises((fm.MetricsError, fm.MetricsWarning), match="RecordBatchReader"):
        fm.on(stream).inertia("x", "kind")
