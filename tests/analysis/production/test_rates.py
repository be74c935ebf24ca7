"""How often the verdicts err. `python -m tests.analysis.production.test_rates` prints the tables.

The runs of a case are the groups of one call. The methods were tuned on seeds below FIRST_SEED.
"""

import datetime as dt
import zlib

import numpy as np
import polars as pl
import pytest
from scipy import stats
from scipy.signal import lfilter

import frame_metrics as fm

pytestmark = pytest.mark.simulation
FIRST_SEED = 20_000
MEAN_OF_HALF_NORMAL = np.sqrt(2 / np.pi)


def generator(name):
    return np.random.default_rng(FIRST_SEED + zlib.crc32(name.encode()))


def assert_at_most(rate, chance, runs):
    """A rate that is truly `chance` is beyond this in one of a hundred simulations."""
    assert rate * runs <= stats.binom.ppf(0.99, runs, chance)


def independent(rng, size, draw="normal"):
    old, new = getattr(rng, draw)(size=(2, size))
    return {"y": 0.0, "old": old, "new": 1.05 * new}, {"margin": {"mae": 0.05}, "relative": True}


def added(rng, size):
    old, more = rng.lognormal(size=(2, size))
    return {"y": 0.0, "old": old, "new": old + more}, {"margin": {"mae": np.exp(0.5)}}


def few_errors(share):
    def draw(rng, size):
        old, new = rng.normal(size=(2, size))
        new = np.where(rng.random(size) < share, 2 * new, old)
        return {"y": 0.0, "old": old, "new": new}, {"margin": {"mae": share * MEAN_OF_HALF_NORMAL}}

    return draw


def few_labels(share):
    def draw(rng, size):
        y, is_right = rng.random((2, size)) < [[0.5], [0.8]]
        new = y == (is_right & (rng.random(size) >= share / 0.8))
        return {"y": y, "old": y == is_right, "new": new}, {"margin": {"accuracy": share}}

    return draw


def rankings(rng, size):
    y, shared = rng.random(size) < 0.3, rng.normal(size=size)
    old, new = (gap * y + 0.8 * shared + 0.6 * rng.normal(size=size) for gap in (1.5, 1.3))
    margin = stats.norm.cdf(1.5 / np.sqrt(2)) - stats.norm.cdf(1.3 / np.sqrt(2))
    return {"y": y, "old": old, "new": new}, {"margin": {"roc_auc": margin}}


def recall_at_its_bar(rng, size):
    return {"y": True, "old": True, "new": rng.random(size) < 0.9}, {"at_least": {"recall": 0.9}}


def rmse_at_its_bar(draw, bar):
    def drawn(rng, size):
        return {"y": getattr(rng, draw)(size=size), "old": 0, "new": 0}, {"at_most": {"rmse": bar}}

    return drawn


# Each has its rows in a run.
AT_THE_MARGIN = {
    "`mae`, 5% worse": (independent, 300),
    "the same, 40 rows": (independent, 40),
    "the same, lognormal errors": (lambda rng, size: independent(rng, size, "lognormal"), 300),
    "a lognormal error is added, 40 rows": (added, 40),
    "5 of 300 predictions differ": (few_errors(5 / 300), 300),
    "20 of 300 predictions differ": (few_errors(20 / 300), 300),
    "`accuracy`, 5 of 300 labels differ": (few_labels(5 / 300), 300),
    "`roc_auc`": (rankings, 300),
    "`recall` at its bar of 0.9, 40 rows": (recall_at_its_bar, 40),
    "`rmse` at its bar": (rmse_at_its_bar("normal", 1), 300),
}
BEYOND_THE_METHOD = {
    "1 of 300 predictions differs": (few_errors(1 / 300), 300),
    "`rmse` of lognormal errors at its bar": (rmse_at_its_bar("lognormal", np.e), 300),
}


def gate(name, runs):
    draw, rows = (AT_THE_MARGIN | BEYOND_THE_METHOD)[name]
    columns, options = draw(generator(name), runs * rows)
    frame = pl.DataFrame({"run": np.repeat(np.arange(runs), rows), **columns})
    return frame.metrics.check("y", "new", baseline="old", by="run", **options)[:-1]


