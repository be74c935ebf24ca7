"""Each argument of each call changes the result, or says that it does not."""

import inspect
import warnings
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score

import frame_metrics as fm
from tests.catalog.cases import FAMILIES, PLAIN
from tests.catalog.data import QUANTILE_SHIFTS, ordinary
from tests.catalog.family import CLASS_COLUMNS
from tests.display.gallery import marks

SCORES = fm.class_scores(CLASS_COLUMNS)
row = pl.int_range(pl.len())
WHOLE = ordinary(240, 1).with_columns(
    g=row % 2,
    fold=row % 3,
    block=row // 80,
    band=row % 4,
    late=row >= 150,
    noisy=pl.col("score") / 2 + 0.1,
)
# Predictions are worse in some slices, so that there are slices to find.
WHOLE = WHOLE.with_columns(
    pl.col("p", *QUANTILE_SHIFTS)
    + 9 * (pl.col("band") == 0)
    + 30 * (pl.col("band") == 0) * (pl.col("fold") == 0),
    tricky=pl.when((pl.col("band") == 0) | (pl.col("fold") == 0))
    .then(1 - pl.col("is_true"))
    .otherwise("is_true")
    * 0.8,
    # And from some time on, so that there is a change to find.
    turn=row // 12,
    broken=pl.col("p") + 900 * pl.col("late"),
    turned=pl.when(pl.col("late") ^ (row % 23 == 0))
    .then(1 - pl.col("is_true"))
    .otherwise("is_true"),
)
# One row lacks everything but its keys, so that `missing` has something to refuse.
ROWS = WHOLE.with_columns(pl.when(row > 0).then(pl.exclude("g", "fold", "block", "band", "time")))
ROWS = ROWS.with_columns(
    gappy=pl.when(row != 9).then("p"), gappy_flag=pl.when(row != 9).then("is_flagged")
)


