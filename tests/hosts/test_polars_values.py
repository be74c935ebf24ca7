"""Every polars dtype and layout gives the result of a clean frame."""

import datetime as dt
from decimal import Decimal
from functools import cache

import polars as pl
import polars.selectors as cs
import pytest

import frame_metrics as fm
from tests.support.calls import CALLS, KEYED, ON_EVERY_HOST, ROWS, parts
from tests.support.clean import (
    NUMBER_CALLS,
    NUMBERS,
    TEXT,
    TEXT_CALLS,
    assert_same,
    clean_result,
    records,
)
from tests.support.hosts import forced_kernels

DTYPES = [
    *(pl.Int8, pl.Int16, pl.Int32, pl.Int128, pl.UInt8, pl.UInt16, pl.UInt32, pl.UInt64),
    *(pl.UInt128, pl.Float16, pl.Float32, pl.Float64, pl.Decimal(10, 0), pl.Decimal(38, 20)),
]


@pytest.fixture(params=["eager", "kernels", "lazy"])
def run(request):
    """Make a call on one host, and get its frames."""

    def run(call, frame):
        if request.param == "lazy":
            results = parts(call(frame.lazy().metrics))
            frames = [result.collect() for result in results]
            assert [f.schema for f in frames] == [result.collect_schema() for result in results]
            return frames
        if request.param == "eager":
            return parts(call(frame.metrics))
        with forced_kernels():
            return parts(call(frame.metrics))

    return run


def assert_as_clean(run, calls, frame, clean):
    for call in calls:
        for found, expected in zip(run(call, frame), parts(clean_result(call, clean)), strict=True):
            assert_same(found, expected)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_numbers(run, dtype):
    clean = pl.DataFrame(NUMBERS)
    assert_as_clean(run, NUMBER_CALLS, clean.cast(dtype), NUMBERS)
    assert_as_clean(run, NUMBER_CALLS[2:], clean.cast({"p": dtype}), NUMBERS)


@pytest.mark.parametrize(
    "dtypes",
    [
        {"y": pl.Categorical, "p": pl.Categorical, "g": pl.Categorical},
        {"y": pl.Categorical("truths"), "p": pl.Categorical("predictions")},
        {"y": pl.Enum(["a", "b", "unused", "c", "d"]), "g": pl.Enum(["x", "y", "z"])},
        {"y": pl.Enum(["a", "b", "c", "d"]), "p": pl.Enum(["c", "b", "a"])},
        {"y": pl.Categorical, "p": pl.Enum(["c", "b", "a"])},
    ],
    ids=range(5),
)
def test_text(run, dtypes):
    assert_as_clean(run, TEXT_CALLS, pl.DataFrame(TEXT).cast(dtypes), TEXT)


@pytest.mark.parametrize("name", ON_EVERY_HOST)
def test_chunks_slices_and_narrow_dtypes(run, name):
    clean = pl.DataFrame(ROWS)
    narrow = clean.cast({"y": pl.Boolean, "s": pl.Float32, "x": pl.UInt8, "w": pl.Decimal(5, 1)})
    padded = pl.concat([narrow.clear(3), narrow, narrow.clear(2)], rechunk=True)
    chunked = pl.concat([padded.slice(start, 5) for start in range(0, 55, 5)], rechunk=False)
    assert chunked.n_chunks() > 1
    for frame in (padded.slice(3, 48), chunked.slice(3, 48)):
        assert_as_clean(run, [CALLS[name]], frame, ROWS)


@cache
def usual_table(name, by):
    usual = KEYED[name](pl.DataFrame(ROWS).metrics, by)
    return (
        KEYED[name](pl.LazyFrame(ROWS).metrics, by).collect() if isinstance(usual, float) else usual
    )


@pytest.mark.parametrize("name", KEYED)
@pytest.mark.parametrize("by", [None, "g"])
@pytest.mark.filterwarnings("ignore:diagnose examined nothing")
def test_no_rows_give_the_usual_schema_and_no_scores(run, name, by):
    clean = pl.DataFrame(ROWS)
    usual = usual_table(name, by)
    all_null = clean.with_columns(y=None, p=None, s=None, x=None)
    results = [
        run(lambda m: KEYED[name](m, by), frame)[0]
        for frame in (clean.clear(), all_null, all_null.cast(clean.schema))
    ]
    for result in results:
        if isinstance(result, float):
            assert result != result
            continue
        assert result.columns == usual.columns
        # Labels have the dtype of their column.
        assert result.drop("label", strict=False).schema == usual.drop("label", strict=False).schema
        scores = result.select(cs.float() - cs.by_name("threshold", "quantile", require_all=False))
        counts = {"tp", "fp", "fn", "tn", "count", "support"}
        for column in scores:
            assert set(column) <= ({0, None} if column.name in counts else {None})


@pytest.mark.parametrize("name", ON_EVERY_HOST)
@pytest.mark.parametrize("run", ["eager", "lazy"], indirect=True)
def test_no_name_is_special(run, name):
    """As a key where the call takes one, and beside the columns in use where it does not."""
    clean = pl.DataFrame(ROWS).with_columns(k="g")
    call = KEYED.get(name, lambda m, by: CALLS[name](m))
    expected = parts(call(clean.metrics, "k"))
    for odd in ("*", "^a$", "", "c1", "<group>"):
        results = run(lambda m, odd=odd: call(m, odd), pl.DataFrame(ROWS | {odd: ROWS["g"]}))
        for found, usual in zip(results, expected, strict=True):
            assert found.columns == [odd if column == "k" else column for column in usual.columns]
            found.columns = usual.columns
            assert_same(found, usual)