@pytest.mark.parametrize("name", AT_THE_MARGIN)
def test_a_model_at_the_margin_seldom_passes_and_hardly_ever_fails(name):
    verdicts = gate(name, 400)["verdict"]
    assert_at_most((verdicts == "pass").mean(), 0.05, 400)
    # The chance of a failure is shared by all the runs.
    assert (verdicts == "fail").sum() <= 1


def verdicts_at(factor, rows, runs=200):
    old, new = generator(f"{factor} {rows}").normal(size=(2, runs * rows))
    frame = pl.DataFrame({"run": np.repeat(np.arange(runs), rows), "old": old, "new": factor * new})
    options = {"baseline": "old", "margin": {"mae": 0.05}, "relative": True, "by": "run"}
    return frame.metrics.check(pl.lit(0.0), "new", **options)[:-1]


def test_the_further_from_the_margin_the_surer_the_verdict():
    for verdict, factors in (("pass", (1, 0.95, 0.85)), ("fail", (1.15, 1.25, 1.45))):
        rates = [(verdicts_at(factor, 1000)["verdict"] == verdict).mean() for factor in factors]
        assert rates[0] < rates[1] < rates[2] > 0.97


def test_the_rows_needed_decide_about_four_times_in_five():
    undecided = verdicts_at(0.97, 300).filter((pl.col("worse_by") + 0.03).abs() < 0.01)
    needed = int(undecided["rows_needed"].median())
    assert 0.7 < (verdicts_at(0.97, needed)["verdict"] == "pass").mean() < 0.9


MONDAY, HORIZON = dt.date(2026, 1, 5), 100


