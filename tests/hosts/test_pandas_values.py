"""Every way that pandas holds values gives the result of a clean polars frame."""

import datetime as dt
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.metrics import cohen_kappa_score

import frame_metrics as fm
from tests.support.clean import (
    NUMBER_CALLS,
    NUMBERS,
    TEXT,
    TEXT_CALLS,
    WHOLE,
    assert_same,
    clean_result,
    records,
)

pytestmark = pytest.mark.usefixtures("_either_path")


def objects(convert, gap=None):
    return lambda values: pd.Series([gap if v is None else convert(v) for v in values], dtype="O")


def typed(dtype):
    return lambda values: pd.Series(values, dtype=dtype)


def arrow(convert):
    return lambda values: pd.Series(pd.arrays.ArrowExtensionArray(convert(values)))


def gaps_of_both_kinds(values):
    gaps = iter([np.nan, None])
    return pa.array([next(gaps) if value is None else float(value) for value in values])


def reversed_dictionary(values):
    levels = sorted({value for value in values if value is not None}, reverse=True)
    codes = [None if value is None else levels.index(value) for value in values]
    return pa.DictionaryArray.from_arrays(pa.array(codes, pa.int8()), levels)


def unsorted_levels(*unused):
    return lambda values: pd.Categorical(
        values, [*unused, *sorted(set(values) - {None}, reverse=True)]
    )


NUMBER_FORMS = {
    **{
        dtype: typed(dtype)
        for dtype in (
            *("float16", "float32", "longdouble", "Int8", "UInt8", "UInt64", "Float32", "Float64"),
            *("int8[pyarrow]", "uint64[pyarrow]", "double[pyarrow]", "category"),
        )
    },
    "big-endian": lambda values: np.array(values, ">f8"),
    "arrow NaN and null": arrow(gaps_of_both_kinds),
    "arrow chunks": arrow(lambda v: pa.chunked_array([v[:5], [], v[5:]], pa.int64())),
    "arrow dictionary": arrow(reversed_dictionary),
    "arrow decimal": arrow(lambda v: pa.array(v, pa.decimal128(10, 2))),
    "arrow wide decimal": arrow(lambda v: pa.array(v, pa.decimal256(50, 2))),
    "objects": objects(int),
    "objects with NA": objects(float, pd.NA),
    "objects with NaN": objects(np.int16, np.nan),
    "decimals": objects(Decimal, np.nan),
    "fractions": objects(Fraction),
    "mixed numbers": objects(lambda v: {0: False, 1: 1.0, 2: Decimal(2)}.get(v, v)),
    "unused levels": unsorted_levels(77),
    "sparse": lambda values: pd.arrays.SparseArray(np.array(values, float)),
    "sparse zeros": lambda values: pd.arrays.SparseArray(np.array(values, float), fill_value=0),
    "sparse integers": lambda v: pd.Series(v, dtype=float).astype(pd.SparseDtype(int, np.nan)),
}
TEXT_FORMS = {
    "object": objects(str),
    "object with NaN": objects(str, np.nan),
    "object with NA": objects(np.str_, pd.NA),
    "inferred": pd.Series,
    "string[python]": typed("string[python]"),
    "string[pyarrow]": typed("string[pyarrow]"),
    "arrow": arrow(pa.array),
    "arrow dictionary": arrow(reversed_dictionary),
    "category": typed("category"),
    "unused levels": unsorted_levels("unused"),
    "sparse": lambda values: pd.arrays.SparseArray(objects(str, np.nan)(values)),
}


def assert_all_same(calls, columns, data):
    for call in calls:
        assert_same(call(pd.DataFrame(columns).metrics), clean_result(call, data))


@pytest.mark.parametrize("form", NUMBER_FORMS)
def test_numbers(form):
    columns = {name: NUMBER_FORMS[form](values) for name, values in NUMBERS.items()}
    assert_all_same(NUMBER_CALLS, columns, NUMBERS)


@pytest.mark.parametrize("dtype", ["int8", "uint8", "uint64", ">i4", "Sparse[int]"])
def test_integers_without_gaps(dtype):
    columns = {name: pd.Series(values).astype(dtype) for name, values in WHOLE.items()}
    assert_all_same(NUMBER_CALLS, columns, WHOLE)


@pytest.mark.parametrize("dtype", ["boolean", "bool[pyarrow]", "object", "category"])
def test_booleans_with_gaps(dtype):
    flags = {name: [None if v is None else bool(v) for v in NUMBERS[name]] for name in "yp"}
    columns = {name: pd.Series(values, dtype=dtype) for name, values in flags.items()}
    assert_all_same(NUMBER_CALLS, NUMBERS | columns, NUMBERS | flags)


