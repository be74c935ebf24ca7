"""A quick part of the simulation behind the manual's tables of coverage."""

from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl
import pytest
from scipy import stats

import frame_metrics as fm
from benchmarks.coverage import CASES, DESIGNS

pytestmark = pytest.mark.simulation
BY_NAME = {str(case): case for case in CASES}


@cache
def population_of(design):
    return design.population(1_000_000)


@pytest.fixture(scope="module", autouse=True)
def forget_populations():
    yield
    population_of.cache_clear()


def coverage(case, design, sets, ci=None):
    population = population_of(replace(design, rows=0, in_days=False))
    return case.coverage(design, sets, case.true_value(design, population), ci)


@pytest.mark.parametrize(
    ("name", "weight_spread"),
    [
        *((name, 0) for name in ("rmse", "r2", "accuracy", "f1, threshold=0.5", "roc_auc")),
        ("mae", 0.5),
    ],
)
def test_independent_rows(name, weight_spread):
    case, design = BY_NAME[name], replace(DESIGNS["200 rows"], weight_spread=weight_spread)
    sets = design.data_sets(1_500)
    assert 0.93 <= coverage(case, design, sets).held <= 0.97
    assert 0.03 <= case.false_alarms(design, sets) <= 0.07


@pytest.mark.parametrize("name", ["mae", "roc_auc"])
def test_clustered_rows(name):
    case, design = BY_NAME[name], DESIGNS["50 days"]
    sets, by_day = design.data_sets(1_000), fm.Bootstrap(resamples=500, cluster="day")
    assert 0.93 <= coverage(case, design, sets, by_day).held <= 0.97
    assert 0.03 <= case.false_alarms(design, sets, by_day) <= 0.07


@pytest.mark.parametrize(
    ("name", "design"),
    [
        ("rmse", "30 rows"),
        ("ks", "50 rows"),
        ("ece", "50 rows"),
        ("roc_auc", "50 rows"),
        ("v_measure", "50 rows"),
        ("f1, threshold=0.5", "rare class"),
        *(
            (name, "thinned negatives")
            for name in ("f1, threshold=0.5", "precision, threshold=0.5")
        ),
        *((name, "thinned negatives") for name in ("roc_auc", "average_precision", "log_loss")),
    ],
)
def test_small_samples(name, design):
    found = coverage(BY_NAME[name], DESIGNS[design], DESIGNS[design].data_sets(500))
    assert found.held >= 0.92
    assert found.given >= 0.97


@pytest.mark.parametrize("metric", ["average_precision", "brier"])
def test_thinned_negatives_raise_few_false_alarms(metric):
    design = DESIGNS["thinned negatives"]
    assert BY_NAME[metric].false_alarms(design, design.data_sets(500)) <= 0.07


@pytest.mark.parametrize("ci", [0.95, fm.Bootstrap(resamples=300)], ids=["formula", "bootstrap"])
def test_a_high_auc_is_covered_with_twenty_positives(ci):
    label = np.tile([1] * 20 + [0] * 500, 1000)
    gap = np.sqrt(2) * stats.norm.ppf(0.95)
    score = np.random.default_rng(1).normal(size=len(label)) + gap * label
    frame = pl.DataFrame({"set": np.arange(len(label)) // 520, "y": label, "s": score})
    found = frame.metrics.roc_auc("y", "s", by="set", ci=ci)
    assert ((found["roc_auc_low"] <= 0.95) & (found["roc_auc_high"] >= 0.95)).sum() >= 920


@pytest.mark.parametrize(("metric", "score"), [("ece", "calibrated"), ("ks", "useless")])
def test_a_distance_that_is_truly_zero_is_covered(metric, score):
    rng, size = np.random.default_rng(0), 300 * 100
    chance = rng.beta(1, 2, size)
    frame = pl.DataFrame(
        {"y": rng.random(size) < chance, "calibrated": chance, "useless": rng.random(size)}
    )
    sets = pl.int_range(size) // 100
    found = frame.metrics.evaluate("y", score, metric, by=sets, ci=fm.Bootstrap(resamples=300))
    assert (found[f"{metric}_low"] == 0).mean() >= 0.92