def alerts(name, runs, factor=2, **changes):
    """The share of runs with a false alarm, and of those that flag the first day of a break.

    Each day scales its errors by about ±10%. The break comes after the horizon, with 200 rows.
    """
    case = {"metric": "mae", "history": 60, "correlation": 0, "weekend": 1, "uneven": 0} | changes
    rng, days = generator(name), case["history"] + HORIZON + 1
    shocks = rng.normal(size=(runs, days + 50))
    if "freedom" in case:
        shocks *= np.sqrt((case["freedom"] - 2) / rng.chisquare(case["freedom"], shocks.shape))
    rho = case["correlation"]
    swing = lfilter([np.sqrt(1 - rho**2)], [1, -rho], shocks)[:, 50:]
    scale = np.exp(0.1 * swing) * np.where(np.arange(days) % 7 >= 5, case["weekend"], 1)
    sizes = np.ceil(100 * rng.lognormal(0, case["uneven"], scale.shape)).astype(int)
    scale[:, -1], sizes[:, -1] = factor * scale[:, -1], 200
    cell = np.repeat(np.arange(scale.size), sizes.ravel())
    size, scale = len(cell), scale.ravel()[cell]
    if case["metric"] in ("accuracy", "recall"):
        y = rng.random(size) < 0.3
        columns = {"y": y, "p": y ^ (rng.random(size) < case["wrong"] * scale)}
    elif case["metric"] == "log_loss":
        risk = rng.beta(1, 500, size)
        columns = {"y": rng.random(size) < risk * scale, "p": risk}
    elif case["metric"] == "roc_auc":
        y = rng.random(size) < 0.3
        columns = {"y": y, "p": 2 * y + scale * rng.normal(size=size)}
    else:
        columns = {"y": scale * getattr(rng, case.get("errors", "normal"))(size=size), "p": 0.0}
    frame = pl.DataFrame(
        {"run": cell // days, "day": np.datetime64(MONDAY) + cell % days, **columns}
    )
    found = frame.metrics.monitor(
        "y",
        "p",
        [case["metric"]],
        fm.window("day", "1d"),
        since=MONDAY + dt.timedelta(case["history"]),
        by="run",
        # So that each run has a chance of 5%.
        false_alarms=1 - 0.95**runs,
    )
    is_alert = found["alert"].is_in(["worse", "better"]).fill_null(False).to_numpy()
    is_worse = found["alert"].eq_missing("worse").to_numpy()
    return is_alert.reshape(runs, -1)[:, :-1].any(axis=1).mean(), is_worse[
        HORIZON :: HORIZON + 1
    ].mean()


STEADY = {
    "independent days": {},
    "correlation 0.5": {"correlation": 0.5},
    "correlation 0.8": {"correlation": 0.8},
    "weekends 1.5 times as hard": {"weekend": 1.5},
    "about 15 to 700 rows a day": {"uneven": 1},
    "all three, correlation 0.5": {"correlation": 0.5, "weekend": 1.5, "uneven": 1},
    "a history of 21 days, correlation 0.5": {"history": 21, "correlation": 0.5},
    "a history of 21 days, correlation 0.8": {"history": 21, "correlation": 0.8},
    "a history of 10 days": {"history": 10},
    "`rmse` of lognormal errors": {"metric": "rmse", "errors": "lognormal"},
    "`rmse` of errors with very long tails": {"metric": "rmse", "errors": "standard_cauchy"},
    "`log_loss`, an event every five days": {"metric": "log_loss"},
    "`accuracy` of 70%": {"metric": "accuracy", "wrong": 0.3},
    "`recall` of 98%, uneven days": {"metric": "recall", "wrong": 0.02, "uneven": 1},
    "`roc_auc`, uneven days": {"metric": "roc_auc", "uneven": 0.5},
}
UNSTEADY = {
    "a history of 21 days, correlation 0.9": {"history": 21, "correlation": 0.9},
    "wild days (t, 5)": {"freedom": 5},
}


@pytest.mark.parametrize("name", STEADY)
def test_a_monitor_keeps_its_rate_of_false_alarms(name):
    false_alarms, caught = alerts(name, 100, **STEADY[name])
    assert_at_most(false_alarms, 0.05, 100)
    if not {"metric", "history"} & STEADY[name].keys():
        assert caught >= 0.8


def test_the_larger_a_break_the_surer_its_alert():
    rates = [alerts("sizes", 60, factor, history=30)[1] for factor in (1.3, 1.8, 3)]
    assert rates[0] < rates[1] < rates[2] == 1


def covered(name, runs, metric, n_segments, has_days=False):
    """Only the mix changes, so the interval of the total's `within` should hold 0."""
    rng, rows = generator(name), 600

    def frame(tilt):
        shares = np.exp(tilt * np.linspace(0, 1, n_segments))
        segment = rng.choice(n_segments, runs * rows, p=shares / shares.sum())
        run, day = np.divmod(np.arange(runs * rows) // 20, rows // 20)
        spread = 1 + segment / n_segments
        spread *= rng.lognormal(0, 0.3 * has_days, runs * rows // 20).repeat(20)
        y = rng.random(runs * rows) < 0.3
        p = y + spread * rng.normal(size=runs * rows) / 2
        return pl.DataFrame({"run": run, "segment": segment, "day": day, "y": y, "p": p})

    ci = fm.Bootstrap(cluster="day", resamples=300) if has_days else 0.95
    options = {"threshold": 0.5} if metric == "recall" else {}
    found = frame(1).metrics.explain_change(
        "y", "p", metric, frame(-1), "segment", by="run", ci=ci, **options
    )
    totals = found.filter("is_total")
    return ((totals["within_low"] <= 0) & (totals["within_high"] >= 0)).fill_null(False).mean()


ONLY_THE_MIX = {
    "`mae`, 3 segments": ("mae", 3),
    "`rmse`, 3 segments": ("rmse", 3),
    "`recall`, 30 segments": ("recall", 30),
    "`roc_auc`, 3 segments": ("roc_auc", 3),
    "`mae`, days move all 3 segments, `cluster=`": ("mae", 3, True),
}


@pytest.mark.parametrize("name", ONLY_THE_MIX)
def test_a_new_mix_is_not_blamed_on_the_model(name):
    assert_at_most(1 - covered(name, 100, *ONLY_THE_MIX[name]), 0.05, 100)


if __name__ == "__main__":
    for name in AT_THE_MARGIN | BEYOND_THE_METHOD:
        print(f"| {name} | {(gate(name, 2000)['verdict'] == 'pass').mean():.1%} |")
    for name, case in (STEADY | UNSTEADY).items():
        false_alarms, caught = alerts(name, 500, **case)
        print(f"| {name} | {false_alarms:.1%} | {caught:.0%} |")
    for name, case in ONLY_THE_MIX.items():
        print(f"| {name} | {covered(name, 500, *case):.1%} |")
