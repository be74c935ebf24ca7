"""Columns as the readers of CSV files and spreadsheets leave them."""

import datetime as dt
import io

import pandas as pd
import polars as pl
import pytest

import frame_metrics as fm
from tests.support.clean import records

READERS = {
    "polars": lambda text: pl.read_csv(text.encode()),
    "scan": lambda text: pl.scan_csv(text.encode()),
    "pandas": lambda text: pd.read_csv(io.StringIO(text)),
    "nullable": lambda text: pd.read_csv(io.StringIO(text), dtype_backend="numpy_nullable"),
    "arrow": lambda text: pd.read_csv(io.StringIO(text), dtype_backend="pyarrow"),
}


@pytest.fixture(params=READERS)
def read(request):
    return READERS[request.param]


@pytest.mark.parametrize("cell", ["1,5", "#DIV/0!", "12%", "$3.50", "-", "1 200"])
def test_numbers_read_as_text_are_refused_with_the_cell_to_blame(read, cell):
    frame = read("y,odd\n" + "1,-2.5e-3\n0,3\n" * 40 + f'1,"{cell}"\n')
    for call in (
        lambda m: m.mae("odd", "y"),
        lambda m: m.roc_auc("y", "odd"),
        lambda m: m.f1("y", "odd", threshold=0.5),
        lambda m: m.f1("y", "odd"),
        lambda m: m.accuracy("odd", "y"),
        lambda m: m.mae("y", "y", weight="odd"),
        lambda m: m.threshold_table("y", "odd"),
        lambda m: m.silhouette(["odd"], "y"),
    ):
        with pytest.raises(fm.MetricsError, match='column "odd" holds text') as error:
            call(frame.metrics)
        assert isinstance(frame, pl.LazyFrame) or f'"{cell}"' in str(error.value)


def test_a_late_cell_is_found_too():
    frame = pl.DataFrame({"y": 1, "odd": [None] * 100 + ["2"] * 100_000 + ["n/a"]})
    with pytest.raises(fm.MetricsError, match='such as "n/a"'):
        frame.metrics.mae("y", "odd")


def test_labels_that_a_gap_made_floats_are_still_0_and_1(read):
    metrics = read("y,p\n1.0,1\n,1\n0.0,1\n1.0,0\n0.0,0\n1.0,1\n").metrics
    assert records(metrics.f1("y", ["p"])) == [["p", 5, 1, pytest.approx(2 / 3)]]
    assert records(metrics.recall("y", ["p"], pos_label=0)) == [["p", 5, 1, 0.5]]
    cells = records(metrics.confusion_matrix("y", "p"))
    assert str(cells) == "[[0, 0, 1], [0, 1, 1], [1, 0, 1], [1, 1, 2]]"
    assert [row[1] for row in records(metrics.classification_report("y", "p"))[:2]] in (
        [0, 1],
        ["0", "1"],
    )


def test_true_and_false_with_a_gap_equal_1_and_0(read):
    metrics = read("y,p\nTRUE,1\n,1\nFALSE,1\nTRUE,0\nTRUE,1\n").metrics
    assert records(metrics.accuracy("y", ["p"])) == [["p", 4, 1, 0.5]]


def test_empty_rows_and_columns_are_missing(read):
    metrics = read("y,p,none\n1,2,\n,,\n3,5,\n,,\n").metrics
    assert records(metrics.mae("y", ["p"])) == [["p", 2, 2, 1.5]]


@pytest.mark.parametrize("spelling", ["Cat", "cat ", " CAT", "cat\N{NO-BREAK SPACE}"])
@pytest.mark.parametrize(
    "call",
    [
        lambda m: m.accuracy("y", ["p"]),
        lambda m: m.f1("y", ["p"], average="macro"),
        lambda m: m.recall("y", ["p"], pos_label="dog"),
        lambda m: m.mcc("y", ["p"]),
        lambda m: m.confusion_matrix("y", "p"),
        lambda m: m.classification_report("y", "p"),
    ],
    ids=range(6),
)
def test_labels_that_differ_in_case_or_spaces_are_named_in_a_warning(read, call, spelling):
    frame = read(f'y,p\ncat,"{spelling}"\ndog,dog\ncat,dog\n')
    with pytest.warns(fm.MetricsWarning, match=f'"cat" and "{spelling}"') as caught:
        records(call(frame.metrics))
    assert len(caught) == 1
    assert isinstance(frame, pl.LazyFrame) or caught[0].filename == __file__


def test_case_that_tells_labels_apart_in_both_columns_is_no_cause_to_warn(read):
    assert records(read("y,p\na,a\nA,A\na,A\nA,A\n").metrics.accuracy("y", ["p"]))[0][-1] == 0.75


@pytest.mark.parametrize("cell", ["n/a", " 3", dt.datetime(2024, 3, 1), dt.time(1, 30)], ids=str)
def test_a_spreadsheet_cell_of_another_kind_is_named(cell):
    # read_excel keeps each cell's own type.
    for cells in ([1, 2.5, cell], [cell, 1, 2.5], [cell, 1, 2]):
        frame = pd.DataFrame({"y": cells, "p": 1})
        with pytest.raises(fm.MetricsError, match=f'column "y" .*{cell}'):
            frame.metrics.mae("y", "p")


def test_a_header_with_stray_spaces_is_suggested(read):
    with pytest.raises(fm.MetricsError, match='Did you mean " p "'):
        read("y, p \n1,1\n").metrics.mae("y", "p")
