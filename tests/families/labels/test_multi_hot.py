"""Multi-hot lists are refused as tags, and scored once their places have names."""

import numpy as np
import polars as pl
import pytest
from sklearn import metrics as sk

import frame_metrics as fm
from tests.families.search.lists import call

HOSTS = ["polars", "pandas", "lazy", "duckdb"]
TRUTH = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 1, 1]])
PRED = np.array([[1, 0, 0], [1, 0, 0], [0, 1, 1], [0, 1, 1]])
FRAME = pl.DataFrame(
    {
        "hot": TRUTH.tolist(),
        "guess": PRED.tolist(),
        "tags": [np.flatnonzero(row).tolist() for row in TRUTH],
        "s": (0.1 + 0.8 * PRED).tolist(),
    }
)
SCORES = fm.class_scores("s", labels=[0, 1, 2])
REFUSED = pytest.raises(fm.MetricsError, match=r"multi-hot.*fm.label_set\(column, labels=")


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize(
    ("name", "truth", "pred", "options"),
    [
        ("roc_auc", "hot", SCORES, {"average": "micro"}),
        ("roc_auc", "hot", fm.class_scores("s", labels=[*"abc"]), {}),
        ("log_loss", "hot", SCORES, {"pos_label": 1}),
        ("roc_curve", "hot", SCORES, {"thresholds": [0.5]}),
        ("f1", "hot", SCORES, {"threshold": 0.5, "average": "macro"}),
        ("f1", "hot", "guess", {"pos_label": 1}),
        ("accuracy", "hot", "tags", {}),
        ("accuracy", "tags", "hot", {}),
        ("hamming_loss", "tags", ["tags", "hot"], {}),
        ("classification_report", "tags", "hot", {}),
    ],
)
def test_either_side_is_refused(host, name, truth, pred, options):
    with REFUSED:
        call(host, FRAME, name, truth, pred, **options)


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize(
    "dtype", [pl.List(pl.Int8), pl.Array(pl.Float32, 3), pl.List(pl.Boolean)], ids=str
)
def test_the_advice_gives_the_right_score(host, dtype):
    frame = FRAME.cast({"hot": dtype, "guess": dtype})
    with REFUSED:
        call(host, frame, "evaluate", "hot", "guess", ["accuracy"])
    named = [fm.label_set(name, labels=[0, 1, 2]) for name in ("hot", "guess")]
    found = call(host, frame, "evaluate", *named, ["f1"], average="macro")
    assert found["f1"].item() == pytest.approx(sk.f1_score(TRUTH, PRED, average="macro"))


def test_series_and_expressions():
    with REFUSED:
        fm.f1(FRAME["hot"], FRAME["guess"], pos_label=1)
    with REFUSED:
        FRAME.select(fm.f1("hot", "guess", pos_label=1))
    named = [fm.label_set(FRAME[name], labels=[*"abc"]) for name in ("hot", "guess")]
    assert fm.hamming_loss(*named) == sk.hamming_loss(TRUTH, PRED)


@pytest.mark.parametrize("host", HOSTS)
def test_two_places(host):
    with REFUSED:
        call(host, pl.DataFrame({"y": [[1, 0], [0, 1], None]}), "evaluate", "y", "y", ["accuracy"])


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize(
    "tags", [[[0], [1, 0], []], [[0, 1], [0, 1]], [[0, 1, 1]] * 1500 + [[0, 1, 2]]]
)
def test_the_tags_0_and_1_are_tags(host, tags):
    found = call(host, pl.DataFrame({"y": tags}), "evaluate", "y", "y", ["accuracy"])
    assert found["accuracy"].item() == 1
