"""A small backtest with every kind of gap, and its scaled errors by a loop over the rows."""

from collections import defaultdict

import numpy as np
import polars as pl

import frame_metrics as fm
from tests.families.forecasts import references
from tests.support.arithmetic import exact, mean, sqrt

SCALED = ("mase", "rmsse", "scaled_pinball")
PRED = fm.quantiles({0.1: "low", 0.5: "p", 0.9: "high"})
# Each series' first time and unit. "short" has one step, "flat" no error, and "new" no history.
SERIES = {"a": (0, 1), "big": (3, 1e9), "tiny": (0, 1e-9), None: (5, 1), "short": (19, 1)}
END = 20


def history():
    """In order of series and time, up to END."""
    rng = np.random.default_rng(0)
    rows = [
        (name, time, None if rng.random() < 0.1 else unit * rng.normal(5, 2))
        for name, (first, unit) in (SERIES | {"unscored": (0, 1)}).items()
        for time in range(first, END)
    ]
    rows += [("flat", time, 3.0) for time in range(END)]
    return pl.DataFrame(rows, {"id": pl.String, "t": pl.Int64, "y": pl.Float64}, orient="row")


def forecasts():
    """In no order. The times lie after the history, whatever the cutoff."""
    rng = np.random.default_rng(1)
    units = {name: unit for name, (_, unit) in SERIES.items()} | {"flat": 1, "new": 1}
    rows = [
        (name, cutoff, h, END + h, *unit * rng.normal(5, 2, 2), rng.integers(0, 3))
        for name, unit in units.items()
        for cutoff in (-1, 4, 11, END - 1, 50, None)
        for h in range(3)
    ]
    frame = pl.DataFrame(rows, ["id", "cutoff", "h", "t", "y", "p", "w"], orient="row")
    frame = frame.with_columns(frame[name].scatter(rng.choice(len(rows), 4), None) for name in "yp")
    spread = pl.col("p").abs() / 4
    frame = frame.with_columns(low=pl.col("p") - spread, high=pl.col("p") + spread)
    return frame.sample(fraction=1, shuffle=True, seed=0)


def metrics(**options):
    return [fm.metric(name, order_by="t", series="id", **options) for name in SCALED]


def _naive_errors(train, series, cutoff, season):
    history = [(t, y) for name, t, y in train.select("id", "t", "y").rows() if name == series]
    known = {t: y for t, y in history if y is not None and t <= cutoff}
    return references.naive_errors([*known.values()], [*known], season, [t for t, _ in history])


def expected(frame, train, by, season=1, cutoff=None, weight=None):
    """The columns of the score table, for one key without nulls."""
    losses, n, n_missing = defaultdict(list), defaultdict(int), defaultdict(int)
    for row in frame.to_dicts():
        last = row[cutoff] if cutoff else np.inf
        errors = [] if last is None else _naive_errors(train, row["id"], last, season)
        if None in (row["y"], row["p"]) or not any(errors):
            n_missing[row[by]] += 1
            continue
        error, scale = exact(row["y"]) - exact(row["p"]), mean(errors)
        quantiles = {0.1: row["low"], 0.5: row["p"], 0.9: row["high"]}
        scaled = (
            abs(error) / scale,
            error**2 / mean(e**2 for e in errors),
            references.pinball([row["y"]], [quantiles]) / scale,
        )
        n[row[by]] += 1
        losses[row[by]] += [scaled] * (row[weight] if weight else 1)
    keys = sorted(set(frame[by]))
    table = {"n": [n[key] for key in keys], "n_missing": [n_missing[key] for key in keys]}
    for place, name in enumerate(SCALED):
        values = [mean(scaled[place] for scaled in losses[key]) for key in keys]
        values = map(sqrt, values) if name == "rmsse" else values
        table[name] = [None if value is None else float(value) for value in values]
    return table
