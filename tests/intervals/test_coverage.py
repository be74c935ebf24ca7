"""A quick part of the simulation behind the manual's table of coverage."""

import pytest

import frame_metrics as fm
from benchmarks.coverage import CASES, DAY_ROWS, data_sets, simulate

QUICK = ("rmse", "r2", "mae, weight=w", "accuracy", "f1, threshold=0.5", "roc_auc")
BY_NAME = {str(case): case for case in CASES}


@pytest.fixture(scope="module")
def population():
    return simulate(1_000_000, 0)


@pytest.mark.parametrize("case", [BY_NAME[name] for name in QUICK], ids=QUICK)
def test_independent_rows(case, population):
    sets = data_sets(1_500, 200, clustered=False)
    assert 0.93 <= case.coverage(sets, 0.95, case.true_value(population)) <= 0.97
    assert 0.03 <= case.false_alarms(sets, 0.95) <= 0.07


@pytest.mark.parametrize("name", ["mae", "roc_auc"])
def test_clustered_rows(name, population):
    case, sets = BY_NAME[name], data_sets(1_000, 50 * DAY_ROWS, clustered=True)
    by_day = fm.Bootstrap(resamples=500, cluster="day")
    assert 0.93 <= case.coverage(sets, by_day, case.true_value(population)) <= 0.97
    assert 0.03 <= case.false_alarms(sets, by_day) <= 0.07
