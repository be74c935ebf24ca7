"""Kappa's penalties count the steps of a scale, also over grades that no row has."""

import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import cohen_kappa_score

import frame_metrics as fm
from tests.support.agreement import assert_columns
from tests.support.hosts import HOSTS, call

FIRST, SECOND = [1, 1, 2, 2, 5, 5, 1, 2, 5, 2], [1, 2, 2, 1, 5, 2, 2, 2, 5, 5]
GRADES = [1, 2, 3, 4, 5]
NUMBERS = pl.DataFrame({"a": FIRST, "b": SECOND})
TEXT, SCALE = NUMBERS.cast(pl.String), pl.Enum([*"12345"])
each_penalty = pytest.mark.parametrize("penalty", ["linear", "quadratic"])


def expected(penalty, labels=GRADES):
    return cohen_kappa_score(FIRST, SECOND, weights=penalty, labels=labels)


@each_penalty
@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("ordered", ["ab", "a", "b"])
def test_an_ordered_type_keeps_its_unused_grades(host, penalty, ordered):
    df = TEXT.cast(dict.fromkeys(ordered, SCALE))
    assert_columns(call(host, df, "kappa", "a", ["b"], penalty=penalty), kappa=[expected(penalty)])


@each_penalty
@pytest.mark.parametrize("levels", [GRADES, [2, 1, 3, 5]])
def test_so_does_an_ordered_categorical_of_numbers(penalty, levels):
    df = NUMBERS.to_pandas().astype(pd.CategoricalDtype(levels, ordered=True))
    assert df.metrics.kappa("a", "b", penalty=penalty) == pytest.approx(expected(penalty, levels))


@each_penalty
def test_labels_win_over_the_type_and_hold_in_an_expression(penalty):
    score = fm.kappa("a", "b", penalty=penalty, labels=[*"2513"])
    assert_columns(TEXT.cast(SCALE).select(score), kappa=[expected(penalty, [2, 5, 1, 3])])


def test_resamples_keep_the_scale():
    given = NUMBERS.metrics.kappa("a", "b", penalty="quadratic", labels=GRADES, ci=0.9)
    assert given.equals(TEXT.cast(SCALE).metrics.kappa("a", "b", penalty="quadratic", ci=0.9))


@pytest.mark.parametrize("host", HOSTS)
def test_text_is_not_ranked_by_the_alphabet(host):
    df = pl.DataFrame({"a": ["low", "medium", "high"], "b": ["low", "high", "high"]})
    with pytest.raises(fm.MetricsError, match=r'has none: "high", "low", "medium".*labels='):
        call(host, df, "kappa", "a", ["b"], penalty="quadratic")
    found = call(host, df, "kappa", "a", ["b"], penalty="quadratic", labels=list(df["a"]))
    assert_columns(found, kappa=[cohen_kappa_score([0, 1, 2], [0, 2, 2], weights="quadratic")])
    # Two grades are one step apart in either order.
    assert_columns(call(host, df[::2], "kappa", "a", ["b"], penalty="quadratic"), kappa=[1])


def test_numbers_that_skip_a_grade_in_a_group_give_a_warning():
    complete = pl.DataFrame({"a": GRADES, "b": GRADES, "g": 0})
    with pytest.warns(fm.MetricsWarning, match="labels 1, 2, 5 .* one step apart"):
        table = pl.concat([complete, NUMBERS.with_columns(g=pl.lit(1, pl.Int32))]).metrics.kappa(
            "a", "b", penalty="linear", by="g"
        )
    assert_columns(table, kappa=[1, expected("linear", None)])
    assert (complete * 10).metrics.kappa("a", "b", penalty="linear") == 1


def test_a_label_that_is_no_grade_never_drops_out():
    with pytest.raises(fm.MetricsError, match="hold 5, not among 1, 2, 3"):
        NUMBERS.metrics.kappa("a", "b", penalty="linear", labels=[1, 2, 3])
    df = TEXT.with_columns(pl.col("a").replace("5", "2").cast(pl.Enum([*"123"])))
    with pytest.raises(fm.MetricsError, match=r'hold "5", not among "1", "2", "3".*labels='):
        df.metrics.kappa("a", "b", penalty="linear")


def test_grades_need_one_order():
    with pytest.raises(fm.MetricsError, match="a set, which has no order"):
        NUMBERS.metrics.kappa("a", "b", penalty="linear", labels=set(GRADES))
    df = TEXT.cast({"a": SCALE, "b": pl.Enum([*"21345"])})
    with pytest.raises(
        fm.MetricsError, match=r'different orders: "1", "2".* and "2", "1".*labels='
    ):
        df.metrics.kappa("a", "b", penalty="linear")
    found = df.metrics.kappa("a", "b", penalty="linear", labels=[*"12345"])
    assert found == pytest.approx(expected("linear"))
