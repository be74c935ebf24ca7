"""A family with other inputs than one truth and one prediction needs only its declaration."""

from math import inf

import duckdb
import numpy as np
import polars as pl
import pytest
from scipy import stats

import frame_metrics as fm
from frame_metrics._accessor.accessor import FrameMetrics
from frame_metrics._accessor.expressions import ExpressionMetrics
from frame_metrics._catalog import _definitions_in
from frame_metrics._core.terms import ratio
from frame_metrics._declaration.definition import DECLARED, Kind
from frame_metrics._declaration.family import (
    PREDICTED_VALUES,
    TRUE_VALUES,
    Argument,
    Example,
    Family,
)
from frame_metrics._declaration.intervals import Resample
from frame_metrics._declaration.slices import NoSlices
from frame_metrics._evaluation.inputs import TRUTH, ColumnsByLabel, Role
from frame_metrics._evaluation.plan import Plan

EXPOSURE = Role("exposure")


class Span(ColumnsByLabel):
    """A truth of two columns."""

    _maker = "span"
    _not_here = "a span is two columns, and this metric needs one."
    _may_be_truth = True


def mean_mark(inputs):
    return ratio(inputs.sum(inputs.pred.number), inputs.total_weight)


def share_inside(inputs):
    low, high = (column.number for column in inputs.columns_in(TRUTH))
    pred = inputs.pred.number
    return ratio(inputs.sum(1, (low <= pred) & (pred <= high)), inputs.total_weight)


def exposed_sum(inputs):
    return inputs.sum(inputs.pred.number * inputs.column(EXPOSURE).number)


FAMILIES = {
    mean_mark: (PREDICTED_VALUES,),
    share_inside: (TRUE_VALUES, PREDICTED_VALUES),
    exposed_sum: (Argument("exposure", EXPOSURE, "ColumnSpec", ""), PREDICTED_VALUES),
}


@pytest.fixture(autouse=True, scope="module")
def _declared():
    """Each metric in a family of its own, and in the catalog while these tests run."""
    with pytest.MonkeyPatch.context() as patch:
        for function, arguments in FAMILIES.items():
            name = function.__name__
            family = Family(name, arguments, example=Example({}, ("x",) * len(arguments)))
            patch.setitem(DECLARED, family, {})
            kind = Kind(family, lambda metric: Plan(metric.inputs, metric.function(metric.inputs)))
            policies = {"interval": Resample(), "slices": NoSlices("mae")}
            kind(direction="maximize", range=(-inf, inf), formula="", example=0, **policies)(
                function
            )
            patch.setitem(_definitions_in("regression"), name, DECLARED[family][name])
        yield
        for cache in (fm, FrameMetrics, ExpressionMetrics):
            for name in vars(cache).keys() & {function.__name__ for function in FAMILIES}:
                delattr(cache, name)


RNG, N = np.random.default_rng(0), 400
ROWS = pl.DataFrame(
    {
        "row": range(N),
        "shop": np.arange(N) % 2,
        "user": RNG.integers(0, 40, N),
        "low": RNG.normal(-1, 0.3, N),
        "high": RNG.normal(1, 0.3, N),
        "a": RNG.normal(-1, 1, N),
        "b": RNG.normal(0, 1, N),
    }
)
LONG = ROWS.unpivot(["a", "b"], index=["row", "user", "low", "high"], variable_name="name")
SPAN = Span({"low": "low", "high": "high"})
# Each metric's truth, and the value of a row whose mean it is.
CASES = {
    "mean_mark": (None, pl.col),
    "share_inside": (SPAN, lambda pred: pl.col(pred).is_between("low", "high").cast(pl.Float64)),
}
each_case = pytest.mark.parametrize("name", CASES)
HOSTS = {
    "polars": lambda frame: frame,
    "pandas": pl.DataFrame.to_pandas,
    "lazy": pl.DataFrame.lazy,
    "duckdb": lambda frame: duckdb.from_arrow(frame.to_arrow()),
}


def arguments(name, pred):
    truth = CASES[name][0]
    return (pred,) if truth is None else (truth, pred)


def row_values(name, pred):
    return ROWS.select(CASES[name][1](pred)).to_series().to_numpy()


def means_by(key, name, pred):
    return ROWS.group_by(key).agg(value=CASES[name][1](pred).mean()).sort(key)["value"].to_numpy()


def column(table, name):
    return list((table.collect() if isinstance(table, pl.LazyFrame) else table)[name])


@each_case
@pytest.mark.parametrize("host", HOSTS)
def test_the_method_and_evaluate(name, host):
    on, truth = fm.on(HOSTS[host](ROWS)), CASES[name][0]
    by_shop = getattr(on, name)(*arguments(name, "a"), by="shop")
    assert column(by_shop, name) == pytest.approx(means_by("shop", name, "a"))
    pooled = on.evaluate(truth, ["a", "b"], [name])
    assert column(pooled, name) == pytest.approx([row_values(name, pred).mean() for pred in "ab"])
    per_user = on.evaluate(truth, "a", [name], per="user")
    assert column(per_user, name) == pytest.approx([means_by("user", name, "a").mean()])


