"""disparity's counts, its least group size, and the interval of the widest gap."""

from datetime import datetime
from itertools import permutations
from math import hypot, inf

import duckdb
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy.stats import binomtest

import frame_metrics as fm
from tests.support.hosts import HOSTS, call

INTERVAL = ["difference_low", "difference_high"]
# Each group's selected rows, and all its rows.
COUNTS = {"a": (30, 100), "b": (130, 200), "c": (20, 50), "d": (0, 4)}


def selections(counts):
    rows = [(g, 1, int(i < hits)) for g, (hits, n) in counts.items() for i in range(n)]
    return pl.DataFrame(rows, ["g", "y", "p"], orient="row")


def naive_interval(counts, level=0.95):
    pairs = len(counts) * (len(counts) - 1) / 2
    tests = [binomtest(*count) for count in counts]
    groups = [(test.statistic, *test.proportion_ci(1 - (1 - level) / pairs)) for test in tests]
    ends = [
        (a - b - hypot(a - a_low, b_high - b), a - b + hypot(a_high - a, b - b_low))
        for (a, a_low, a_high), (b, b_low, b_high) in permutations(groups, 2)
    ]
    return max(0, *(low for low, _ in ends)), max(high for _, high in ends)


@pytest.mark.parametrize("host", [*HOSTS[:4], "duckdb"])
def test_the_interval_of_a_rate_joins_exact_ones(host):
    few = {name: COUNTS[name] for name in "ac"}
    sites = [selections(counts).with_columns(site=i) for i, counts in enumerate([COUNTS, few])]
    df, arguments = pl.concat(sites), ("y", "p", "g", ["selection_rate", "recall"])
    options = {"by": "site", "ci": 0.95, "min_rows": 5}
    if host == "duckdb":
        found = fm.on(duckdb.connect().from_arrow(df.to_arrow())).disparity(*arguments, **options)
    else:
        found = call(host, df, "disparity", *arguments, **options)
    assert found.select("n_groups", "n_unscored").rows() == [(3, 1)] * 2 + [(2, 0)] * 2
    expected = [naive_interval([COUNTS[name] for name in groups]) for groups in ("abc", "ac")]
    assert found.select(INTERVAL).to_numpy() == pytest.approx(np.repeat(expected, 2, axis=0))


def test_columns_are_added_only_when_asked_for():
    def columns(**options):
        return selections(COUNTS).metrics.disparity("y", "p", "g", "recall", **options).columns

    ends, last = ["min", "max", "difference"], ["ratio", "min_group", "max_group"]
    assert columns() == ["metric", *ends, *last]
    assert columns(min_rows=1) == ["metric", "n_groups", "n_unscored", *ends, *last]
    assert columns(ci=0.9) == ["metric", "n_groups", "n_unscored", *ends, *INTERVAL, *last]


@pytest.mark.parametrize(
    ("min_rows", "expected"), [(4, (4, 0, "d")), (5, (3, 1, "a")), (201, (0, 4, None))]
)
def test_small_groups_are_left_out_without_a_warning(min_rows, expected):
    found = selections(COUNTS).metrics.disparity("y", "p", "g", "recall", min_rows=min_rows)
    assert found.select("n_groups", "n_unscored", "min_group").row(0) == expected


@pytest.mark.parametrize("host", HOSTS[:4])
@pytest.mark.parametrize("metric", ["recall", "mae"])
def test_no_rows_give_no_interval(host, metric):
    found = call(host, selections(COUNTS).clear(), "disparity", "y", "p", "g", metric, ci=0.95)
    assert found.select("n_groups", "n_unscored", *INTERVAL).rows() == [(0, 0, None, None)]


def test_a_group_without_an_interval_may_have_any_value():
    message = 'mae has no interval for "d", .* at least 10 rows .* min_rows='
    with pytest.warns(fm.MetricsWarning, match=message):
        found = selections(COUNTS).metrics.disparity("y", "p", "g", "mae", ci=0.95)
    assert 0 < found["difference_low"][0] < 0.35
    assert found["difference_high"][0] == inf


@pytest.mark.parametrize("host", HOSTS[:3])
@pytest.mark.parametrize("metric", ["accuracy", "roc_auc", "brier"])
def test_models_and_windows_are_each_audited_as_alone(host, metric):
    rng, n = np.random.default_rng(0), 1500
    df = pl.DataFrame({"t": rng.choice([0, 1, 4], n), "g": rng.choice([*"abc"], n)})
    df = df.with_columns(m=rng.choice(["new", "old"], n), y=rng.integers(0, 2, n), p=rng.random(n))
    arguments = "y", "p", "g", metric
    options = {"ci": 0.9} | ({"threshold": 0.5} if metric == "accuracy" else {})
    window = fm.window("t", "1i", "2i")
    found = call(host, df, "disparity", *arguments, by=window, model="m", **options)
    assert found.filter(t=2).select("n_groups", *INTERVAL).rows() == [(0, None, None)] * 2
    for start, model in [(0, "new"), (1, "old"), (3, "old")]:
        rows = df.filter(pl.col("t").is_between(start, start + 1), m=model).sort("t")
        alone = rows.metrics.disparity(*arguments, **options)
        # The bootstrap's draws depend on the order of the rows.
        tolerance = 0.02 if metric == "brier" else 1e-9
        shown = found.filter(t=start, model=model).drop("t", "model")
        assert_frame_equal(shown, alone, abs_tol=tolerance)


