"""Classes that a model neglects."""

import numpy as np
import polars as pl
import pytest

import frame_metrics as fm
from tests.report.test_best import RISKS, found

pytestmark = pytest.mark.usefixtures("without_charts")

PETS = np.repeat(["cat", "dog", "hen"], [500, 400, 100])
DF = pl.DataFrame(
    {
        "y": PETS,
        "never": np.where(PETS == "hen", "dog", PETS),
        "seldom": np.where(np.arange(1000) < 998, np.where(PETS == "hen", "cat", PETS), "hen"),
        "sound": np.roll(PETS, 30),
    }
)


@pytest.mark.parametrize("weight", [None, pl.lit(0.001)])
def test_each_model_that_neglects_a_class_is_at_fault(weight):
    report = DF.metrics.report("y", ["never", "seldom", "sound"], weight=weight, ci=None)
    sentences = dict(found(report, kind="class", level="fault")["model", "sentence"].rows())
    assert sentences.keys() == {"never", "seldom"}
    assert (
        'never predicts the class "hen", which makes up 10.0% of the truth.' in sentences["never"]
    )
    assert "almost never" in sentences["seldom"]
    assert "and 0.20% of the predictions" in sentences["seldom"]


def test_a_class_of_a_few_rows_may_be_missed():
    assert found(DF.head(903).metrics.report("y", "never", ci=None), kind="class").is_empty()


def test_true_probabilities_may_never_put_a_rare_class_first():
    shares = fm.class_scores({"cat": pl.lit(0.5), "dog": pl.lit(0.4), "hen": pl.lit(0.1)})
    level, sentence = found(DF.metrics.report("y", shares), kind="class")["level", "sentence"].row(
        0
    )
    assert level == "note"
    assert 'the classes "dog" and "hen"' in sentence


def test_a_threshold_that_no_row_reaches_is_a_note():
    thresholds = {"blurred": 0.99, "calibrated": 0.5}
    report = RISKS.metrics.report("y", [*thresholds], threshold=thresholds, ci=None)
    assert found(report, kind="class")["level", "model"].rows() == [("note", "blurred")]


def test_models_that_miss_most_of_a_class_share_a_note():
    shy = np.where((PETS == "hen") & (np.arange(1000) < 980), "cat", PETS)
    report = DF.with_columns(a=shy, b=shy).metrics.report("y", ["a", "b", "sound"], ci=None)
    ((level, sentence),) = found(report, kind="class")["level", "sentence"].rows()
    assert level == "note"
    assert 'a and b miss most of the class "hen": their recalls are 20.0% and 20.0%.' in sentence


def test_a_threshold_that_misses_most_positives_is_a_note():
    df = pl.DataFrame({"y": np.arange(200) >= 100, "score": np.arange(200.0)})
    (sentence,) = found(df.metrics.report("y", "score", threshold=189.5), kind="class")["sentence"]
    assert sentence.startswith("score misses most of the positives: its recall is 10.0%.")
