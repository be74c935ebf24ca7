"""What units, long form, windows and subtotals cost beside the plain call most like each."""

from functools import partial

import numpy as np
import polars as pl

import frame_metrics as fm
from benchmarks.added_memory import added_by, releasing_promptly
from benchmarks.harness import alone, best_time, duration, megabytes, print_table, times

ROWS, UNITS, DAYS = 5_000_000, 100_000, 1_000
METRICS = {"mae": ("y", "p"), "roc_auc": ("t", "s")}
DAILY = {"by": fm.window("day", "1d")}
# Each job's arguments, those of its plain call, and the most that it may cost beside that.
JOBS = {
    "`per=` with 100,000 units, and `by=`": ({"per": "unit"}, {"by": "unit"}, 4 / 3),
    "`model=` of four, and a second key": ({"by": "g", "model": "m"}, {"by": ["g", "m"]}, None),
    "rollup of two keys, and no totals": (
        {"by": ["g", "m"], "total": "rollup"},
        {"by": ["g", "m"]},
        None,
    ),
    "1,000 daily windows, and `by=` the day": (DAILY, {"by": "day"}, None),
    "windows of 28 days, and of one": ({"by": fm.window("day", "1d", "28d")}, DAILY, None),
}


def predictions():
    random = np.random.default_rng(0)
    y, score = random.normal(size=ROWS), random.random(ROWS)
    sizes = {"unit": UNITS, "g": 250, "m": 4, "day": DAYS}
    keys = {name: random.integers(0, size, ROWS) for name, size in sizes.items()}
    columns = {
        "y": y,
        "p": y + random.normal(size=ROWS),
        "s": score,
        "t": random.random(ROWS) < score,
    }
    return pl.DataFrame(keys | columns).cast({"day": pl.Date})


def _times(metric, ours, plain):
    fm.config(kernels="always")
    score = partial(getattr(predictions().metrics, metric), *METRICS[metric])
    return [best_time(partial(score, **arguments))[0] for arguments in (ours, plain)]


def _peak(metric, period):
    fm.config(kernels="always")
    frame = predictions()
    getattr(frame.head(1000).metrics, metric)(*METRICS[metric], **DAILY)
    score = partial(getattr(frame.metrics, metric), *METRICS[metric])
    return added_by(lambda: score(by=fm.window("day", "1d", period)))[0]


def _rows():
    for name, (ours, plain, most) in JOBS.items():
        for metric in METRICS:
            seconds, plain_seconds = alone(_times, metric, ours, plain)
            verdict = "" if most is None else "met" if seconds <= most * plain_seconds else "missed"
            limit = "" if most is None else f"{times(most)}, {verdict}"
            ratio = f"**{times(seconds / plain_seconds)}**"
            yield name, metric, duration(seconds), duration(plain_seconds), ratio, limit


def report():
    print_table(["job, and plain call", "metric", "time", "plain", "ratio", "limit"], _rows())
    periods = ("1d", "7d", "28d")
    with releasing_promptly():
        peaks = [
            [name, *(megabytes(alone(_peak, name, period)) for period in periods)]
            for name in METRICS
        ]
    print_table(["peak memory of daily windows that last", *periods], peaks)
