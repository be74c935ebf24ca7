"""False alarms and power. `python -m tests.analysis.changes.test_rates` prints their tables."""

from functools import cache, partial

import numpy as np
import polars as pl
import pytest
from scipy.signal import lfilter
from scipy.special import expit

import frame_metrics as fm

ROWS, DAYS, FACTORS = 10_000, 364, (1.3, 2, 5, 100)
# The method was tuned on seeds below this one.
FIRST_SEED = 20_000
MONDAY = np.datetime64("2025-01-06")
GROWING = np.exp(np.linspace(0, 6, DAYS))


def drawn_days(rng, volume=None, rows=ROWS):
    volume = np.ones(DAYS) if volume is None else volume
    return rng.choice(len(volume), rows, p=volume / volume.sum())


def swing(rng, correlation, days=DAYS):
    """An AR(1) series with a variance of 1."""
    shocks = rng.normal(size=days + 100) * np.sqrt(1 - correlation**2)
    return lfilter([1], [1, -correlation], shocks)[100:]


def errors(day, values):
    return pl.DataFrame({"day": MONDAY + day, "y": values, "p": 0})


def normal(rng, volume=None):
    return errors(drawn_days(rng, volume), rng.normal(size=ROWS))


def skewed(rng, volume=None):
    return errors(drawn_days(rng, volume), rng.lognormal(0, 1.5, ROWS) - np.exp(1.5**2 / 2))


def events(rng, volume=None):
    risk = expit(rng.normal(-5.3, 1, ROWS))
    return errors(drawn_days(rng, volume), rng.random(ROWS) < risk).with_columns(p=risk)


def sparse_events(rng):
    """Most weeks have none, and the parts of a week expect very different numbers."""
    risk = expit(rng.normal(-4.5, 1.5, 800))
    return errors(drawn_days(rng, rows=800), rng.random(800) < risk).with_columns(p=risk)


def hard_days(rng, correlation, days=DAYS):
    day = drawn_days(rng, np.ones(days))
    return errors(day, rng.normal(size=ROWS) * np.exp(0.2 * swing(rng, correlation, days))[day])


