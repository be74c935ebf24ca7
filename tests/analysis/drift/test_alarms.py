"""False alarms and power. `python -m tests.analysis.drift.test_alarms` prints their table."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl
import pytest
from scipy import stats

import frame_metrics as fm

ZIPF = 1 / np.arange(1, 2001) / np.sum(1 / np.arange(1, 2001))


class Case(NamedTuple):
    rows: int
    # The values of so many rows, after a change of some size. A size of 0 is no change.
    draw: Callable
    sizes: tuple[float, float]
    is_text: bool = False
    weigh: Callable | None = None


def normal(rng, n, size):
    return rng.normal(size, size=n)


def flag(rng, n, size):
    return (rng.random(n) < 0.005 + size) * 1


def counts(rng, n, size):
    return rng.poisson(2 + size, n)


def amounts(rng, n, size):
    return (rng.random(n) < 0.08) * rng.lognormal(np.log(size or 1), size=n)


def gaps(rng, n, size):
    return np.where(rng.random(n) < 0.02 + size, np.nan, rng.normal(size=n))


def shrinking(rng, n, size):
    return rng.integers(size, 50, n)


def flood(rng, n, size):
    return np.where(rng.random(n) < size, rng.integers(2000, 10**9, n), rng.choice(2000, n, p=ZIPF))


def surge(rng, n, size):
    return np.where(rng.random(n) < size, 1500, rng.choice(2000, n, p=ZIPF))


def uneven(rng, values):
    return rng.lognormal(size=len(values))


CASES = {
    "normal: the mean moves by {} or {} deviations": Case(20, normal, (0.75, 1.5)),
    "normal: it moves by {} or {}": Case(200, normal, (0.25, 0.6)),
    "a 0/1 flag of 0.5%: it gains {:.0%} or {:.0%} of rows": Case(200, flag, (0.03, 0.1)),
    "Poisson counts of mean 2: it rises by {} or {}": Case(50, counts, (0.7, 1.5)),
    "92% zeros: the amounts grow {} or {} times": Case(400, amounts, (3, 100)),
    "2% missing: {:.0%} or {:.0%} more go missing": Case(200, gaps, (0.05, 0.2)),
    "50 even categories: {} or {} vanish": Case(200, shrinking, (10, 25), True),
    "2,000 Zipf categories: {:.0%} or {:.0%} of rows are new": Case(200, flood, (0.2, 0.4), True),
    "the same: a rare one takes {:.0%} or {:.0%}": Case(200, surge, (0.04, 0.15), True),
    "normal, lognormal weights: it moves by {} or {}": Case(200, normal, (0.5, 1), False, uneven),
    "50 categories, lognormal weights: {} or {} vanish": Case(
        400, shrinking, (20, 35), True, uneven
    ),
    "normal x, weights of exp(x): it moves by {} or {}": Case(
        200, normal, (0.5, 1), False, lambda _, values: np.exp(values)
    ),
}
REFERENCE_ROWS = 2000


def trials(case, size, n_trials, seed):
    """Each has a batch and a reference to itself."""
    rng, frames = np.random.default_rng([seed, int(100 * size), case.rows]), []
    for rows, change in ((case.rows, size), (REFERENCE_ROWS, 0)):
        values = case.draw(rng, rows * n_trials, change)
        frame = pl.DataFrame({"trial": np.arange(len(values)) // rows, "x": values})
        frame = frame.with_columns(w=case.weigh(rng, values)) if case.weigh else frame
        frames.append(frame.cast({"x": pl.String}) if case.is_text else frame)
    return fm.on(frames[0]).drift("x", frames[1], within="trial", weight=case.weigh and "w")


@pytest.mark.simulation
@pytest.mark.parametrize("name", CASES)
def test_unchanged_data_is_quiet(name):
    found = trials(CASES[name], 0, 500, seed=7001)
    for level in (0.05, 0.01):
        assert (found["p_value"] < level).sum() <= stats.binom.ppf(0.995, found.height, level)
    assert (found["psi"] > 0.25).mean() <= 0.01
    assert found["psi"].median() < 0.05


@pytest.mark.simulation
@pytest.mark.parametrize("name", CASES)
def test_a_larger_change_is_found_more_surely(name):
    small, large = (trials(CASES[name], size, 100, seed=7002) for size in CASES[name].sizes)
    power = [(found["p_value"] < 0.01).mean() for found in (small, large)]
    assert 0.1 < power[0] < power[1]
    assert power[1] > 0.9
    assert large["psi"].median() > max(small["psi"].median(), 0.1)


def table_row(name, case):
    same, small, large = (trials(case, size, 2000, seed=7003) for size in (0, *case.sizes))
    alarms = same["p_value"] < 0.05, same["p_value"] < 0.01, same["psi"] > 0.25
    power = ", ".join(f"{(found['p_value'] < 0.01).mean():.0%}" for found in (small, large))
    psi = ", ".join(f"{found['psi'].median():.2f}" for found in (same, small, large))
    cells = name.format(*case.sizes), case.rows, *(f"{a.mean():.1%}" for a in alarms), power, psi
    return f"| {' | '.join(map(str, cells))} |"


if __name__ == "__main__":
    for name, case in CASES.items():
        print(table_row(name, case), flush=True)
