"""A float has no `n_missing`, so it warns where many known truths have no prediction."""

import duckdb
import polars as pl
import pytest

import frame_metrics as fm
from tests.support.agreement import assert_columns
from tests.support.hosts import HOSTS, call

pytestmark = pytest.mark.filterwarnings("error")

ID = pl.col("id")
FRAME = pl.DataFrame({"id": range(100), "y": 0.0, "p": 1.0}).with_columns(unit=ID // 5)
ACCESSORS = {
    "polars": lambda frame: frame.metrics,
    "pandas": lambda frame: frame.to_pandas().metrics,
    "duckdb": lambda frame: fm.on(duckdb.connect().from_arrow(frame.to_arrow())),
}
on_every_host = pytest.mark.parametrize("on", ACCESSORS.values(), ids=ACCESSORS)


def having(**conditions):
    return FRAME.with_columns(pl.when(rows).then(name) for name, rows in conditions.items())


@on_every_host
@pytest.mark.parametrize("per", [None, "unit"])
def test_over_a_tenth_of_the_known_truths(on, per):
    assert on(having(y=ID < 50, p=ID.is_between(5, 49))).mae("y", "p", per=per) == 1
    with pytest.warns(fm.MetricsWarning, match=r'6 of 50 rows .*\(12%\).* column "p"'):
        assert on(having(y=ID < 50, p=ID >= 6)).mae("y", "p", per=per) == 1


def test_arrays():
    with pytest.warns(fm.MetricsWarning, match="2 of 3 rows"):
        assert fm.mae([1, 2, 3], [1, None, None]) == 0


def test_a_row_of_no_weight_needs_no_prediction():
    assert having(p=ID < 50).metrics.mae("y", "p", weight=(ID < 50) * 1) == 1


def test_an_item_that_was_not_retrieved_is_scored():
    frame = having(p=ID % 5 == 0).with_columns(y=1)
    assert frame.metrics.recall_at_k("y", "p", per="unit") == pytest.approx(0.2)


@on_every_host
def test_over_a_tenth_of_the_units(on):
    small = pl.when(ID < 5).then(-1 - ID).otherwise("unit")
    frame = having(p=ID >= 5, y=ID < 90).with_columns(small=small)
    with pytest.warns(fm.MetricsWarning, match=r'5 of 22 units .* column "p"'):
        assert on(frame).mae("y", "p", per="small") == 1


@pytest.mark.parametrize("host", HOSTS)
def test_a_unit_without_a_weight_is_unscored(host):
    frame = FRAME.with_columns(p=pl.col("unit"), sales=pl.when(ID < 10).then(1))
    found = call(host, frame, "evaluate", "y", "p", ["mae"], per=fm.per("unit", weight="sales"))
    assert_columns(found, n_units=[2], n_unscored=[18], mae=[0.5])


def test_a_summary_of_folds_names_the_model_that_skips():
    frame = having(p=ID >= 60).with_columns(fold=pl.when(ID >= 20).then(ID % 4), full=2.0)
    with pytest.warns(fm.MetricsWarning, match=r'40 of 80 rows whose .* column "p"'):
        frame.metrics.cv_summary("y", ["full", "p"], ["mae"])
    long = frame.unpivot(["full", "p"], index=["y", "fold"])
    with pytest.warns(fm.MetricsWarning, match='40 of 80 rows of the model "p"'):
        long.metrics.cv_summary("y", "value", ["mae"], model="variable", by=pl.col("fold") % 2 > 0)


@pytest.mark.parametrize("host", ["polars", "pandas", "lazy"])
def test_a_summary_of_folds_warns_of_any_row_that_one_model_lacks(host):
    frame = having(p=ID >= 3).with_columns(fold=ID % 4, q=pl.when(ID < 98).then(2.0), full=2.0)
    with pytest.warns(fm.MetricsWarning, match='3 of 100 rows .* "p", and some for 1 more'):
        call(host, frame, "cv_summary", "y", ["q", "p"], ["mae"])
    long = frame.unpivot(["full", "p"], index=["id", "y", "fold"], variable_name="m")
    for by in (None, "fold"):
        with pytest.warns(fm.MetricsWarning, match='3 of 100 rows .* "p", though'):
            call(host, long.drop_nulls(), "cv_summary", "y", "value", ["mae"], model="m", by=by)
    call(host, long.filter(ID >= 3), "cv_summary", "y", "value", ["mae"], model="m")


@on_every_host
@pytest.mark.parametrize("metric", ["precision", "mcc"])
def test_units_that_the_predictions_leave_without_a_score(on, metric):
    frame = FRAME.with_columns(y=ID % 5 < 2).with_columns(p=pl.col("y") & (ID < 15))
    frame = frame.with_columns(score=pl.col("p") * 0.9)
    for pred, options in (("p", {}), ("score", {"threshold": 0.5})):
        with pytest.warns(fm.MetricsWarning, match=rf'17 of 20 units .*85%.* column "{pred}"'):
            assert getattr(on(frame), metric)("y", pred, per="unit", **options) == 1


@on_every_host
@pytest.mark.parametrize("metric", ["precision", "mcc", "recall", "roc_auc"])
def test_units_that_the_truth_leaves_without_a_score(on, metric):
    frame = FRAME.with_columns(y=((ID % 5 < 2) & (ID < 15)) * 1).with_columns(p="y")
    assert getattr(on(frame), metric)("y", "p", per="unit") == 1
