"""A metric of the predictions alone counts every row that has one, whatever its truth."""

from datetime import date, timedelta

import duckdb
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats

import frame_metrics as fm
from tests.support import hosts
from tests.support.agreement import assert_columns

pytestmark = pytest.mark.metrics("mean_pred", "selection_rate")
each_host = pytest.mark.parametrize("host", [*hosts.HOSTS, "duckdb"])

RNG, N = np.random.default_rng(0), 600
P, W = RNG.random(N), RNG.integers(1, 4, N)
# The last of three weeks has no labels yet.
ROWS = pl.DataFrame(
    {
        "week": np.arange(N) // 200,
        "day": [date(2026, 1, 5) + timedelta(7 * (row // 200) + row % 7) for row in range(N)],
        "user": np.arange(N) % 20,
        "y": pl.Series((RNG.random(N) < P).astype(int)).scatter(range(400, N), None),
        "p": P,
        "q": P**2,
        "w": W,
        "flag": (P >= 0.5).astype(int),
        "word": np.where(P >= 0.5, "spam", "ham"),
    }
)
BOTH = ["mean_pred", fm.metric("selection_rate", threshold=0.5)]
WEEKS = P.reshape(3, 200)
BY_WEEK = {"mean_pred": WEEKS.mean(axis=1), "selection_rate": (WEEKS >= 0.5).mean(axis=1)}


def call(host, frame, method, *args, **kwargs):
    if host != "duckdb":
        return hosts.call(host, frame, method, *args, **kwargs)
    return getattr(fm.on(duckdb.from_arrow(frame.to_arrow())), method)(*args, **kwargs)


@each_host
@pytest.mark.parametrize("truth", ["y", None])
@pytest.mark.parametrize("missing", ["drop", "raise"])
def test_the_newest_window_has_a_score(host, truth, missing):
    for by in ("week", fm.window("day", "1w")):
        found = call(host, ROWS, "evaluate", truth, "p", BOTH, by=by, missing=missing)
        assert_columns(found, n=[200] * 3, n_missing=[0] * 3, **BY_WEEK)


@each_host
def test_beside_a_metric_of_the_truth_n_counts_the_rows_that_all_have(host):
    found = call(host, ROWS, "evaluate", "y", "p", [*BOTH, "mean_truth"], by="week")
    rates = [ROWS["y"][:200].mean(), ROWS["y"][200:400].mean(), None]
    assert_columns(found, n=[200, 200, 0], n_missing=[0, 0, 200], mean_truth=rates, **BY_WEEK)
    with pytest.raises(fm.MetricsError, match='"y" has missing values'):
        call(host, ROWS, "evaluate", "y", "p", [*BOTH, "mean_truth"], missing="raise")


@each_host
@pytest.mark.parametrize("dtype", [pl.Null, pl.String, pl.Boolean, pl.Float64, pl.Date])
def test_a_truth_that_is_all_null(host, dtype):
    frame = ROWS.with_columns(y=pl.lit(None, dtype))
    assert_columns(call(host, frame, "evaluate", "y", "p", BOTH, by="week"), **BY_WEEK)
    for pred, options in (
        ("flag", {}),
        ("flag", {"pos_label": 1}),
        ("word", {"pos_label": "spam"}),
    ):
        found = call(host, frame, "selection_rate", "y", pred, by="week", **options)
        assert_columns(found, selection_rate=BY_WEEK["selection_rate"])


@pytest.mark.parametrize("truth", ["y", "word", None, pl.lit(None)], ids=str)
def test_floats_and_expressions(truth):
    expected = pytest.approx(np.average(P, weights=W))
    assert ROWS.metrics.mean_pred(truth, "p", weight="w") == expected
    assert ROWS.select(fm.mean_pred(truth, "p", weight="w")).item() == expected
    scores = fm.mean_pred(truth, "p"), fm.selection_rate(truth, "word", pos_label="spam")
    assert_columns(ROWS.group_by("week").agg(scores).sort("week"), **BY_WEEK)


@pytest.mark.parametrize("truth", [None, [1, None, None, 0], [None] * 4, [*"abcd"]])
def test_arrays(truth):
    assert fm.mean_pred(truth, [1, 2, 6, None], weight=[1, 1, 2, 0]) == 15 / 4
    assert fm.selection_rate(truth, [1, 0, 1, 1], missing="raise") == 0.75
    assert fm.selection_rate(truth, [0.1, 0.2, 0.5, 0.9], threshold=0.5) == 0.5


@each_host
def test_units(host):
    found = call(host, ROWS, "evaluate", "y", "p", BOTH, per="week")
    assert_columns(found, n_units=[3], **{name: [v.mean()] for name, v in BY_WEEK.items()})


FORMS = {
    "scores": ("p", {"threshold": 0.5}),
    "numbers": ("flag", {}),
    "Booleans": (pl.col("flag") == 1, {}),
    "text": ("word", {"pos_label": "spam"}),
    "Enum": (pl.col("word").cast(pl.Enum(["ham", "spam"])), {"pos_label": "spam"}),
    "top class": (fm.class_scores({"b": "p", "a": 1 - pl.col("p")}), {"pos_label": "b"}),
    "lists": (pl.concat_list("word"), {"pos_label": "spam"}),
    "label_set": (fm.label_set({"a": "flag", "b": pl.lit(1)}), {"pos_label": "a"}),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("ci", [0.95, fm.Bootstrap()], ids=["Wilson", "bootstrap"])
@pytest.mark.parametrize("least", [0, 0.5], ids=["half flagged", "all flagged"])
def test_the_interval_of_every_form_of_prediction(form, ci, least):
    (pred, options), frame = FORMS[form], ROWS.filter(pl.col("p") >= least)
    hits, is_wilson = int(frame["flag"].sum()), ci == 0.95
    test = stats.binomtest(hits, frame.height)
    expected = test.proportion_ci(method="wilson" if is_wilson else "exact")
    found = frame.metrics.selection_rate(None, pred, ci=ci, **options).row(0)[2:]
    slack = 1e-9 if is_wilson else 0.1 * (expected.high - expected.low)
    assert found == pytest.approx((test.statistic, *expected), abs=slack)


@each_host
@pytest.mark.parametrize("ci", [0.95, fm.Bootstrap(cluster="user")], ids=["sums", "bootstrap"])
def test_intervals_and_comparisons_do_not_depend_on_the_truth(host, ci):
    for method, pred in (("evaluate", "p"), ("compare", ["p", "q"])):
        late, none = (
            call(host, ROWS, method, truth, pred, BOTH, by="week", weight="w", ci=ci)
            for truth in ("y", None)
        )
        assert_frame_equal(late, none)
        assert not any(column.has_nulls() for column in late)
    gaps = P**2 - P, 1.0 * (P**2 >= 0.5) - (P >= 0.5)
    expected = [np.average(gap[400:], weights=W[400:]) for gap in gaps]
    assert_columns(late.filter(week=2), difference=expected)


@each_host
def test_disparity(host):
    found = call(host, ROWS, "disparity", "y", "p", "week", BOTH, ci=0.95)
    assert_columns(found, difference=map(np.ptp, BY_WEEK.values()), n_unscored=[0, 0])


@each_host
def test_a_change_among_rows_without_labels_is_found(host):
    frame = ROWS.with_columns(p=pl.col("p") / 8 + 0.39 + (pl.col("week") == 2))
    found = call(host, frame, "changes", "y", "p", BOTH, "day", every="1d")
    assert found["start"].cast(pl.Date).to_list() == [date(2026, 1, 19)] * 2
    assert_columns(found.sort("metric"), value=[P[400:].mean() / 8 + 1.39, 1])


@pytest.mark.parametrize(
    "options", [{"at": {"fpr": 0.2}}, {"threshold": 0.5, "average": "weighted"}]
)
def test_targets_and_averages_need_the_truth(options):
    found = ROWS.metrics.selection_rate("y", "p", by="week", **options)
    assert found.row(2) == (2, 0, 200, None)
    for function in (ROWS.metrics.selection_rate, fm.selection_rate):
        with pytest.raises(fm.MetricsError, match="selection_rate needs the truth"):
            function(None, "p", **options)


def test_a_threshold_table_is_of_labelled_rows():
    found = ROWS.metrics.threshold_table("y", "p", thresholds=[0.5], metrics=["selection_rate"])
    assert_columns(found, selection_rate=[(P[:400] >= 0.5).mean()])


@each_host
def test_a_positive_label_must_occur_in_one_of_the_columns(host):
    frame = pl.DataFrame({"y": ["a", "b", None, None], "p": ["a", "a", "c", "a"]})
    for label, share in (("b", 0), ("c", 0.25)):
        found = call(host, frame, "evaluate", "y", "p", "selection_rate", pos_label=label)
        assert_columns(found, selection_rate=[share])
    with pytest.raises(fm.MetricsError, match='pos_label="d" never occurs'):
        call(host, frame, "selection_rate", "y", "p", pos_label="d")


@pytest.mark.parametrize(
    ("pred", "options", "message"),
    [
        ("p", {}, "pass threshold="),
        ("word", {}, "not clear which is positive"),
        ("week", {}, "not clear which is positive"),
        ("word", {"pos_label": 1}, "can never equal"),
        ("word", {"pos_label": "Spam"}, "only in case or spaces"),
        (pl.concat_list("word"), {}, "needs pos_label= for one tag, or average="),
    ],
)
def test_predictions_that_name_no_positive_are_refused(pred, options, message):
    with pytest.raises(fm.MetricsError, match=message):
        ROWS.metrics.selection_rate(None, pred, **options)
