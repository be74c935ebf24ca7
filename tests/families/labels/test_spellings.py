"""A second spelling of the positive label is refused, and never counts as negative."""

import polars as pl
import pytest

import frame_metrics as fm
from tests.support.hosts import HOSTS, call

SPELLINGS = ["Spam", "spam ", "\tSPAM", "sp am", "\N{NO-BREAK SPACE}spam"]


def mail(twin, usual=("spam", "ham"), n=4):
    """The twin comes last, and has the highest score."""
    labels = pl.Series([*usual] * (n // len(usual)) + [None, twin])
    return pl.DataFrame({"y": labels, "s": pl.linear_space(0.1, 0.9, len(labels), eager=True)})


def refused(twin, label="spam"):
    return pytest.raises(fm.MetricsError, match=f'holds "{twin}", .* pos_label="{label}"')


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("roc_auc", {}),
        ("brier", {}),
        ("recall", {"threshold": 0.5}),
        ("precision", {"at": {"recall": 0.5}}),
        ("threshold_table", {}),
        ("calibration_curve", {}),
        ("best_threshold", {"maximize": "f1"}),
    ],
)
def test_in_metrics_and_tables_of_scores(host, method, options):
    with refused("Spam"):
        call(host, mail("Spam"), method, "y", "s", pos_label="spam", **options)


@pytest.mark.parametrize("twin", SPELLINGS)
@pytest.mark.parametrize(
    "dtype", [pl.String, pl.Categorical, pl.Enum([*SPELLINGS, "spam", *"abcdefg"])]
)
@pytest.mark.parametrize("usual", [("spam", "a"), ("spam", *"abcdefg")], ids=["two", "many"])
def test_in_any_spelling_and_type_however_late_it_comes(twin, dtype, usual):
    frame = mail(twin, usual, 400).cast({"y": dtype})
    with refused(twin):
        frame.metrics.brier("y", "s", pos_label="spam")
    with refused(twin):
        frame.lazy().metrics.brier("y", "s", pos_label="spam").collect()
    with refused(twin):
        frame.select(fm.brier("y", "s", pos_label="spam"))


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("pair", [("y", "p"), ("p", "y"), ("y", "y")], ids="".join)
def test_among_true_or_predicted_labels(host, pair):
    frame = mail("spam ").with_columns(p=pl.col("y").str.strip_chars())
    with refused("spam "):
        call(host, frame, "f1", *pair, pos_label="spam")


def test_the_ways_out():
    frame = mail("Spam ")
    tidy = pl.col("y").str.strip_chars().str.to_lowercase()
    assert frame.metrics.tp(tidy, "s", threshold=0, pos_label="spam") == 3
    assert frame.metrics.tp(pl.col("y") == "spam", "s", threshold=0) == 2


def test_what_is_no_fault():
    for other in ("spam2", "no spam", "Ham"):
        assert mail(other).metrics.tp("y", "s", threshold=0, pos_label="spam") == 2
    unused = pl.col("y") != "Spam"
    assert mail("Spam").metrics.tp("y", "s", threshold=0, pos_label="spam", weight=unused) == 2
    letters = pl.DataFrame({"y": [*"aAa"], "a": [0.9, 0.2, 0.6], "A": [0.1, 0.8, 0.4]})
    assert letters.metrics.roc_auc("y", fm.class_scores({"a": "a", "A": "A"}), pos_label="a") == 1
