"""Which label is positive, when two labels are equal, and when a score meets a threshold."""

from datetime import date, datetime
from decimal import Decimal
from math import inf

import polars as pl
import pytest

import frame_metrics as fm
from tests.support.agreement import assert_columns
from tests.support.hosts import HOSTS, call

each_way = pytest.mark.parametrize("way", [*HOSTS, "expression"])
SCORES = [0.9, 0.2, 0.4, 0.6]
# One of each way to find the positive rows, and its value where rows 0 and 2 are positive.
BINARY = [("recall", {"threshold": 0.5}, 0.5), ("roc_auc", {}, 0.75), ("brier", {}, 0.1925)]


def score(way, name, y, p, **options):
    frame = pl.DataFrame({"g": 0, "y": y, "p": p})
    if way == "expression":
        return frame.select(getattr(fm, name)("y", "p", **options)).item()
    return call(way, frame, name, "y", "p", by="g", **options)[name].item()


@each_way
@pytest.mark.parametrize(
    ("yes", "no", "pos_label"),
    [
        (True, False, None),
        (1, 0, None),
        (1.0, -0.0, None),
        (1, -1, None),
        (0, 1, 0),
        (False, True, False),
        (True, False, 1),
        (1, 0, True),
        (2, 1, 2.0),
        (2**53 + 1, 2**53, 2**53 + 1),
        ("", "ok", ""),
        (date(2020, 1, 1), date(2020, 1, 2), date(2020, 1, 1)),
    ],
)
def test_the_positive_label(way, yes, no, pos_label):
    if way == "pandas" and isinstance(yes, date):  # pandas holds dates as timestamps.
        pos_label = datetime(2020, 1, 1)
    y = [yes, no, yes, no]
    for name, options, expected in BINARY:
        assert score(way, name, y, SCORES, pos_label=pos_label, **options) == pytest.approx(
            expected
        )
    assert score(way, "recall", y, [yes, no, no, no], pos_label=pos_label) == 0.5


@each_way
@pytest.mark.parametrize("y", [[1, 2, 1, 2], [-1, 0, 1, 1], [*"nyny"], [*"0101"], [2, 2, 2, 2]])
def test_a_positive_label_is_not_guessed(way, y):
    for name, options, _ in BINARY:
        with pytest.raises(fm.MetricsError, match=rf'"y".* "?{y[1]}\b.*pos_label='):
            score(way, name, y, SCORES, **options)
    with pytest.raises(fm.MetricsError, match=r'pos_label=.*average="macro"'):
        score(way, "f1", y, y)


@pytest.mark.parametrize("host", HOSTS)
def test_a_positive_label_that_never_occurs(host):
    for name, p, options in [("f1", [*"abab"], {})] + [(n, SCORES, o) for n, o, _ in BINARY]:
        with pytest.raises(fm.MetricsError, match=r'pos_label="A" never occurs.*"a", "b"'):
            score(host, name, [*"abab"], p, pos_label="A", **options)
    # A truth of one label may be a batch without positives.
    assert score(host, "fp", [*"aaaa"], [*"abab"], pos_label="b") == 2
    assert score(host, "fp", [*"aaaa"], SCORES, pos_label="b", threshold=0.5) == 2


@pytest.mark.parametrize("host", HOSTS)
def test_the_labels_of_all_groups_are_judged_together(host):
    frame = pl.DataFrame({"g": [1, 1, 2, 2], "y": [0, 1, -1, 1], "s": SCORES})
    for method in ("roc_auc", "brier", "threshold_table", "calibration_curve"):
        with pytest.raises(fm.MetricsError, match="-1, 0, 1"):
            call(host, frame, method, "y", "s", by="g")


NUMBERS = [pl.Boolean, pl.UInt8, pl.Int64, pl.UInt64, pl.Float32, pl.Float64, pl.Decimal(5, 2)]
TEXTS = [pl.String, pl.Categorical, pl.Enum(["0", "1"]), pl.Enum(["2", "1", "0"])]