def hard_days_by_the_hour(rng):
    minute = rng.integers(0, 5 * 1440, ROWS)
    values = rng.normal(size=ROWS) * np.exp(rng.normal(0, 0.2, 5))[minute // 1440]
    return pl.DataFrame({"day": MONDAY.astype("M8[ms]") + 60_000 * minute, "y": values, "p": 0})


def biased_days(rng, correlation):
    day = drawn_days(rng)
    return errors(day, rng.normal(size=ROWS) + 0.5 * swing(rng, correlation)[day])


def hard_weekends(rng, volume):
    day = drawn_days(rng, volume)
    return errors(day, rng.normal(size=ROWS) * np.where(day % 7 > 4, 2, 1))


def one_row_a_day(rng, days):
    return errors(np.arange(days), swing(rng, 0.5, days))


# From a Sunday to a Monday, without rows from one Saturday to a Saturday eight weeks later.
RAGGED = np.repeat([0, 1, 0, 1], [6, 97, 56, 199])
STEADY = {
    "independent rows": ("mae", normal),
    "heavy tails (t, 2)": ("mse", lambda rng: errors(drawn_days(rng), rng.standard_t(2, ROWS))),
    "skewed amounts": ("rmse", skewed),
    "skewed amounts, volume grows 400-fold": ("mse", partial(skewed, volume=GROWING)),
    "rare counts": ("mse", lambda rng: errors(drawn_days(rng), rng.poisson(0.05, ROWS) - 0.05)),
    "events in 1% of rows": ("roc_auc", events),
    "such events, volume grows 400-fold": ("observed_expected", partial(events, volume=GROWING)),
    "about 23 events in 800 rows": ("observed_expected", sparse_events),
    "a score that grows with the volume": ("max_error", partial(normal, volume=GROWING)),
    "days scale the errors, correlation 0": ("mae", partial(hard_days, correlation=0)),
    "the same, correlation 0.9": ("mae", partial(hard_days, correlation=0.9)),
    "the same, 56 days": ("mae", partial(hard_days, correlation=0.9, days=56)),
    "the same, 5 days": ("mae", partial(hard_days, correlation=0.9, days=5)),
    "5 independent such days, in periods of 6 hours": ("mae", hard_days_by_the_hour),
    "days shift the errors, correlation 0.5": ("rmse", partial(biased_days, correlation=0.5)),
    "days shift the errors, correlation 0.9": ("me", partial(biased_days, correlation=0.9)),
    "the same shifts": ("rmse", partial(biased_days, correlation=0.9)),
    "hard weekends, 28 days": ("mae", partial(hard_weekends, volume=np.ones(28))),
    "hard weekends, short weeks and a gap": ("mae", partial(hard_weekends, volume=RAGGED)),
    "one row a day": ("mse", partial(one_row_a_day, days=DAYS)),
    "12 rows": ("mse", partial(one_row_a_day, days=12)),
}
# By how much the errors have grown, from each row's share of the year and the factor.
FAULTS = {
    "step at mid-year": ("step", lambda t, factor: np.where(t >= 0.51, factor, 1)),
    "five weeks": ("stretch", lambda t, factor: np.where((t >= 0.3) & (t < 0.4), factor, 1)),
    "one week": ("stretch", lambda t, factor: np.where(t * 52 // 1 == 20, factor, 1)),
    "straight trend": ("trend", lambda t, factor: 1 + (factor - 1) * t),
    "exponential trend": ("trend", lambda t, factor: factor**t),
}


def generators(runs):
    return map(np.random.default_rng, range(FIRST_SEED, FIRST_SEED + runs))


def kinds_in(frame, metric):
    return fm.on(frame).changes("y", "p", [metric], "day")["kind"].to_list()


@cache
def false_alarms(case, runs):
    metric, draw = STEADY[case]
    return sum(bool(kinds_in(draw(rng), metric)) for rng in generators(runs))


def times_named(fault, factor, runs, draw=normal):
    """How often the table has just one row, of the right kind."""
    kind, growth = FAULTS[fault]

    def planted(frame):
        t = (frame["day"].to_numpy() - MONDAY).astype(float) / DAYS
        return frame.with_columns(pl.col("y") * growth(t, factor))

    return sum(kinds_in(planted(draw(rng)), "mae") == [kind] for rng in generators(runs))


@pytest.mark.simulation
@pytest.mark.parametrize("case", STEADY)
def test_a_steady_score_seldom_shows_a_change(case):
    # At a true rate of 5%, more come once in 300 times.
    assert false_alarms(case, 30) <= 5


@pytest.mark.simulation
def test_false_alarms_keep_their_level_in_all():
    assert sum(false_alarms(case, 30) for case in STEADY) <= 0.05 * 30 * len(STEADY)


@pytest.mark.simulation
@pytest.mark.parametrize("fault", FAULTS)
def test_a_change_that_doubles_the_errors_or_more_is_named(fault):
    assert min(times_named(fault, factor, 10) for factor in FACTORS[1:]) >= 9


@pytest.mark.simulation
@pytest.mark.parametrize("fault", FAULTS)
def test_a_large_change_is_named_among_lasting_swings(fault):
    assert times_named(fault, 100, 10, partial(hard_days, correlation=0.9)) >= 9


if __name__ == "__main__":
    print("| nothing changes | metric | false alarms |\n| --- | --- | --- |")
    for case, (metric, _) in STEADY.items():
        print(f"| {case} | `{metric}` | {false_alarms(case, 200) / 200:.1%} |", flush=True)
    print("\n| change |", *(f"{factor}-fold |" for factor in FACTORS))
    print("| --- " * 5 + "|")
    for fault in FAULTS:
        draws = normal, partial(hard_days, correlation=0.9)
        named = ([times_named(fault, factor, 40, draw) for draw in draws] for factor in FACTORS)
        print(f"| {fault} |", *(f"{plain} ({hard}) |" for plain, hard in named), flush=True)