def test_odd_names_as_truth_prediction_and_weight(run):
    frame = pl.DataFrame({"a": [9, 9], "*": [1, 2], "^a$": [2, 5], "": [3, 1]})
    (result,) = run(lambda m: m.mae("*", ["^a$"], weight=""), frame)
    assert records(result) == [["^a$", 2, 0, 1.5]]


KEYS = [
    pl.Series([-128, 127, None], dtype=pl.Int8),
    pl.Series([-(2**63), 2**63 - 1, None]),
    pl.Series([2**64 - 2, 2**64 - 1, None], dtype=pl.UInt64),
    pl.Series([2**100, 2**100 + 1, None], dtype=pl.Int128),
    pl.Series([False, True, None]),
    pl.Series([0.1, float("inf"), None], dtype=pl.Float32),
    pl.Series([0.5, 1.5, None], dtype=pl.Float16),
    pl.Series([Decimal("0.1"), Decimal("0.2"), None]),
    pl.Series(["", "a text too long for one view", None]),
    pl.Series(["b", "a", None], dtype=pl.Enum(["c", "b", "a"])),
    pl.Series(["late", "early", None], dtype=pl.Categorical).gather([1, 0, 2]),
    pl.Series([b"a", b"b", None]),
    pl.Series([dt.date(1960, 1, 1), dt.date(2024, 1, 1), None]),
    pl.Series([0, 1, None], dtype=pl.Datetime("ns", "Asia/Tokyo")),
    pl.Series([-1, 1, None], dtype=pl.Duration("ms")),
    pl.Series([dt.time(1), dt.time(2), None]),
    pl.Series([{"a": 1, "b": "x"}, {"a": 1, "b": "y"}, None]),
    pl.Series([[1], [1, 2], None]),
    pl.Series([[1, 1], [1, 2], None], dtype=pl.Array(pl.Int64, 2)),
]


@pytest.mark.parametrize("keys", KEYS, ids=lambda keys: str(keys.dtype.base_type()))
def test_a_key_keeps_its_dtype_and_order(run, keys):
    places = [2, 1, 0] * 2
    frame = pl.DataFrame({"k": keys.gather(places), "y": 0, "p": places, "all": None})
    for metric in ("mae", "median_ae"):
        for by in (["k"], ["all", "k"]):
            call = lambda m: getattr(m, metric)("y", "p", by=by, total=True)  # noqa: B023, E731
            (result,) = run(call, frame)
            assert result["k"].dtype == keys.dtype
            assert result["k"].to_list() == [*keys.to_list(), None]
            assert result[metric].to_list() == [0, 1, 2, 1]


def test_nan_keys_join_nulls_and_zeros_have_no_sign(run):
    frame = pl.DataFrame({"k": [float("nan"), None, -0.0, 0.0], "y": 0, "p": [1, 3, 5, 7]})
    (result,) = run(lambda m: m.mae("y", "p", by="k"), frame)
    assert result.rows() == [(0, 2, 0, 6), (None, 2, 0, 2)]


@pytest.mark.parametrize("name", KEYED)
def test_a_key_named_as_a_result_column_is_refused(name):
    clean = pl.DataFrame(ROWS)
    for column in KEYED[name](clean.metrics).columns[1:]:
        frame = clean.rename({"g": column})
        for given in (frame, frame.lazy(), frame.to_pandas()):
            with pytest.raises(fm.MetricsError, match=f'key "{column}" has the same name'):
                KEYED[name](given.metrics, column)


@pytest.mark.parametrize(
    "values",
    [
        pl.Series([dt.date(2024, 1, 1)]),
        pl.Series([dt.timedelta(1)]),
        pl.Series([[1.0]]),
        pl.Series([{"a": 1}]),
        pl.Series([b"1"]),
        pl.Series([object()]),
    ],
    ids=lambda values: str(values.dtype.base_type()),
)
def test_what_is_no_number_is_refused(run, values):
    frame = pl.DataFrame({"odd": values, "y": [1]})
    for call in (
        lambda m: m.mae("odd", "y"),
        lambda m: m.roc_auc("y", "odd"),
        lambda m: m.accuracy("y", "odd"),
        lambda m: m.f1("y", "y", weight="odd"),
    ):
        with pytest.raises(fm.MetricsError, match='column "odd" holds'):
            run(call, frame)


@pytest.mark.parametrize("key", [pl.concat_list("g"), pl.struct("g")])
def test_nested_keys_find_their_training_rows(key):
    frame = pl.DataFrame({"g": [0, 0, 1, 1], "t": [0, 1, 0, 1], "y": [1, 3, 1, 9], "p": 1})
    train = frame.with_columns(y="t", t=pl.col("t") - 2)
    found = frame.metrics.mase("y", "p", order_by="t", by=key, train=train)
    assert found["mase"].to_list() == [1, 4]


def test_a_lazy_embedding_may_be_among_the_features_twice():
    points = pl.Series([[0.0], [2.0], [10.0], [12.0]], dtype=pl.Array(pl.Float64, 1))
    frame = pl.LazyFrame({"e": points, "k": [0, 0, 1, 1]})
    found = frame.metrics.calinski_harabasz(["e", "e"], "k").collect()
    assert found["calinski_harabasz"].item() == pytest.approx((200 / 1) / (8 / 2))


def test_embeddings_without_elements_are_refused():
    frame = pl.DataFrame({"e": pl.Series([[], []], dtype=pl.List(pl.Float64)), "k": [0, 1]})
    with pytest.raises(fm.MetricsError, match="features holds no column"):
        frame.metrics.calinski_harabasz("e", "k")
