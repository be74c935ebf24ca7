"""An error names the true cause, and its advice leads to the right score."""

import io
import re

import pandas as pd
import polars as pl
import pytest

import frame_metrics as fm
from tests.support.hosts import HOSTS, call

SCORES = [0.1, 0.4, 0.35, 0.8]


@pytest.mark.parametrize("metric", ["roc_auc", "gini", "brier"])
@pytest.mark.parametrize("amounts", [[0, 0, 120, 400], [0, 0, 120.5, 400], [0, 0, 1, 2]])
def test_amounts_are_not_told_to_name_one_of_them_positive(metric, amounts):
    frame = pl.DataFrame({"y": amounts, "s": SCORES}, strict=False)
    for score in (
        lambda: getattr(frame.metrics, metric)("y", "s"),
        lambda: getattr(frame.lazy().metrics, metric)("y", "s").collect(),
        lambda: frame.select(getattr(fm, metric)("y", "s")),
        lambda: frame.metrics.f1("y", pl.lit(1)),
    ):
        with pytest.raises(fm.MetricsError, match=r"For amounts, .* mae, .* > 0") as error:
            score()
        assert f"pos_label={amounts[-1]}" not in str(error.value)
    assert frame.metrics.roc_auc(pl.col("y") > 0, "s") == 0.75


@pytest.mark.parametrize("read", [pl.read_csv, pd.read_csv])
@pytest.mark.parametrize("cell", ["?", "1,234.5"])
@pytest.mark.parametrize(
    "score",
    [
        lambda m: m.mae("y", "s"),
        lambda m: m.mae("p", "s", weight="y"),
        lambda m: m.roc_auc("y", "s"),
        lambda m: m.roc_auc("y", "s", pos_label=1),
        lambda m: m.f1("y", "y"),
        lambda m: m.accuracy("y", "p"),
        lambda m: m.confusion_matrix("p", "y"),
        lambda m: m.log_loss("y", fm.class_scores({0: "s", 1: "s"})),
    ],
    ids=range(8),
)
def test_the_cell_that_makes_numbers_text_is_shown_and_not_offered_as_a_label(read, cell, score):
    frame = read(io.StringIO(f'y,p,s\n0,0,0.1\n1,1,0.8\n"{cell}",1,0.5\n'))
    with pytest.raises(fm.MetricsError, match="marker for missing values") as error:
        score(frame.metrics)
    assert f'"{cell}"' in str(error.value)
    assert f'pos_label="{cell}"' not in str(error.value)


@pytest.mark.parametrize("host", HOSTS)
def test_net_benefit_needs_probabilities_in_every_table(host):
    frame = pl.DataFrame({"y": [0, 1, 1], "s": [0.1, 0.6, 2.5]})
    with pytest.raises(fm.MetricsError, match=r"2\.5, but net_benefit needs probabilities"):
        call(host, frame, "threshold_table", "y", "s", [0.5], ["net_benefit"])
    with pytest.raises(fm.MetricsError, match=r"2\.5, but net_benefit needs probabilities"):
        call(host, frame, "best_threshold", "y", "s", "f1", at_least={"net_benefit": 0})


def test_a_lazy_frame_is_not_read_for_that_cell_and_the_error_says_how_to_find_it():
    frame = pl.LazyFrame({"y": ["1", "NA"], "p": 1})
    with pytest.raises(fm.MetricsError, match=r"\.cast\(pl.Float64, strict=False\) makes null"):
        frame.metrics.mae("y", "p")
    with pytest.raises(fm.MetricsError, match='"y" holds text'):
        frame.select(fm.mae("y", "p")).collect()


def test_a_column_that_arrives_empty_has_no_cell_to_blame():
    with pytest.raises(fm.MetricsError, match='"p" is empty'):
        pl.read_csv(io.StringIO("y,p\n1,\n")).metrics.mae("y", "p")


@pytest.mark.parametrize("read", [pl.read_csv, pd.read_csv])
@pytest.mark.parametrize("separator", [";", "\t"])
def test_a_file_that_was_read_as_one_column(read, separator):
    frame = read(io.StringIO("y,p\n1,2\n".replace(",", separator)))
    with pytest.raises(fm.MetricsError, match=re.escape(f"own separator, {separator!r}")):
        frame.metrics.mae("y", "p")
