"""The time that `drift` takes on many rows and columns, beside a loop over SciPy's tests."""

from functools import partial

import numpy as np
import polars as pl
from scipy import stats

import frame_metrics as fm
from benchmarks.harness import best_time, duration, print_table

NUMBERS = [f"x{index}" for index in range(16)]
CATEGORIES = [f"kind{index}" for index in range(4)]

JOBS = {
    "all rows": {},
    "by week": {"by": fm.window("day", "1w")},
    "within 1,000 segments": {"within": "segment"},
    "by week, weighted": {"by": fm.window("day", "1w"), "weight": "w"},
}


def features(rows, seed):
    rng = np.random.default_rng(seed)
    kinds = pl.Series([f"kind {index}" for index in range(50)])
    return pl.DataFrame(
        {
            **{name: rng.normal(seed / 100, size=rows) for name in NUMBERS},
            **{name: kinds.gather(rng.integers(0, len(kinds), rows)) for name in CATEGORIES},
            "day": np.datetime64("2026-01-05") + rng.integers(0, 364, rows),
            "segment": rng.integers(0, 1_000, rows),
            "w": rng.random(rows),
        }
    )


def with_scipy(now, then):
    """The distances and tests alone, without a PSI."""
    for name in NUMBERS:
        stats.ks_2samp(now[name], then[name], method="asymp")
    for name in CATEGORIES:
        counts = now[name].value_counts().join(then[name].value_counts(), on=name)
        stats.chi2_contingency(counts.drop(name).to_numpy())


def _rows(now, then):
    for name, options in JOBS.items():
        work = partial(now.metrics.drift, NUMBERS + CATEGORIES, then, **options)
        theirs = None if options else best_time(partial(with_scipy, now, then))[0]
        yield name, duration(best_time(work)[0]), duration(theirs)


def report(rows=5_000_000, reference_rows=1_000_000):
    print(f"{rows:,} rows against {reference_rows:,}, in 16 columns of numbers and 4 of text.\n")
    now, then = features(rows, 1), features(reference_rows, 0)
    print_table(["job", "frame_metrics", "SciPy"], _rows(now, then))