@pytest.mark.parametrize("form", TEXT_FORMS)
@pytest.mark.parametrize("names", ["ypg", "y", "p"])
def test_text(form, names):
    columns = {name: TEXT_FORMS[form](TEXT[name]) for name in names}
    assert_all_same(TEXT_CALLS, TEXT | columns, TEXT)


@pytest.mark.parametrize("dtype", ["object", "float64", "Int64", "string", "category"])
def test_a_column_of_gaps_has_no_answer(dtype):
    df = pd.DataFrame({"y": pd.Series([None, None], dtype=dtype)}).assign(p=lambda df: df.y)
    assert records(df.metrics.accuracy("y", "p", by="y")) == [[None, 0, 2, None]]


@pytest.mark.parametrize("form", ["category", "arrow"])
def test_ordered_levels_keep_their_order_though_each_column_lacks_one(form):
    levels, y, p = ["low", "mid", "high"], [0, 2, 2, 0, 2], [0, 1, 1, 1, 0]

    def column(codes):
        values = pd.Categorical.from_codes(codes, levels, ordered=True)
        return values if form == "category" else arrow(pa.array)(values)

    df = pd.DataFrame({"y": column(y), "p": column(p)})
    expected = cohen_kappa_score(y, p, weights="quadratic")
    assert df.metrics.kappa("y", "p", penalty="quadratic") == pytest.approx(expected)
    assert list(df.metrics.confusion_matrix("y", "p", wide=True)) == ["actual", *levels]


def test_integers_beyond_int64_stay_distinct_labels():
    for big in (2**63, 2**70):
        df = pd.DataFrame({"y": [big, big + 1, None], "p": [big, big, big]}, dtype=object)
        assert df.metrics.accuracy("y", "p") == 0.5


@pytest.mark.parametrize(
    "labels", [[2**70, 2**70 + 1], [dt.date(2024, 1, 1), dt.date(2024, 1, 2)], [False, True]]
)
def test_labels_come_back_as_they_were_given(labels):
    df = pd.DataFrame({"y": labels, "p": labels})
    assert df.metrics.class_distribution("y")["label"].tolist() == labels
    assert df.metrics.classification_report("y", "p")["label"].dropna().tolist() == labels


@pytest.mark.parametrize("months", [[11, 12, 1, 2], ["Nov", "Dec", "Jan", "Feb"]])
def test_ordered_levels_put_rows_in_their_order(months):
    month = pd.Categorical(months, months, ordered=True)
    df = pd.DataFrame({"month": month, "y": [0, 1, 2, 3], "p": [1, 2, 3, 4]}).iloc[[2, 0, 3, 1]]
    assert df.metrics.mase("y", "p", order_by="month") == 1
    assert df.metrics.split(1, order_by="month")[1]["y"].tolist() == [3]


def test_an_unused_level_of_another_kind_does_no_harm():
    df = pd.DataFrame({"y": pd.Categorical([1, 2], [1, "n/a", 2]), "p": [1, 5]})
    assert df.metrics.mae("y", "p") == 1.5


def test_undecodable_text_is_named():
    df = pd.DataFrame({"y": [b"caf\xe9".decode(errors="surrogateescape")]}, dtype=object)
    with pytest.raises(fm.MetricsError, match=r'column "y" holds .caf.* encoding'):
        df.metrics.accuracy("y", "y")


@pytest.mark.parametrize("gap", [None, np.nan])
def test_arrays_in_cells_are_embeddings(gap):
    cells = [np.array([0.0, 1]), np.array([0.0, 3]), np.array([5.0, 1]), gap]
    df = pd.DataFrame({"e": cells, "k": [0, 0, 1, 1]})
    assert records(df.metrics.inertia("e", ["k"])) == [["k", 3, 1, 2]]


@pytest.mark.parametrize(
    "values",
    [
        [1, "1"],
        ["a", b"a"],
        [1.5, "n/a"],
        [1j, 2j],
        [object(), object()],
        [pd.Timestamp("2024-01-01"), 1],
        pd.Categorical([1, "a"]),
    ],
    ids=range(7),
)
def test_values_of_no_one_kind_are_refused(values):
    df = pd.DataFrame({"odd": values})
    for metric in (df.metrics.mae, df.metrics.accuracy):
        with pytest.raises(fm.MetricsError, match=r'column "odd" holds .* Convert'):
            metric("odd", "odd")
