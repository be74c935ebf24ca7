"""Invalid input raises an error that names the column, the fault and the way out."""

from math import inf, nan

import polars as pl
import pytest

import frame_metrics as fm
from tests.catalog.cases import CLASS_SCORES, PLAIN, POSITIVE, Case
from tests.catalog.data import GROUPS
from tests.support.agreement import assert_columns
from tests.support.hosts import HOSTS, call

ROWS = GROUPS["a first"].with_columns(g=0, times=pl.col("times") + 1.0)
WAYS = [*HOSTS, "expression"]


def run(way, frame, case, **shared):
    if way == "expression":
        score = getattr(fm, case.name)(*case.arguments, **case.options, **shared)
        return frame.group_by("g").agg(score)
    return call(way, frame, case.name, *case.arguments, by="g", **case.options, **shared)


def with_value(column, value):
    return ROWS.with_columns(ROWS[column].clone().scatter(5, value))


def assert_refused(frame, case, words, ways=WAYS, **shared):
    for way in ways:
        with pytest.raises(fm.MetricsError, match=words):
            run(way, frame, case, **shared)


@pytest.mark.parametrize("case", PLAIN, ids=str)
def test_invalid_weights(case):
    assert_refused(with_value("times", -2), case, '"times".*negative.*-2', weight="times")
    assert_refused(with_value("times", inf), case, '"times" holds inf', ["lazy"], weight="times")
    assert_refused(ROWS, case, '"guess" holds text', ["polars"], weight="guess")


@pytest.mark.parametrize(
    "case", [c for c in PLAIN if c.family in ("regression", "geometry")], ids=str
)
def test_an_infinite_truth_or_feature(case):
    column = case.columns[0]
    assert_refused(with_value(column, inf), case, f'"{column}" holds inf.*cannot be infinite')


@pytest.mark.parametrize(
    "case", [c for c in PLAIN if c.family not in ("labels", "clusters")], ids=str
)
def test_text_for_numbers_is_refused_at_the_call(case):
    column = case.columns[0 if case.family == "geometry" else 1]
    lazy = ROWS.cast({column: pl.String}).lazy()
    with pytest.raises(fm.MetricsError, match=f'"{column}" holds text.*needs numbers'):
        getattr(lazy.metrics, case.name)(*case.arguments, **case.options)


OUTSIDE = [
    (Case("msle", *POSITIVE), "y_above_0", -1, "above -1"),
    (Case("rmsle", *POSITIVE), "p_above_0", -1, "above -1"),
    (Case("poisson_deviance", *POSITIVE), "y_above_0", -0.5, "at least 0"),
    (Case("poisson_deviance", *POSITIVE), "p_above_0", 0, "above 0"),
    (Case("gamma_deviance", *POSITIVE), "y_above_0", 0, "above 0"),
    (Case("tweedie_deviance", *POSITIVE, {"power": -1}), "p_above_0", 0, "above 0"),
    (Case("d2_tweedie", *POSITIVE, {"power": 1.5}), "y_above_0", -1, "at least 0"),
    (Case("log_loss", "is_true", "score"), "score", 1.5, "probabilities"),
    (Case("brier", "is_true", "score"), "score", -0.5, "probabilities"),
    (Case("ece", "is_true", "score"), "score", inf, "probabilities"),
]


@pytest.mark.parametrize(("case", "column", "value", "domain"), OUTSIDE, ids=str)
def test_a_value_outside_the_domain(case, column, value, domain):
    frame = with_value(column, value)
    assert_refused(frame, case, f'"{column}" holds {value}, .*{domain}')
    # A row that does not count cannot be at fault.
    frame = frame.with_columns(frame["times"].clone().scatter(5, 0))
    for way in WAYS:
        expected = {case.name: [case.expected(frame, "times")]}
        assert_columns(run(way, frame, case, weight="times"), **expected)


@pytest.mark.parametrize("power", [1, 1.5])
def test_a_zero_truth_is_inside_the_domain_below_a_power_of_two(power):
    case, frame = Case("tweedie_deviance", *POSITIVE, {"power": power}), with_value("y_above_0", 0)
    for way in WAYS:
        assert_columns(run(way, frame, case), tweedie_deviance=[case.expected(frame)])