@each_case
def test_floats_and_expressions(name):
    expected = pytest.approx(row_values(name, "a").mean())
    assert getattr(ROWS.metrics, name)(*arguments(name, "a")) == expected
    by_shop = ROWS.group_by("shop").agg(getattr(fm, name)(*arguments(name, "a"))).sort("shop")
    assert column(by_shop, name) == pytest.approx(means_by("shop", name, "a"))


def test_arrays_and_the_method_of_an_expression():
    assert fm.mean_mark([1, 2, 6]) == 3
    assert fm.share_inside(Span({"low": [0, 0], "high": [1, 3]}), [2, 2]) == 0.5
    assert ROWS.select(pl.col("a").metrics.mean_mark()).item() == pytest.approx(ROWS["a"].mean())


def assert_near_students_interval(low, high, values):
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert (low, high) == pytest.approx(expected, abs=0.15 * (expected.high - expected.low))


@each_case
@pytest.mark.parametrize("per", [None, "user"])
def test_intervals(name, per):
    found = ROWS.metrics.evaluate(CASES[name][0], "a", [name], ci=0.95, per=per)
    ends = found.select(f"{name}_low", f"{name}_high").row(0)
    assert_near_students_interval(*ends, means_by(per or "row", name, "a"))


@each_case
@pytest.mark.parametrize("per", [None, "user"])
@pytest.mark.parametrize(
    ("frame", "pred", "keywords"),
    [(ROWS, ["a", "b"], {}), (LONG, "value", {"model": "name", "pair_on": "row"})],
)
def test_compare_and_leaderboard(name, per, frame, pred, keywords):
    a, b = (means_by(per or "row", name, model) for model in "ab")
    call = CASES[name][0], pred, name
    found = frame.metrics.compare(*call, per=per, **keywords)
    assert found["difference"].item() == pytest.approx((b - a).mean())
    assert_near_students_interval(*found.select("low", "high").row(0), b - a)
    board = frame.metrics.leaderboard(*call, per=per, **keywords)
    assert board["model"].to_list() == ["b", "a"]
    assert board["value"].to_list() == pytest.approx([b.mean(), a.mean()])


@each_case
def test_disparity(name):
    found = ROWS.metrics.disparity(CASES[name][0], "a", across="shop", metrics=[name])
    assert found["difference"].item() == pytest.approx(np.ptp(means_by("shop", name, "a")))


@each_case
def test_cv_summary(name):
    found = ROWS.metrics.cv_summary(CASES[name][0], "a", [name], fold="shop")
    assert found["mean"].item() == pytest.approx(means_by("shop", name, "a").mean())


def test_a_row_that_lacks_either_column_of_its_truth_is_missing():
    df = pl.DataFrame({"low": [None, 0, 0, 0], "high": [9, None, 9, 1], "p": 5})
    assert df.metrics.evaluate(SPAN, "p", ["share_inside"]).rows() == [(2, 2, 0.5)]


def test_a_null_truth_matters_only_to_the_metrics_that_take_it():
    df = pl.DataFrame({"y": [1, None], "p": [2, 4]})
    assert df.metrics.evaluate("y", "p", ["mae", "mean_mark"]).row(0)[2:] == (1, 3)
    with pytest.warns(fm.MetricsWarning, match="truth= has no effect"):
        assert df.metrics.evaluate("y", "p", ["mean_mark"]).rows() == [(2, 0, 3)]


def test_warnings_of_skipped_rows_speak_of_no_truth_where_there_is_none():
    df = ROWS.with_columns(a=pl.when(shop=0).then("a"))
    with pytest.warns(fm.MetricsWarning, match=r"leaves out 200 of 400 rows \(50%\)"):
        df.metrics.mean_mark("a")
    with pytest.warns(fm.MetricsWarning, match="50% of the rows, for want"):
        df.metrics.compare(None, ["a", "b"], "mean_mark")


def test_rows_are_paired_only_if_all_their_shared_columns_agree():
    df = LONG.with_columns(high=pl.col("high") + (pl.col("name") == "a"))
    with pytest.raises(fm.MetricsError, match='differ in column "high"'):
        df.metrics.compare(SPAN, "value", "share_inside", model="name", pair_on="row")


def test_a_role_of_the_familys_making():
    expected = pytest.approx(ROWS["high"].dot(ROWS["a"]))
    assert ROWS.metrics.exposed_sum("high", "a") == expected
    assert ROWS.select(fm.exposed_sum("high", "a")).item() == expected


@pytest.mark.parametrize("method", ["evaluate", "compare", "leaderboard"])
@pytest.mark.parametrize(
    ("truth", "name", "message"),
    [
        (None, "mae", "mae needs the truth, which this call was not given. Pass a column"),
        (None, "share_inside", "share_inside needs the truth"),
        ("low", "silhouette", "silhouette needs the features, .* cluster_scores"),
        ("low", "exposed_sum", "needs the exposure, .* df.metrics.exposed_sum"),
        (SPAN, "mae", "a span is two columns"),
    ],
)
def test_a_role_that_the_call_lacks_is_named(method, truth, name, message):
    with pytest.raises(fm.MetricsError, match=message):
        getattr(ROWS.metrics, method)(truth, ["a", "b"], name)