def outcome(call, **arguments):
    """A result that can be compared, and the warnings that came with it."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = call(**arguments)
        except fm.MetricsError as error:
            result = error
    return _comparable(result), [str(warning.message) for warning in caught]


def _comparable(result):
    if isinstance(result, tuple):
        return [_comparable(part) for part in result]
    if isinstance(result, pl.DataFrame):
        return result.with_columns(pl.selectors.float().round_sig_figs(9)).to_dicts()
    if isinstance(result, float):
        return f"{result:.9g}"
    return result if isinstance(result, Exception) else result.to_dict()


def assert_are_heard(call, arguments, changes, before=None):
    """Each change on its own, against the result without it."""
    before = outcome(call, **arguments)[0] if before is None else before
    assert not isinstance(before, Exception), before
    for name, value in changes.items():
        after, said = outcome(call, **arguments | {name: value})
        is_idle = any(message.startswith(f"{name}= has no effect") for message in said)
        assert (after == before) == is_idle, f"{name}={value!r} beside {arguments}: {said}"


SHARED = {"by": "g", "weight": "times", "total": True, "missing": "raise", "ci": 0.9}
SHARED |= {"per": "block", "model": "fold"}
SHORT_LISTS = pl.col("time") // 6
OPTIONS = {
    # The values below take the place of these where the rows here need another.
    **{
        name: values[-1]
        for family in FAMILIES.values()
        for name, values in family.option_values.items()
    },
    "zeros": "skip",
    "quantile": 0.2,
    "delta": 2.5,
    "power": 1.5,
    "order_by": row,
    "season": 3,
    "train": ordinary(30, 2).with_columns(pl.col("time").rank(), fold=row % 3),
    "series": "fold",
    "cutoff": pl.col("band") * 400 + 20,
    "threshold": 0.35,
    "at": {"fpr": 0.2},
    "pos_label": "c",
    "average": "weighted",
    "beta": 0.5,
    "penalty": "linear",
    "labels": [*"badce"],
    "multi_class": "ovo",
    "bins": 3,
    "k": 1,
    "noise": 0,
    "distance": "manhattan",
    "sample": 50,
    "seed": 5,
}


def by_name(case, inputs):
    names = [argument.name for argument in case.definition.family.arguments]
    return dict(zip(names, inputs, strict=True))


def inputs_of(case, options):
    """Each pair of columns that the options go with. Four classes make no two options alike."""
    if case.family == "labels":
        return [("kind", "score" if {"threshold", "at"} & set(options) else "guess")]
    if case.name == "ece":
        # Too low in some bins and too high in others. Gaps of one sign add up alike in any bins.
        swapped = fm.class_scores(CLASS_COLUMNS | {"a": "of_b", "b": "of_a"})
        return [("kind", "of_c"), ("kind", swapped)]
    if case.family == "scores":
        return [("kind", "score"), ("kind", SCORES)]
    return [("y_above_0", "p_above_0")] if "power" in case.definition.options else [case.arguments]


@pytest.mark.parametrize("case", PLAIN, ids=str)
def test_the_options_of_a_metric_beside_any_of_its_others(case):
    names, heard = list(case.definition.options), set()
    method = getattr(ROWS.metrics, case.name)
    # For an average, `labels` are the classes that count, so all of them would change nothing.
    values = OPTIONS | ({"labels": ["b", "a"]} if "average" in names else {})
    for size in range(len(names) + 1):
        for others in combinations(names, size):
            options = case.options | {name: values[name] for name in others}
            for inputs in inputs_of(case, options):
                arguments = by_name(case, inputs) | options | case.per(SHORT_LISTS)
                before, _ = outcome(method, **arguments)
                if isinstance(before, Exception):
                    continue
                changes = {name: values[name] for name in names if name not in others}
                heard |= set(changes) | ({"pos_label"} & set(others))
                if case.name == "youden_j" and {"threshold", "at"} & set(options):
                    # J is the same for either of two classes, so their average is J too.
                    changes.pop("average", None)
                if (
                    case.name == "selection_rate"
                    and options.keys() <= {"threshold", "labels"}
                    and "threshold" in options
                ):
                    # pos_label says which class the scores are for, and that flags no other row.
                    label = changes.pop("pos_label")
                    assert outcome(method, **arguments, pos_label=label) == outcome(
                        method, **arguments
                    )
                assert_are_heard(method, arguments, changes, before)
    assert heard == set(names)


@pytest.mark.parametrize("case", PLAIN, ids=str)
def test_the_shared_arguments_of_a_metric(case):
    arguments = by_name(case, case.arguments) | case.options
    # A weight of zero on the worst row, which is all that a maximum can show of weights.
    rows = ROWS.with_columns(times=pl.col("times") * ((pl.col("y") - pl.col("p")).abs() < 20))
    rows = FAMILIES[case.family].telling_rows(case, rows)
    rows = rows.with_columns(pl.col("times") * (row % 8 == 1) if case.name == "dunn" else "times")
    rows = rows.filter(pl.col("y").ne_missing(0)) if case.name == "mape" else rows

    def expression(**given):
        return rows.select(getattr(fm, case.name)(**given))

    shared = SHARED | ({"weight": SHORT_LISTS.sqrt()} if case.scores_lists else {})
    assert_are_heard(getattr(rows.metrics, case.name), arguments | case.per(SHORT_LISTS), shared)
    assert_are_heard(expression, arguments, {name: SHARED[name] for name in ("weight", "missing")})


ERRORS = {"truth": "y", "pred": "p"}
LABELS = {"truth": "kind", "pred": "guess"}
RANKS = {"truth": "is_true", "score": "score"}
POINTS = {"features": ["x1", "x2"], "cluster": "cluster"}
TWO = {"truth": "is_true", "pred": ["score", "noisy"]}
SLICES = {"features": ["band", "fold"], "min_rows": 10}
FLAGS = {"truth": "is_true", "pred": "is_flagged"}
# At the usual rate, windows of 12 rows would have all of a share's range for their band.
WATCHED = {"window": fm.window("turn", "1i"), "since": 18, "false_alarms": 0.9, "horizon": 1}
BEFORE = {"reference": ROWS.tail(180), "across": "late"}
FIT = {"estimators": {"m": LogisticRegression()}, "features": ["band"], "truth": "is_true"}
# For each table, the calls to which each further argument is added.
CALLS = {
    "evaluate": [
        ERRORS | {"metrics": ["mae"]},
        {"truth": "is_true", "pred": "score", "metrics": ["roc_auc"]},
        {"truth": "is_true", "pred": "is_flagged", "metrics": ["precision", "roc_auc"]},
    ],
    "regression_report": [ERRORS],
    "cluster_scores": [POINTS | {"metrics": metrics} for metrics in (None, ["inertia"])],
    "silhouette_samples": [POINTS],
    "cluster_summary": [POINTS],
    "drift": [{"columns": ["y", "kind"], "reference": ROWS.head(100)}],
    "threshold_table": [RANKS],
    "gains_table": [RANKS],
    **{f"{kind}_curve": [RANKS] for kind in ("roc", "pr", "det", "gain", "calibration")},
    "decision_curve": [RANKS],
    "confusion_matrix": [LABELS],
    "classification_report": [LABELS],
    "class_distribution": [{"truth": "kind"}],
    "best_threshold": [RANKS | {"maximize": "f1"}],
    "quantile_calibration": [{"truth": "y", "pred": fm.interval("low", "high", 0.5)}],
    "disparity": [
        ERRORS | {"across": "fold", "metrics": ["mae"]},
        {"truth": "is_true", "pred": "is_flagged", "across": "fold", "metrics": ["precision"]},
    ],
    "compare": [
        {"truth": "y", "pred": ["p", "x1"], "metric": "mae"},
        TWO | {"metric": "precision", "threshold": 0.5},
    ],
    "leaderboard": [
        {"truth": "y", "pred": ["p", "x1"], "metric": "mae"},
        TWO | {"metric": "precision", "threshold": 0.5},
    ],
    "worst_slices": [
        ERRORS | SLICES | {"metric": "mae"},
        {"truth": "is_true", "pred": "tricky", "metric": "recall", "threshold": 0.5} | SLICES,
    ],
    "changes": [
        {"truth": "y", "pred": "broken", "metrics": ["mae"], "time": "turn"},
        {"truth": "is_true", "pred": "turned", "metrics": ["precision"], "time": "turn"},
    ],
    "check": [
        # The model skips a row, which `max_skipped` can refuse.
        {"truth": "y", "pred": "gappy", "baseline": "broken", "margin": {"mae": 1}},
        FLAGS | {"pred": "gappy_flag", "baseline": "turned", "margin": {"precision": 0.9}},
    ],
    "monitor": [ERRORS | WATCHED | {"metrics": ["mae"]}, FLAGS | WATCHED | {"metrics": ["recall"]}],
    "explain_change": [ERRORS | BEFORE | {"metric": "mae"}, FLAGS | BEFORE | {"metric": "recall"}],
    "diagnose": [ERRORS | SLICES],
    "split": [{}, {"order_by": "time"}],
    "folds": [{}, {"shuffle": False}],
    "cross_validate": [FIT, FIT | {"method": "predict_proba"}],
    "cv_summary": [
        ERRORS | {"metrics": ["mae"]},
        {"truth": "is_true", "pred": "is_flagged", "metrics": ["precision"]},
    ],
    "predictions": [ERRORS],
    "residuals": [ERRORS],
    "clusters": [POINTS],
}
CHANGES = SHARED | OPTIONS
CHANGES |= {"threshold": 1.5, "pos_label": 0, "average": "macro", "long": True, "truth": "kind"}
CHANGES |= {"thresholds": 3, "metrics": ["mcc"], "strategy": "quantile", "labels": ["b", "a"]}
CHANGES |= {"normalize": "all", "wide": True, "maximize": "mcc", "minimize": "fpr", "top": 1}
CHANGES |= {"at_least": {"precision": 0.99}, "at_most": {"fpr": 0}, "cost": {"fp": 1}, "depth": 1}
CHANGES |= {"min_rows": 70, "test_size": 0.5, "stratify": "late", "group": "block", "x": "time"}
CHANGES |= {"shuffle": False, "order_by": "time", "k": 2, "repeats": 2, "fold": "block"}
CHANGES |= {"method": "predict_proba", "forward": True, "features": ["g"]}
CHANGES |= {"every": "4i", "within": "fold", "holdout": ROWS.head(120)}
CHANGES |= {"margin": {"mse": 2}, "max_skipped": 0, "false_alarms": 0.5, "horizon": 5}
CHANGES |= {"pair_on": "time", "relative": True, "adjust": "holm", "metric": "distance"}


@pytest.mark.parametrize("name", CALLS)
def test_the_arguments_of_a_table_and_its_chart(name):
    methods = [getattr(space, name, None) for space in (ROWS.metrics, ROWS.metrics.plot)]
    chart = methods[1]
    for method in filter(None, methods):
        optional = optional_arguments(method)
        for arguments in CALLS[name][: 1 if method is chart else None]:
            if method is chart and name == "silhouette_samples":
                arguments = arguments | {"sample": 100}
            models = arguments.get("pred")
            changes = CHANGES | {"baseline": models[-1] if isinstance(models, list) else None}
            if name == "check":
                changes["baseline"] = "is_true"
                changes |= {"at_least": {"mean_pred": 0}, "at_most": {"mean_pred": 1}}
            if name in ("changes", "diagnose"):
                # The level decides only which rows are shown.
                changes["ci"] = fm.Bootstrap(cluster="fold")
            if name == "monitor":
                # Only clusters whose rows are alike widen a band.
                error = pl.col(arguments["truth"]) - pl.col(arguments["pred"]).cast(pl.Float64)
                changes["ci"] = fm.Bootstrap(cluster=error.abs() > error.abs().mean())
            implied = {"shuffle"} if "order_by" in arguments else set()
            new = [
                option
                for option in optional - implied
                if option not in arguments or arguments[option] != changes[option]
            ]
            assert_are_heard(method, arguments, {option: changes[option] for option in new})


def optional_arguments(method):
    parameters = inspect.signature(method).parameters.values()
    return {parameter.name for parameter in parameters if parameter.default is not parameter.empty}


def calls_that_take(argument):
    """Each table and chart that has this argument, with the first of its calls."""
    return [
        pytest.param(space, name, calls[0], id=f"{space} {name}")
        for name, calls in CALLS.items()
        for space in ("table", "chart")
        if (method := method_of(ROWS, space, name)) and argument in optional_arguments(method)
    ]


def method_of(rows, space, name):
    return getattr(rows.metrics.plot if space == "chart" else rows.metrics, name, None)


# An error counts as heard above, so the tests below ask for answers.
@pytest.mark.parametrize(("space", "name", "arguments"), calls_that_take("model"))
def test_long_form_gives_what_wide_form_gives(space, name, arguments):
    role = next(name for name in ("pred", "score", "cluster") if name in arguments)
    given = arguments[role]
    if name == "quantile_calibration":
        assert_long_intervals_give_what_wide_ones_give(space, name)
        return
    first, second = given if isinstance(given, list) else (given, pl.col(given).reverse())
    wide = ROWS.with_columns(a=first, b=second, id=row)
    long = pl.concat(wide.with_columns(answer=model, method=pl.lit(model)) for model in "ab")
    method, changes = method_of(long, space, name), {role: "answer", "model": "method"}
    changes |= {"pair_on": "id"} if "pair_on" in optional_arguments(method) else {}
    if name == "check":
        arguments = arguments | {"baseline": "b"}
    if name == "explain_change":
        arguments = arguments | {"reference": wide[60:]}
        changes["reference"] = long.filter(pl.col("id") >= 60)
    expected = outcome(method_of(wide, space, name), **arguments | {role: ["a", "b"]})
    assert not isinstance(expected[0], Exception), expected
    assert outcome(method, **arguments | changes) == expected


def assert_long_intervals_give_what_wide_ones_give(space, name):
    ends = {"a": ("low", "high"), "b": ("lowest", "highest")}
    long = pl.concat(
        ROWS.with_columns(start=start, end=end, method=pl.lit(model))
        for model, (start, end) in ends.items()
    )
    models = {model: fm.interval(*pair, 0.5) for model, pair in ends.items()}
    expected = outcome(method_of(ROWS, space, name), truth="y", pred=models)
    assert not isinstance(expected[0], Exception), expected
    arguments = {"truth": "y", "pred": fm.interval("start", "end", 0.5), "model": "method"}
    assert outcome(method_of(long, space, name), **arguments) == expected


@pytest.mark.parametrize("name", ["evaluate", "compare", "leaderboard"])
@pytest.mark.parametrize("space", ["table", "chart"])
def test_at_chooses_the_threshold(space, name):
    result = method_of(ROWS, space, name)("is_true", ["tricky", "score"], "recall", at={"fpr": 0.2})
    table = marks(result) if space == "chart" else result
    column = next(name for name in ("value", "recall") if name in table.columns)
    expected = [ROWS.metrics.recall("is_true", model, at={"fpr": 0.2}) for model in table["model"]]
    found = table["baseline_value"] + table["difference"] if name == "compare" else table[column]
    assert found.to_list() == pytest.approx(expected)


# These give no one score of all rows. Their tests hold their scores of units to a reference.
OF_PARTS = "changes", "check", "monitor", "explain_change"


@pytest.mark.parametrize(
    ("space", "name", "arguments"),
    [call for call in calls_that_take("per") if call.values[1] not in OF_PARTS],
)
def test_per_gives_the_mean_over_units(space, name, arguments):
    rows = ROWS.with_columns(unit=(row**0.7).floor())
    errors = rows.group_by("unit").agg(error=(pl.col("y") - pl.col("p")).abs().mean())
    result = method_of(rows, space, name)(**arguments, per="unit")
    table = marks(result) if space == "chart" else result
    table = table.filter(model="p") if name == "leaderboard" else table
    column = next(name for name in ("baseline_value", "value", "mae") if name in table.columns)
    assert table[column].item() == pytest.approx(errors["error"].mean())


def test_the_arguments_of_a_report():
    def shown(**changes):
        with warnings.catch_warnings():
            warnings.simplefilter("error", fm.MetricsWarning)
            try:
                report = ROWS.metrics.report(**TWO | changes)
            except (fm.MetricsError, fm.MetricsWarning) as error:
                return error
        return repr(report), [_comparable(table) for table in report.tables.values()]

    changes = CHANGES | {"task": "regression", "time": "time", "features": "band", "title": "T"}
    changes["baseline"] = "noisy"
    before = shown()
    assert not isinstance(before, Exception), before
    names = optional_arguments(ROWS.metrics.report)
    assert [name for name in names if shown(**{name: changes[name]}) == before] == []


def test_every_call_is_listed():
    names = {*dir(ROWS.metrics), *dir(ROWS.metrics.plot)} - {*dir(fm), "plot"}
    assert {name for name in names if not name.startswith("_")} == {*CALLS, "report"}


def test_an_option_that_no_metric_uses_is_named():
    with pytest.warns(fm.MetricsWarning, match="average= has no effect: wape has no such option"):
        ROWS.metrics.evaluate("y", "p", ["wape"], average="macro")
    with pytest.warns(fm.MetricsWarning, match="threshold= has no effect: tp has its own"):
        ROWS.metrics.evaluate("is_true", "score", fm.metric("tp", threshold=0.2), threshold=0.5)
    with pytest.warns(fm.MetricsWarning, match="multi_class= has no effect"):
        fm.roc_auc("is_true", "score", multi_class="ovo")


def test_a_custom_metric_that_ignores_its_weights_says_so():
    plain = fm.custom_metric("plain", lambda truth, pred, weight: (truth - pred).mean())
    with pytest.warns(fm.MetricsWarning, match='"plain" does not use its third argument'):
        ROWS.metrics.evaluate("y", "p", [plain], weight="share")


def test_pos_label_picks_a_class_of_class_scores():
    is_b, of_b = WHOLE["kind"] == "b", WHOLE["of_b"]
    table = WHOLE.metrics.evaluate("kind", SCORES, ["roc_auc", "log_loss"], pos_label="b", ci=0.9)
    expected = roc_auc_score(is_b, of_b), log_loss(is_b, of_b)
    np.testing.assert_allclose(table.select("roc_auc", "log_loss").row(0), expected)
    alone = WHOLE.metrics.evaluate("kind", "of_b", ["roc_auc", "log_loss"], pos_label="b", ci=0.9)
    assert_frame_equal(table, alone)
    with pytest.raises(fm.MetricsError, match='pos_label="zzz" has no column in class_scores'):
        WHOLE.metrics.roc_auc("kind", SCORES, pos_label="zzz")
