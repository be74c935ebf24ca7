"""A diagnosis mixes units from row to row, and its table and chart must read well all the same."""

import io

import pandas as pd
import polars as pl
import pytest

import frame_metrics as fm
from frame_metrics._display.drawing.labels import BREAK
from tests.display.gallery import example, marks, texts
from tests.display.reading import notes
from tests.display.stored_results import DASH, Read

FAULTS = pl.DataFrame(
    [
        ("a", "bias", "shop = c", 90, 120_400.2, 131_000.0, None, 0.412, 1e-9),
        ("a", "slope", "all rows", 900, 0.52, 1.0, None, 0.2, 0.004),
        ("a", "beaten", "hour < 6", 80, 3.1412, 3.1408, "b", 0.0004, 0.03),
        ("a", "noise", "hour >= 20", 70, 25.0, 8.0, None, None, 0.01),
        ("b", "bias", "shop = d", 60, 0.0, 0.0123, "7", 0.1, 0.02),
        ("b", "slope", "shop = e", 60, 1.8, 1.0, None, 0.05, 0.02),
        ("b", "slope", "shop = f", 60, -0.9, 1.0, None, 0.04, 0.02),
    ],
    ["model", "kind", "slice", "n", "observed", "expected", "other", "gain", "p_value"],
    orient="row",
)


def test_each_row_has_digits_that_tell_its_numbers_apart():
    read = Read(FAULTS.head(5))
    assert read.column("observed") == ["120,400", "0.520", "3.1412", "25.00", "0.0000"]
    assert read.column("expected") == ["131,000", "1.000", "3.1408", "8.00", "0.0123"]
    assert read.column("gain") == ["41.2%", "20.0%", "0.04%", DASH, "10.0%"]
    assert read.column("other") == [DASH, DASH, "b", DASH, "7"]


def test_other_is_left_out_where_no_row_has_one():
    assert "other" not in Read(FAULTS.head(2)).head[0]


def test_captions_say_what_was_seen():
    assert marks(fm.plot(FAULTS))["caption"].str.split(BREAK).to_list() == [
        ["shop = c", "Bias: observed 120,400, expected 131,000"],
        ["all rows", "Too bold: the slope is 0.520, and should be 1"],
        ["hour < 6", "Beaten by b: scores 3.1412, against 3.1408"],
        ["hour >= 20", "Noise: scores 25.00, against 8.00 in like rows"],
        ["shop = d", "Bias (7): observed 0.0000, expected 0.0123"],
        ["shop = e", "Too timid: the slope is 1.80, and should be 1"],
        ["shop = f", "Reversed: the slope is \N{MINUS SIGN}0.900, and should be 1"],
    ]


@pytest.mark.parametrize("read", [pl.read_csv, pd.read_csv], ids=["polars", "pandas"])
def test_a_class_that_is_a_number_survives_a_file(read):
    table = FAULTS.filter(model="b")
    stored = read(io.StringIO(table.write_csv()))
    assert marks(fm.plot(stored))["caption"].equals(marks(fm.plot(table))["caption"])
    assert Read(stored).body == Read(table).body


def test_noise_alone_is_no_fault():
    chart = fm.plot(FAULTS.filter(kind="noise"))
    assert notes(chart) == "No fault is shown beyond chance. Noise is no fault, and has no bar"
    assert DASH not in texts(chart)


def test_an_empty_diagnosis_says_that_no_fault_is_shown():
    chart = example().metrics.plot.diagnose("value", "value", "kind")
    assert "No fault is shown beyond chance" in texts(chart)


def test_a_model_without_faults_is_named():
    chart = example(400).metrics.plot.diagnose("value", {"old": "pred", "exact": "value"}, "kind")
    assert notes(chart).startswith("No fault is shown for exact")
    assert "old" in texts(chart)


def test_many_small_gains_do_not_lengthen_a_large_one():
    read = Read(FAULTS.head(3).with_columns(gain=pl.Series([0.2399, 0.0048, 0.0021])))
    assert read.column("gain") == ["24.0%", "0.5%", "0.2%"]
