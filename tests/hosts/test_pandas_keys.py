"""Keys on pandas: whatever groupby takes, in its own dtype and order."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import polars.selectors as cs
import pyarrow as pa
import pytest

import frame_metrics as fm
from tests.support.calls import KEYED, ROWS
from tests.support.clean import assert_same, records

TIMES = ["2024-01-31 23:30", "2024-02-01 00:30"]
# The low key, the high key and, where the dtype has one, a gap.
KEYS = {
    "int8": pd.Series([-3, 100], dtype="int8"),
    "uint64": pd.Series([2**64 - 2, 2**64 - 1], dtype="uint64"),
    "bool": pd.Series([False, True]),
    "float16": pd.Series([0.1, np.inf, None], dtype="float16"),
    "float32": pd.Series([0.1, 0.2, None], dtype="float32"),
    "Int64": pd.Series([2**62, 2**62 + 1, None], dtype="Int64"),
    "boolean": pd.Series([False, True, None], dtype="boolean"),
    "Float32": pd.Series([0.1, 0.2, None], dtype="Float32"),
    "arrow int": pd.Series([2**62, 2**62 + 1, None], dtype="int64[pyarrow]"),
    "arrow text": pd.Series(["", "a", None], dtype=pd.ArrowDtype(pa.string())),
    "arrow date": pd.Series([dt.date.min, dt.date.max, None], dtype=pd.ArrowDtype(pa.date32())),
    "inferred text": pd.Series(["B", "a", None]),
    "string": pd.Series(["a", "é", None], dtype="string[pyarrow]"),
    "object": pd.Series(["a", "b", None], dtype=object),
    "mixed objects": pd.Series([1, "1", None], dtype=object),
    "object booleans": pd.Series([False, True, None], dtype=object),
    "tuples": pd.Series([(1, "a"), (1, "b"), None]),
    "decimals": pd.Series([Decimal("0.1"), Decimal("0.20"), None]),
    "dates": pd.Series([dt.date(2024, 1, 1), dt.date(2024, 1, 2), None]),
    "seconds": pd.Series([*TIMES, None], dtype="datetime64[s]"),
    "zone": pd.Series(pd.DatetimeIndex([*TIMES, None], tz="Asia/Tokyo")),
    "offset": pd.Series(pd.to_datetime([*(time + "+05:30" for time in TIMES), None])),
    "durations": pd.Series(pd.to_timedelta(["-1h", "1h", None])),
    "periods": pd.Series(pd.PeriodIndex([*TIMES, None], freq="M")),
    "intervals": pd.Series(pd.arrays.IntervalArray.from_tuples([(2, 10), (10, 11), None])),
    "bins": pd.Series(pd.cut([5, 50, 500], [0, 2, 10, 100])),
    "ordered": pd.Series(pd.Categorical(["lo", "hi", None], ["no", "lo", "hi"], ordered=True)),
    "unordered": pd.Series(pd.Categorical(["a", "b", None], ["z", "b", "a"])),
}


@pytest.mark.usefixtures("_either_path")
@pytest.mark.parametrize("kind", KEYS)
def test_a_key_keeps_its_dtype_and_order(kind):
    keys = KEYS[kind].rename("key")
    places = np.array([*range(len(keys))][::-1] * 2)
    df = pd.DataFrame({"key": keys.iloc[places], "y": 0.0, "p": places})
    result = df.metrics.mae("y", "p", by="key")
    pd.testing.assert_series_equal(result["key"].dropna(), keys.dropna(), check_exact=True)
    assert result["key"].isna().tolist() == keys.isna().tolist()
    assert result["mae"].tolist() == list(range(len(keys)))
    result.loc[0, "key"] = result.loc[1, "key"] if kind != "tuples" else None

    pooled = df.metrics.mae("y", "p", by="key", total=True)
    assert pooled["is_total"].tolist() == [False] * len(keys) + [True]
    assert pooled["key"].tolist()[:2] == keys.tolist()[:2]
    assert pooled["key"][2:].isna().all()
    widened = {"int8": "Int8", "uint64": "UInt64", "bool": "boolean"}
    assert pooled["key"].dtype == widened.get(kind, keys.dtype)

    for total in (False, True):
        empty = df.head(0).metrics.mae("y", "p", by="key", total=total)
        assert len(empty) == total
        assert empty["key"].dtype == (pooled if total else result)["key"].dtype


@pytest.mark.parametrize("name", KEYED)
def test_every_table_restores_its_keys(name):
    df = pd.DataFrame(ROWS)
    expected = KEYED[name](df.metrics)
    months = {"a": pd.Period("2024-01"), "b": pd.Period("2024-02")}
    found = KEYED[name](df.metrics, df["g"].map(months).astype("period[M]"))
    assert found["g"].dtype == "period[M]"
    assert_same(found, expected.assign(g=expected["g"].map(months)))


@pytest.fixture
def df():
    times = pd.to_datetime(["2024-03-31", "2024-01-31", "2024-03-01", "2024-01-01", "2024-05-05"])
    data = {"p": [1.0, 2, 4, 8, 16], "y": 0, "g": list("babab"), "t": times}
    return pd.DataFrame(data, index=pd.Index([5, 3, 4, 1, 2], name="id"))


@pytest.mark.parametrize(
    "make",
    [
        lambda df: df["g"],
        lambda df: df["g"].sort_index(),
        lambda df: df["g"].head(3),
        lambda df: df["g"].to_numpy(),
        lambda df: df["g"].astype("string").array,
        lambda df: pd.Categorical(df["g"]),
        lambda df: df.index % 2,
        lambda df: lambda label: label % 2,
        lambda df: {5: "x", 3: "x", 4: "y"},
        lambda df: pd.cut(df["p"], [0, 2, 10]),
        lambda df: pd.qcut(df["p"], 2, labels=["low", "high"]),
        lambda df: df["t"].dt.to_period("Q"),
        lambda df: ["g", df["t"].dt.month],
        lambda df: pd.Grouper(key="g", sort=True),
        lambda df: pd.Grouper(level="id", sort=True),
        lambda df: pd.Grouper(key="t", freq="ME"),
        lambda df: pd.Grouper(key="t", freq="W", closed="left", label="left"),
        lambda df: [pd.Grouper(key="t", freq="45D"), "g"],
    ],
    ids=range(18),
)
def test_keys_group_as_in_pandas(df, make):
    by = make(df)
    expected = df.groupby(by, observed=True, dropna=False)["p"].mean().dropna()
    found = df.metrics.mae("y", "p", by=by).drop(columns=["n", "n_missing"])
    assert records(found) == records(expected.reset_index(name="mae"))


@pytest.mark.parametrize("zone", [None, "Europe/Paris", dt.timezone(dt.timedelta(hours=-3.5))])
def test_a_grouper_bins_an_index_in_local_time_and_keeps_gaps(zone):
    times = pd.DatetimeIndex([TIMES[1], None, TIMES[0]], tz=zone, name="t")
    df = pd.DataFrame({"y": 0, "p": [1, 2, 4]}, index=times)
    days = pd.DatetimeIndex(["2024-01-31", "2024-02-01"], tz=zone)
    result = df.metrics.mae("y", "p", by=pd.Grouper(freq="D"))
    assert records(result[["t", "mae"]]) == [[days[0], 4], [days[1], 1], [None, 2]]
    assert df.head(0).metrics.mae("y", "p", by=pd.Grouper(freq="D")).empty


@pytest.mark.parametrize("zone", ["Asia/Tokyo", dt.timezone(dt.timedelta(hours=9))])
def test_an_expression_reads_local_time_or_refuses(zone):
    df = pd.DataFrame({"y": 0, "p": [1, 2], "t": pd.DatetimeIndex(TIMES, tz=zone)})
    result = df.metrics.mae("y", "p", by=pl.col("t").dt.month())
    assert records(result[["t", "mae"]]) == [[1, 1], [2, 2]]
    half = df.assign(t=df["t"].dt.tz_convert(dt.timezone(dt.timedelta(hours=5.5))))
    with pytest.raises(fm.MetricsError, match=r'column "t" .*tz_convert'):
        half.metrics.mae("y", "p", by=pl.col("t").dt.month())
    assert half.metrics.mase("p", "y", order_by="t") == 1.5


def test_expressions_and_selectors_are_keys(df):
    by_size = df.metrics.mae("y", "p", by=(pl.col("p") > 3).alias("big"))
    assert records(by_size[["big", "mae"]]) == [[False, 1.5], [True, 28 / 3]]
    assert by_size["big"].dtype == bool
    for by in (cs.string(), pl.col("g"), cs.by_name("g")):
        found = df.astype({"g": "string"}).metrics.mae("y", "p", by=by)
        assert records(found[["g", "mae"]]) == [["a", 5], ["b", 7]]
        assert found["g"].dtype == "string"


def test_a_key_that_clashes_can_be_renamed_as_the_error_says(df):
    df = df.assign(n=df["t"].dt.to_period("Y"))
    with pytest.raises(fm.MetricsError, match=r'by=pl.col\("n"\).alias\("n_key"\)'):
        df.metrics.mae("y", "p", by="n")
    result = df.metrics.mae("y", "p", by=pl.col("n").alias("n_key"))
    assert records(result) == [[pd.Period("2024"), 5, 0, 6.2]]


@pytest.mark.parametrize(
    ("by", "message"),
    [
        (np.arange(3), "3 values for 5 rows"),
        (np.zeros((5, 2)), "one value for each row"),
        (pd.DataFrame({"a": range(5)}), "one value for each row"),
        ({"g"}, "one value for each row"),
        ([["g", "t"]], "2 values for 5 rows"),
        (pd.Series([1, 2], index=[5, 5], name="k"), '"k" has another index'),
        (pd.Series([1, 2], index=["u", "v"], name="k"), '"k" has another index'),
        (pd.Series([[1]] * 5, index=[5, 3, 4, 1, 2], name="k"), '"k" cannot be grouped'),
        (pd.Grouper(key="g", freq="D"), '"g" holds .* needs times'),
        (pd.Grouper(key="tt", freq="D"), 'Did you mean "t"'),
        (pd.Grouper(level="idd"), 'Did you mean "id"'),
        (["g", "g"], "same name as another key"),
        (cs.boolean(), "matches no column"),
        ([cs.boolean()], "matches no column"),
    ],
    ids=range(14),
)
def test_what_cannot_group_is_refused(df, by, message):
    with pytest.raises(fm.MetricsError, match=message):
        df.metrics.mae("y", "p", by=by)


@pytest.mark.parametrize(
    "keys",
    [
        pa.array(["b", "a", None, "b"], pa.string_view()),
        pa.array([b"b", b"a", None, b"b"], pa.binary_view()),
    ],
)
def test_arrow_views_as_polars_writes_them(keys):
    frame = pd.DataFrame({"g": pd.arrays.ArrowExtensionArray(keys), "y": [1, 2, 4, 5], "p": 0})
    found = frame.metrics.mae("y", "p", by="g")
    assert found["g"][:2].to_list() == [keys[1].as_py(), keys[0].as_py()]
    assert found["mae"].to_list() == [2, 3, 4]


@pytest.mark.parametrize("value", [[1], {"a": 1}, pa.MonthDayNano([1, 2, 3])])
def test_arrow_keys_that_have_no_order(value):
    frame = pd.DataFrame({"g": pd.arrays.ArrowExtensionArray(pa.array([value] * 2)), "y": 1})
    for ask in (lambda m: m.mae("y", "y", by="g"), lambda m: m.mae("g", "y")):
        with pytest.raises(fm.MetricsError, match='column "g"'):
            ask(frame.metrics)