@each_way
@pytest.mark.parametrize("dtypes", [NUMBERS, TEXTS], ids=["numbers", "text"])
def test_labels_compare_by_value(way, dtypes):
    y, p = pl.Series([1, 1, 0, 1]), pl.Series([0, 1, 0, 1])
    y, p = (y.cast(pl.String), p.cast(pl.String)) if dtypes is TEXTS else (y, p)
    for of_y in dtypes:
        for of_p in dtypes:
            assert score(way, "accuracy", y.cast(of_y), p.cast(of_p)) == 0.75, (of_y, of_p)


@each_way
def test_labels_that_a_cast_would_merge_or_lose(way):
    assert score(way, "accuracy", [2**60, 2**60 + 1], [2**60, 2**60]) == 0.5
    huge = pl.Series([2**64 - 1, 3], dtype=pl.UInt64)
    assert score(way, "accuracy", huge, [-1, 3]) == 0.5
    assert (
        score(
            way, "accuracy", pl.Series([255, 3], dtype=pl.UInt8), pl.Series([-1, 3], dtype=pl.Int8)
        )
        == 0.5
    )


@pytest.mark.parametrize("way", ["polars", "lazy", "expression"])
def test_times_compare_in_the_finer_unit(way):
    times = pl.Series([datetime(2020, 1, 1), datetime(2020, 1, 2)])
    later = pl.Series([datetime(2020, 1, 1), datetime(2020, 1, 2, microsecond=5)])
    assert score(way, "accuracy", times.dt.cast_time_unit("ms"), later) == 0.5


@each_way
def test_labels_that_can_never_be_equal(way):
    with pytest.raises(fm.MetricsError, match=r'"y" holds numbers.*"p" holds text.*Convert'):
        score(way, "accuracy", [1, 0], ["1", "0"])
    for name, p in [("f1", [1, 0]), ("roc_auc", [0.3, 0.4])]:
        with pytest.raises(fm.MetricsError, match=r'pos_label is "1", which can never equal'):
            score(way, name, [1, 0], p, pos_label="1")


@each_way
def test_fractions_are_no_labels(way):
    with pytest.raises(fm.MetricsError, match=r'"p" holds 0.5, .*threshold='):
        score(way, "accuracy", [1, 0], [1.0, 0.5])
    with pytest.raises(fm.MetricsError, match=r'"p" holds 0.5, .*threshold='):
        score(way, "mcc", [1, 0], [Decimal("1.0"), Decimal("0.5")])
    with pytest.raises(fm.MetricsError, match=r'"y" holds 0.5, .*truth comes first'):
        score(way, "f1", [1.0, 0.5], [1, 0])


@pytest.mark.parametrize("host", ["polars", "pandas"])
def test_labels_that_differ_in_case_or_spaces_warn(host):
    with pytest.warns(fm.MetricsWarning, match='"cat" and "Cat "'):
        assert score(host, "accuracy", ["cat", "dog"], ["Cat ", "dog"]) == 0.5
    assert score(host, "accuracy", ["a", "A"], ["a", "A"]) == 1


@pytest.mark.parametrize("host", HOSTS)
def test_a_column_of_thresholds_is_compared_in_the_precision_of_the_scores(host):
    frame = pl.DataFrame({"y": 1, "s": pl.Series([0.7, 0.7, 0.7], dtype=pl.Float32)})
    frame = frame.with_columns(cut=pl.Series([0.7, 0.71, None]))
    table = call(host, frame, "evaluate", "y", "s", ["tp", "fn"], threshold="cut")
    assert_columns(table, n=[2], n_missing=[1], tp=[1], fn=[1])


def test_an_expression_does_not_look_for_the_positive_label_in_its_group():
    assert score("expression", "fp", [*"abab"], [*"abcc"], pos_label="c") == 2
    assert score("expression", "roc_auc", [*"abab"], SCORES, pos_label="c") is None


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("value", [inf, 1e30])
def test_a_float_beyond_the_integers_is_no_label(host, value):
    with pytest.raises(fm.MetricsError, match="which is no label"):
        call(host, pl.DataFrame({"y": [1, 0], "p": [1.0, value]}), "accuracy", "y", "p")