@pytest.mark.parametrize("host", HOSTS[:3])
def test_the_warning_shows_times_and_keys_plainly(host):
    times = [datetime(2026, 3, 2, 9)] * 3
    df = pl.DataFrame({"t": times, "g": ["a", "b", None], "y": [1, 0, 0], "p": 1})
    with pytest.warns(fm.MetricsWarning) as caught:
        call(host, df, "disparity", "y", "p", "g", "recall", by=fm.window("t", "1d"))
    assert 'for (t = 2026-03-02, g = "b"), (t = 2026-03-02, g = null), as' in str(caught[0].message)


@pytest.mark.parametrize(
    ("metric", "options", "message"),
    [
        ("mae", {"min_rows": 0}, "min_rows must be"),
        ("mae", {"ci": 95}, "level"),
        ("max_error", {"ci": 0.95}, "no valid interval"),
    ],
)
def test_refusals(metric, options, message):
    with pytest.raises(fm.MetricsError, match=message):
        selections(COUNTS).metrics.disparity("y", "p", "g", metric, **options)


# The metric, the groups' sizes, and their true values.
DESIGNS = {
    "2 equal rates": ("selection_rate", [200] * 2, [0.3] * 2),
    "20 equal rates": ("selection_rate", [20, 100] * 10, [0.3] * 20),
    "rare, in 60 small groups": ("selection_rate", [3000] + [50] * 60, [0.01] * 61),
    "2 unequal rates": ("selection_rate", [200] * 2, [0.3, 0.5]),
    "one rate of 8 apart": ("selection_rate", [200] * 8, [0.3] * 7 + [0.55]),
    "5 equal AUCs": ("roc_auc", [100] * 5, [0.8] * 5),
    "2 unequal AUCs": ("roc_auc", [200] * 2, [0.7, 0.9]),
    "2 equal errors": ("mae", [60] * 2, [1] * 2),
    "6 equal errors": ("mae", [30, 100] * 3, [1] * 6),
    "2 unequal errors": ("mae", [100] * 2, [1, 2]),
}


def samples_of(design, n_samples):
    from scipy.special import ndtri

    rng, (metric, sizes, truths) = np.random.default_rng(0), DESIGNS[design]
    group = np.tile(np.repeat(np.arange(len(sizes)), sizes), n_samples)
    true, n = np.array(truths)[group], len(group)
    if metric == "selection_rate":
        y, p = np.ones(n, bool), rng.random(n) < true
    elif metric == "roc_auc":
        y = rng.random(n) < 0.4
        p = rng.normal(size=n) + y * 2**0.5 * ndtri(true)
    else:
        y, p = np.zeros(n), rng.exponential(true)
    return pl.DataFrame({"sample": np.arange(n) // sum(sizes), "g": group, "y": y, "p": p})


def assert_covers(found, gap):
    low, high = (found[end] for end in INTERVAL)
    covered = ((low <= gap) & (gap <= high)).fill_null(False).mean()
    print(f"covered {covered:.1%}, without 0 {(low > 0).mean():.1%}")
    # Two standard errors of the simulation below the level.
    assert covered >= 0.95 - 2 * (0.95 * 0.05 / len(found)) ** 0.5
    assert not gap or (low > 0).mean() > 0.8


@pytest.mark.simulation
@pytest.mark.parametrize("design", DESIGNS)
def test_the_interval_holds_the_true_gap_at_its_level(design):
    metric, _, truths = DESIGNS[design]
    found = samples_of(design, 500).metrics.disparity("y", "p", "g", metric, by="sample", ci=0.95)
    assert_covers(found, max(truths) - min(truths))


@pytest.mark.simulation
def test_days_that_move_two_groups_apart_are_allowed_for():
    rng, shape = np.random.default_rng(0), (500, 30, 2, 3)
    sample, day, group, _ = np.indices(shape).reshape(4, -1)
    luck = rng.normal(size=shape[:2])[sample, day] * (2 * group - 1)
    df = pl.DataFrame({"sample": sample, "day": day, "g": group, "y": 0})
    df = df.with_columns(p=luck + rng.normal(size=len(day)) / 2)
    ci = fm.Bootstrap(cluster="day")
    assert_covers(df.metrics.disparity("y", "p", "g", "me", by="sample", ci=ci), 0)
