"""Text is equal, and in order, by its bytes, as in polars, whatever collation the engine has."""

import duckdb
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn import metrics as reference

import frame_metrics as fm
from tests.engines.remote.sessions import ON_SPARK

# Labels that differ only in case are scored as they are, with a warning that has its own tests.
pytestmark = pytest.mark.filterwarnings("ignore::frame_metrics.MetricsWarning")

# Each collation below takes two of these for one.
TRUTH = ["Cat", "cat", "cat", "cät", "cat ", "Cat", "cät", "cat ", "cat", "Cat"]
PRED = ["cat", "cat", "cat", "cat", "cat ", "Cat", "cät", "cat", "Cat", "cät"]
FRAME = pl.DataFrame(
    {
        "truth": TRUTH,
        "pred": PRED,
        "step": [
            f"2024-{week}"
            for week in ["w3", "W10", "W2", "w9", "W4", "w11", "W8", "w5", "W7", "w6"]
        ],
        "y": [1.0, 4, 2, 8, 5, 7, 3, 9, 16, 11],
        "p": [2.0, 3, 5, 7, 4, 9, 1, 6, 10, 8],
    }
)
DUCKDB = {
    "nocase": ("VARCHAR COLLATE nocase", ""),
    "noaccent": ("VARCHAR COLLATE noaccent.nocase", ""),
    "icu": ("VARCHAR COLLATE de", ""),
    "default": ("VARCHAR", "noaccent.nocase"),
    "default icu": ("VARCHAR", "de"),
}
SPARK = ["UTF8_LCASE", "UNICODE_CI_AI", "UTF8_BINARY_RTRIM"]


@pytest.fixture(
    params=[
        *(pytest.param(("duckdb", name), id=f"duckdb {name}") for name in DUCKDB),
        *(pytest.param(("spark", name), id=f"spark {name}", marks=ON_SPARK) for name in SPARK),
    ]
)
def collated(request):
    """FRAME with collated text, and its `truth` also inside a list, a struct and both."""
    engine, collation = request.param
    texts = ("truth", "pred", "step")
    if engine == "spark":
        frame = request.getfixturevalue("in_spark")(FRAME)
        frame = frame.selectExpr(*(f"collate({t}, '{collation}') AS {t}" for t in texts), "y", "p")
        yield frame.selectExpr(
            "*",
            "array(truth) AS list",
            "named_struct('a b', truth, 'n', 1) AS struct",
            "array(named_struct('in', array(truth))) AS deep",
        )
        return
    kind, default = DUCKDB[collation]
    with duckdb.connect() as connection:
        if default:
            connection.execute(f"SET default_collation = '{default}'")
        columns = ", ".join(f"{text} {kind}" for text in texts)
        connection.execute(f"CREATE TABLE t ({columns}, y DOUBLE, p DOUBLE)")
        connection.executemany("INSERT INTO t VALUES (?, ?, ?, ?, ?)", FRAME.rows())
        yield connection.table("t").select(
            "*, [truth] AS list, {'a b': truth, 'n': 1} AS struct, [{'in': [truth]}] AS deep"
        )


def test_labels(collated):
    found = fm.on(collated).evaluate("truth", "pred", ["accuracy", "adjusted_rand"])
    assert found.row(0)[2:] == pytest.approx(
        (reference.accuracy_score(TRUTH, PRED), reference.adjusted_rand_score(TRUTH, PRED))
    )


def test_a_label_that_is_named(collated):
    on, is_cat = fm.on(collated), [label == "cät" for label in TRUTH]
    expected = reference.roc_auc_score(is_cat, FRAME["p"])
    assert on.roc_auc("truth", "p", pos_label="cät") == pytest.approx(expected)
    with pytest.raises(fm.MetricsError, match=r'"Cat"|"cat "'):
        on.roc_auc("truth", "p", pos_label="cat")
    kept = FRAME.filter(pl.col("truth") != "cat")
    expected = reference.calinski_harabasz_score(kept["y", "p"], kept["truth"])
    assert on.calinski_harabasz(["y", "p"], "truth", noise="cat") == pytest.approx(expected)


