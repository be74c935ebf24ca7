"""How often a report blames a perfect model, and how often it names a planted fault.

Run as a module, it prints the counts of docs/report.md, from more reports than the tests make.
"""

from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from scipy import stats
from scipy.special import expit, logit

import frame_metrics as fm
from frame_metrics._report.draft import Draft
from frame_metrics._report.subject import Subject
from tests.report.data import ARGUMENTS, rows, series

pytestmark = pytest.mark.simulation

N_PERFECT, N_PLANTED = 20, 20
DAYS, ROWS_A_DAY = 280, 15
LEVELS = {0.1: "low", 0.5: "middle", 0.9: "high"}


def skip_exhibits(patch):
    """Charts, and the intervals in tables of scores, take half the time. No finding reads them."""
    scores = Subject.scores
    patch.setattr(Draft, "draw", lambda *args, **keywords: None)
    patch.setattr(Subject, "scores", lambda *args, ci=None, **given: scores(*args, **given))


@pytest.fixture(autouse=True)
def without_exhibits(monkeypatch):
    skip_exhibits(monkeypatch)


def start(seed):
    """Rows with a rate that depends on their size, their shop and a cause that is no feature."""
    random = np.random.default_rng(seed)
    frame = rows(random, DAYS, ROWS_A_DAY)
    log_rate = frame["size"] / 50 + (frame["shop"] == "a") + 0.5 * random.normal(size=len(frame))
    return random, frame, np.exp(log_rate.to_numpy() - 2)


def skewed_amounts(seed):
    random, frame, rate = start(seed)
    return frame.with_columns(y=500 * rate * random.gamma(3, 1 / 3, len(rate)), p=500 * rate)


def uneven_noise(seed):
    random, frame, rate = start(seed)
    spread = np.where(frame["kind"] == "u", 3, 1) * (0.2 + frame["size"].to_numpy() / 100)
    mean = 5 * np.log(rate)
    return frame.with_columns(y=mean + spread * random.standard_t(5, len(rate)), p=mean)


def counts(seed):
    random, frame, rate = start(seed)
    return frame.with_columns(y=random.poisson(rate), p=rate)


def events(seed, shift=-1.0):
    random, frame, rate = start(seed)
    risk = expit(1.5 * np.log(rate) + shift)
    return frame.with_columns(y=random.random(len(rate)) < risk, p=risk)


def rare_events(seed):
    return events(seed, shift=-3.5)


def quantiles_of_counts(seed):
    random, frame, rate = start(seed)
    law = stats.poisson(4 * rate)
    columns = {name: law.ppf(level) for level, name in LEVELS.items()}
    return frame.with_columns(y=law.rvs(random_state=random), **columns)


def rows_that_share_days(seed):
    random, frame, rate = start(seed)
    shared, mean = series(random, DAYS, 0.5)[frame["step"]], 5 * np.log(rate)
    return frame.with_columns(y=mean + 0.8 * shared + 0.6 * random.normal(size=len(rate)), p=mean)


def faults(frame, **arguments):
    pred = [name for name in ("p", "rival") if name in frame] or fm.quantiles(LEVELS)
    found = frame.metrics.report("y", pred, **ARGUMENTS, **arguments).tables["findings"]
    return found.filter(level="fault")


PERFECT = [
    skewed_amounts,
    uneven_noise,
    counts,
    rare_events,
    quantiles_of_counts,
    rows_that_share_days,
]


def false_claims(design, runs):
    found = [faults(design(seed), time="day")["sentence"].to_list() for seed in range(runs)]
    return [sentences for sentences in found if sentences]


@pytest.mark.parametrize("design", PERFECT)
def test_at_most_one_report_in_twenty_blames_a_perfect_model(design):
    blamed = false_claims(design, N_PERFECT)
    assert len(blamed) <= 0.05 * N_PERFECT, blamed


Y, P, STEP = pl.col("y"), pl.col("p"), pl.col("step")


def inside(where, size):
    return pl.when(where).then(size).otherwise(1)


def bias_among_small_amounts(seed, size):
    return skewed_amounts(seed).with_columns(P * inside(pl.col("size") < 30, size))


def understated_risk_in_a_shop(seed, size):
    return events(seed).with_columns(P / inside(pl.col("shop") == "b", size))


def overconfidence(seed, size):
    frame = events(seed, shift=1)
    return frame.with_columns(p=expit(size * logit(frame["p"].to_numpy())))


def low_quantile_in_a_slice(seed, size):
    frame = quantiles_of_counts(seed)
    lowered = (pl.col("high") / inside(pl.col("kind") == "v", size)).floor()
    return frame.with_columns(high=pl.max_horizontal("middle", lowered))


def loss_in_one_shop(seed, size):
    """Each model misses a cause that the other sees: p in one shop, and its rival elsewhere."""
    frame, in_shop = uneven_noise(seed), pl.col("shop") == "d"
    cause = pl.Series(np.random.default_rng([seed, 1]).normal(size=len(frame)))
    cause = cause * pl.when(in_shop).then(size).otherwise(4)
    return frame.with_columns(y=Y + cause, p=P + cause * ~in_shop, rival=P + cause * in_shop)


def with_growing_errors(frame, growth):
    return frame.with_columns(y=P + (Y - P) * growth)


def step(seed, size):
    return with_growing_errors(uneven_noise(seed), inside(STEP >= 140, size))


def trend(seed, size):
    return with_growing_errors(uneven_noise(seed), 1 + (size - 1) * STEP / DAYS)


def bad_weeks_among_shared_days(seed, size):
    return with_growing_errors(rows_that_share_days(seed), inside(STEP.is_between(140, 167), size))


def bias_that_sets_in(seed, size):
    return counts(seed).with_columns(P * inside(STEP >= 140, size))


# Each fault's sizes, its kind, and a pattern for its place and its sentence.
PLANTED = {
    bias_among_small_amounts: ((1.3, 3), "bias", "too high where .*size <"),
    understated_risk_in_a_shop: ((2, 10), "bias", "understates the risk where .*shop = b"),
    overconfidence: ((1.5, 6), "slope", "too confident"),
    low_quantile_in_a_slice: ((1.4, 3), "bias", "0.9 quantile too low where .*kind = v"),
    loss_in_one_shop: ((2, 6), "beaten", "p loses to rival where .*shop = d"),
    step: ((2.5, 100), "change", "worse"),
    bad_weeks_among_shared_days: ((4, 100), "change", "from 2026-05-25"),
    trend: ((3, 100), "change", "worse"),
    bias_that_sets_in: ((1.5, 10), "change", "too high|worse"),
}


def times_named(plant):
    """For each of its sizes."""
    sizes, kind, pattern = PLANTED[plant]

    def is_named(seed, size):
        found = faults(plant(seed, size), time="day" if kind == "change" else None)
        return found.filter(kind=kind)["sentence"].str.contains(pattern).any()

    return [sum(is_named(seed, size) for seed in range(N_PLANTED)) for size in sizes]


@pytest.mark.parametrize("plant", PLANTED)
def test_a_planted_fault_is_named_and_no_less_often_as_it_grows(plant):
    named = times_named(plant)
    assert named[0] >= 18
    assert all(smaller <= larger for smaller, larger in pairwise(named))


if __name__ == "__main__":
    skip_exhibits(pytest.MonkeyPatch())
    for design in PERFECT:
        print(f"{design.__name__}: {len(false_claims(design, 60))} of 60 reports find a fault")
    for plant, (sizes, *_) in PLANTED.items():
        print(f"{plant.__name__}: sizes {sizes} are named in {times_named(plant)} of {N_PLANTED}")
