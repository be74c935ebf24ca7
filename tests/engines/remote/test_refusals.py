"""Invalid input gives the errors of polars, and what cannot run is refused before any query."""

from math import inf

import duckdb
import polars as pl
import pytest

import frame_metrics as fm
from tests.engines.remote.agreement import predictions

INVALID = pl.DataFrame(
    {"y": [0, 1, 1], "s": [0.0, 1.5, 1.0], "bad": [1.0, -2, inf], "kind": [*"abb"], "t": [1, 1, 2]}
)


@pytest.mark.parametrize(
    "call",
    [
        lambda on: on.mae("Y", "s"),
        lambda on: on.mae("bad", "s"),
        lambda on: on.roc_auc("y", "s", weight="bad"),
        lambda on: on.roc_auc("kind", "s"),
        lambda on: on.msle("y", "bad"),
        lambda on: on.log_loss("y", "s"),
        lambda on: on.f1("y", "s"),
        lambda on: on.mase("y", "s", order_by="t"),
        lambda on: on.inertia(["bad"], "y"),
    ],
)
def test_errors_are_those_of_polars(put, call):
    with pytest.raises(fm.MetricsError) as expected:
        call(INVALID.metrics)
    with pytest.raises(fm.MetricsError) as found:
        call(fm.on(put(INVALID)))
    assert str(found.value) == str(expected.value)


CUSTOM = fm.custom_metric("custom", lambda truth, pred, weight: truth.mean())


@pytest.mark.parametrize(
    ("call", "way_out"),
    [
        (lambda on: on.silhouette(["y", "p"], "cluster"), "sqeuclidean"),
        (lambda on: on.dunn(["y", "p"], "cluster", distance="cosine"), "davies_bouldin"),
        (lambda on: on.cluster_scores(["y"], "cluster", None, ["inertia", "dunn"]), "cosine"),
        (lambda on: on.silhouette_samples(["y"], "cluster"), "fit in memory"),
        (lambda on: on.roc_curve("label", "s"), "thresholds=100"),
        (lambda on: on.best_threshold("label", "s", "f1"), "thresholds=100"),
        (lambda on: on.evaluate("y", "p", ["median_ae", CUSTOM]), "fit in memory"),
        (lambda on: on.mae("y", pl.col("p") * 2), "Add the column"),
        (lambda on: on.median_ae("y", "p", ci=0.9), "fit in memory"),
        (lambda on: on.folds(), "hash of a key"),
        (lambda on: on.worst_slices("y", "p", features=["g"], metric="mae"), "fit in memory"),
        (lambda on: on.diagnose("y", "p", ["g"]), "fit in memory"),
    ],
)
def test_refused_before_any_query(put, queries, call, way_out):
    with pytest.raises(fm.MetricsError, match=way_out):
        call(fm.on(put(predictions())))
    assert not queries


def test_scores_for_labels_are_not_collected(put, queries):
    frame = pl.DataFrame({"y": [0, 1] * 500, "s": [(i + 0.5) / 1000 for i in range(1000)]})
    with pytest.raises(fm.MetricsError, match="threshold="):
        fm.on(put(frame)).accuracy("y", "s")
    assert [size for _, size in queries] == [1]


def test_ids_for_labels_are_not_collected(put, queries):
    frame = pl.DataFrame({"y": [0, 1] * 500, "id": range(1000)})
    with fm.config(max_cells=2000), pytest.raises(fm.MetricsError, match=r'"id".*ids'):
        fm.on(put(frame)).accuracy("y", "id")
    assert [size for _, size in queries] == [11]


def test_ragged_embeddings(put):
    frame = pl.DataFrame({"x": [[1.0, 2.0], [3.0], None], "c": [0, 1, 1]})
    with pytest.raises(fm.MetricsError, match="different lengths"):
        fm.on(put(frame)).inertia("x", "c")


@pytest.mark.parametrize(
    "value",
    ["INTERVAL 1 DAY", "1::BIGNUM", "1::BIT", "1::UHUGEINT", "1::VARIANT", "'12:00:00+02'::TIMETZ"],
)
def test_a_type_of_duckdb_that_polars_lacks(value):
    on = fm.on(duckdb.sql(f"SELECT 1 y, {value} odd"))
    assert on.mae("y", pl.selectors.integer())["mae"].to_list() == [0]
    with pytest.raises(fm.MetricsError, match=r'"odd".*Cast it'):
        on.mae("y", "y", by="odd")


@pytest.mark.parametrize("end", ["infinity", "-infinity"])
@pytest.mark.parametrize(
    "kind", ["DATE", "TIMESTAMP", "TIMESTAMPTZ", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS"]
)
def test_an_infinite_time_of_duckdb(kind, end):
    rows = f"VALUES (1, '{end}'), (2, '2020-01-01'), (3, NULL)"
    relation = duckdb.sql(f"SELECT y, until::{kind} AS until FROM ({rows}) t(y, until)")
    with pytest.raises(fm.MetricsError, match=r'"until".*isfinite'):
        fm.on(relation).mae("y", "y", by="until")
    with pytest.raises(fm.MetricsError, match=r'"until".*isfinite'):
        fm.on(relation).confusion_matrix("until", "until")
    assert fm.on(relation.filter("y > 1")).mae("y", "y", by="until")["n"].to_list() == [1, 1]


@pytest.mark.spark
@pytest.mark.xdist_group("spark")
@pytest.mark.parametrize(
    "value", ["make_ym_interval(1)", "parse_json('1')", "array(map('a', current_timestamp()))"]
)
@pytest.mark.each_spark
def test_a_type_of_spark_that_polars_lacks(spark, value):
    on = fm.on(spark.sql(f"SELECT 1 y, {value} odd"))
    assert on.mae("y", pl.selectors.integer())["mae"].to_list() == [0]
    with pytest.raises(fm.MetricsError, match=r'"odd".*Cast it'):
        on.mae("y", "y", by="odd")


@pytest.mark.spark
@pytest.mark.each_spark
def test_pyspark_3_is_told_that_it_is_too_old(monkeypatch):
    sql = pytest.importorskip("pyspark.sql", reason="the Spark tests need pyspark")
    monkeypatch.setattr("pyspark.__version__", "3.5.7")
    # A frame without a session: nothing may be asked of it first.
    frame = object.__new__(sql.DataFrame)
    with pytest.raises(ImportError, match=r"pyspark 4\.0 or later, and this is 3\.5\.7"):
        fm.on(frame).mae("y", "p")
