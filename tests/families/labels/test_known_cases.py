"""Small cases of labels whose answers can be worked out on paper, on every host."""

import numpy as np
import polars as pl
import pytest

import frame_metrics as fm
from tests.support.agreement import assert_columns
from tests.support.hosts import HOSTS, call
from tests.support.known import CAT_FROM_60, PETS, assert_one_number, assert_scores, two_by_two

pytestmark = pytest.mark.parametrize("host", HOSTS)


def test_text_labels_at_a_threshold(host):
    assert_scores(host, PETS, "s", CAT_FROM_60, tp=[3], fp=[1], fn=[3], tn=[3], accuracy=[0.6])
    rates = {"precision": [0.75], "recall": [0.5], "specificity": [0.75], "f1": [0.6]}
    assert_scores(host, PETS, "s", CAT_FROM_60, **rates)


def test_rates_of_a_two_by_two_table(host):
    rates = {"fpr": [0.2], "recall": [0.65], "precision": [13 / 19], "npv": [24 / 31]}
    assert_scores(host, two_by_two(24, 6, 7, 13), "p", accuracy=[0.74], **rates)


def test_a_class_absent_from_a_group(host):
    frame = pl.DataFrame({"g": [1, 1, 1, 2], "y": [*"aabc"], "p": [*"aabc"]})
    table = call(host, frame.cast({"y": pl.Categorical}), "f1", "y", "p", by="g", average="macro")
    assert_columns(table, f1=[1, 1])


NUMBERS = {
    "F2": (PETS, "fbeta", {"beta": 2, **CAT_FROM_60}, 15 / 28),
    "large counts": (two_by_two(400_000, 100_000, 100_000, 400_000), "mcc", {}, 0.6),
}


@pytest.mark.parametrize("case", NUMBERS.values(), ids=NUMBERS)
def test_one_number(host, case):
    assert_one_number(host, *case)


@pytest.mark.parametrize("heavy", range(4))
def test_light_rows_count_beside_a_heavy_one(host, heavy):
    weights = [1e12 / 3 if cell == heavy else 0.1 * (cell + 1) for cell in range(4)]
    tp, fp, fn, tn = weights
    frame = pl.DataFrame({"y": [1, 0, 1, 0], "p": [1, 1, 0, 0], "w": weights})
    metrics = ["mcc", fm.metric("specificity", average="macro")]
    table = call(host, frame, "evaluate", "y", "p", metrics, weight="w")
    spread = (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)
    assert_columns(table, mcc=[(tp * tn - fp * fn) / np.sqrt(spread)])
    assert_columns(table, specificity=[(tp / (tp + fn) + tn / (tn + fp)) / 2])