def test_class_scores_must_cover_the_labels_and_add_up():
    case = Case("log_loss", *CLASS_SCORES)
    assert_refused(with_value("kind", "z"), case, '"kind" holds .*columns only for "a"')
    assert_refused(ROWS.with_columns(pl.col("of_a") + 0.03), case, "add up to 1")
    assert_refused(ROWS, Case("log_loss", "kind", {1: "of_a", 2: "of_b"}), "can never equal")
    assert_refused(ROWS, Case("top_k_accuracy", "kind", "score"), r"fm\.class_scores")
    assert_refused(ROWS, Case("ks", "kind", case.second), "one column of predictions")
    options = {"multi_class": "ovo", "average": "micro"}
    assert_refused(ROWS, Case("roc_auc", "kind", case.second, options), '"ovr" only')


def test_what_only_some_metrics_refuse():
    assert_refused(
        ROWS, Case("adjusted_mutual_info", "kind", "cluster"), "whole rows", weight="share"
    )
    assert_refused(ROWS, Case("mase", "y", "p", {"order_by": "is_true"}), '"is_true" repeats')
    at_origin = with_value("x1", 0)
    assert_refused(
        at_origin, Case("dunn", ["x1"], "cluster", {"distance": "cosine"}), "no direction"
    )
    assert_refused(ROWS, Case("inertia", ["x1"], "cluster", {"noise": "-1"}), "can never equal")


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("roc_acu", {}, "roc_auc"),
        ("mae", {"beta": 2}, 'no option "beta"'),
        ("fbeta", {}, "needs beta="),
        ("fbeta", {"beta": 0}, "beta"),
        ("mase", {}, "needs order_by="),
        ("mase", {"order_by": "time", "season": 0}, "season"),
        ("mape", {"zeros": "drop"}, '"skip"'),
        ("pinball", {"quantile": 90}, "quantile"),
        ("huber", {"delta": nan}, "delta"),
        ("tweedie_deviance", {"power": 0.5}, "between 0 and 1"),
        ("f1", {"average": "samples"}, '"macro"'),
        ("f1", {"threshold": [0.2, 0.5]}, "threshold_table"),
        ("f1", {"threshold": nan}, "NaN"),
        ("f1", {"pos_label": [1]}, "one label"),
        ("kappa", {"penalty": "cubic"}, '"quadratic"'),
        ("ece", {"bins": 2.5}, "bins"),
        ("silhouette", {}, "cluster_scores"),
    ],
)
def test_invalid_metrics_and_options(name, options, words):
    with pytest.raises(fm.MetricsError, match=words):
        ROWS.lazy().metrics.evaluate("is_true", "is_flagged", [fm.metric(name, **options)])


@pytest.mark.parametrize(
    ("method", "arguments", "words"),
    [
        ("evaluate", ("y", "p", ["mae", "mae"]), 'two metrics are called "mae"'),
        ("threshold_table", ("is_true", "score", 0.5), r"such as \[0.5\]"),
        ("threshold_table", ("is_true", "score", [nan]), "list of numbers"),
        ("threshold_table", ("is_true", "score", 0), "thresholds"),
        ("threshold_table", ("is_true", "score", None, ["roc_auc"]), "no label metric"),
        ("threshold_table", ("is_true", "score", 3, [fm.metric("f1", threshold=1)]), "its own"),
        ("threshold_table", ("is_true", "score", 3, [fm.metric("f1", name="tp")]), "Rename"),
        ("calibration_curve", ("is_true", "score", 5, "even"), '"quantile"'),
        ("confusion_matrix", ("kind", "guess", ["a", "a"]), "distinct"),
        ("confusion_matrix", ("kind", "guess", [1]), "can never equal"),
        ("confusion_matrix", ("kind", "guess", None, "true"), '"actual"'),
        ("confusion_matrix", ("kind", "guess", None, None, True), "labels=.*Enum"),
        ("cluster_scores", (["x1"], "cluster", None, ["mae"]), "no cluster metric"),
        ("cluster_scores", (["x1"], "cluster", None, ["rand"]), "truth="),
        ("silhouette_samples", (["x1"], ["cluster", "kind"]), "one column"),
    ],
)
def test_invalid_arguments_of_tables(method, arguments, words):
    with pytest.raises(fm.MetricsError, match=words):
        getattr(ROWS.lazy().metrics, method)(*arguments)