@pytest.mark.each_spark
def test_keys(collated):
    """D² partitions a window by the keys, and joins them back to the rows."""
    found = fm.on(collated).d2_absolute_error("y", "p", by=["truth", "list", "struct", "deep"])
    groups = sorted(FRAME.partition_by("truth", as_dict=True).items())
    assert found["truth", "list", "struct", "deep"].rows() == [
        (key, [key], {"a b": key, "n": 1}, [{"in": [key]}]) for (key,), _ in groups
    ]
    expected = [reference.d2_absolute_error_score(group["y"], group["p"]) for _, group in groups]
    assert found["d2_absolute_error"].to_list() == pytest.approx(expected)


def test_order(collated):
    in_order = FRAME.sort(pl.col("step").str.slice(6).cast(pl.Int64))["y"]
    naive = reference.mean_absolute_error(in_order[1:], in_order[:-1])
    expected = reference.mean_absolute_error(FRAME["y"], FRAME["p"]) / naive
    assert fm.on(collated).mase("y", "p", order_by="step") == pytest.approx(expected)


@pytest.mark.parametrize(
    "key",
    [
        "truth::ENUM('cat', 'cät', 'Cat', 'cat ')",
        "[truth::ENUM('cat', 'cät', 'Cat', 'cat ')]",
        "[truth]::VARCHAR[1]",
        "MAP {truth: truth}",
        "{'map': MAP {truth: 1}, 'text': truth}",
        "to_json(truth)",
    ],
)
def test_other_types_of_duckdb_that_hold_text(key):
    with duckdb.connect() as connection:
        connection.execute("SET default_collation = 'noaccent.nocase'")
        relation = connection.from_arrow(FRAME.to_arrow()).select(f"{key} AS key, y, p")
        found = fm.on(relation).d2_absolute_error("y", "p", by="key")["d2_absolute_error"]
    groups = FRAME.partition_by("truth")
    expected = [reference.d2_absolute_error_score(group["y"], group["p"]) for group in groups]
    assert sorted(found) == pytest.approx(sorted(expected))


def test_a_label_of_an_enum_under_a_default_collation():
    with duckdb.connect() as connection:
        connection.execute("SET default_collation = 'noaccent'")
        relation = connection.sql(
            "SELECT y::ENUM('cat', 'cät') AS y, s FROM (VALUES ('cat', 1), ('cät', 0)) t(y, s)"
        )
        assert fm.on(relation).roc_auc("y", "s", pos_label="cat") == 1


@pytest.mark.spark
@pytest.mark.xdist_group("spark")
@pytest.mark.parametrize("keeps_types", ["false", "true"])
@pytest.mark.each_spark
def test_char_and_varchar_of_spark(spark, keeps_types):
    """A CHAR is the padded text that Spark sends, so a label without the padding is another."""
    padded = pl.DataFrame({"c": ["a ", "ab", "a "], "v": ["a", "ab", "a "], "s": [1, 2, 3]})
    spark.conf.set("spark.sql.preserveCharVarcharTypeInfo", keeps_types)
    try:
        spark.sql("CREATE TABLE fixed (c CHAR(2), v VARCHAR(2), s INT) USING parquet")
        spark.sql("INSERT INTO fixed VALUES ('a', 'a', 1), ('ab', 'ab', 2), ('a', 'a ', 3)")
        on = fm.on(spark.table("fixed"))
        assert_frame_equal(on.confusion_matrix("c", "v"), padded.metrics.confusion_matrix("c", "v"))
        assert on.roc_auc("c", "s", pos_label="a ") == 0.5
        with pytest.raises(fm.MetricsError, match="pos_label"):
            on.roc_auc("c", "s", pos_label="a")
    finally:
        spark.sql("DROP TABLE IF EXISTS fixed")
        spark.conf.unset("spark.sql.preserveCharVarcharTypeInfo")
