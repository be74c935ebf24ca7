"""The time from a million rows to a saved report, each in a new process, and the page's size."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import expit

import frame_metrics as fm
from benchmarks.harness import duration, print_table

LIMIT = 15
NAMES = ["a", "b", "c"]
SECTIONS = {"by": "region", "time": "day", "features": ["region", "price", "hour"]}
QUANTILES = {
    name: fm.quantiles({0.1: f"low_{name}", 0.5: f"amount_{name}", 0.9: f"high_{name}"})
    for name in NAMES
}


def models(kind):
    return [f"{kind}_{name}" for name in NAMES]


JOBS = {
    "regression": ("amount", models("amount"), SECTIONS),
    "regression, without a time": ("amount", models("amount"), {**SECTIONS, "time": None}),
    "probabilities": ("event", models("risk"), SECTIONS),
    "probabilities, without a time": ("event", models("risk"), {**SECTIONS, "time": None}),
    "five classes": ("grade", models("grade"), {**SECTIONS, "task": "multiclass"}),
    "quantiles": ("amount", QUANTILES, SECTIONS),
    "ranking, 50,000 queries": (
        "grade",
        models("amount"),
        {"task": "ranking", "per": "query", "by": "region", "time": "day"},
    ),
    "clusters": (None, models("grade"), {"by": "region", "features": ["amount", "price"]}),
}


def predictions(rows):
    """Three models that are worse in one region, so that the report has faults to follow up."""
    random = np.random.default_rng(0)
    query = np.arange(rows) // 20
    signal = random.normal(size=rows)
    amount = signal + random.normal(size=rows)
    columns = {
        "query": query,
        "day": np.datetime64("2026-01-05") + query % 364,
        "region": pl.Series([*"ABCDEFGH"]).gather(query % 8),
        "price": random.lognormal(size=rows),
        "hour": random.integers(0, 24, rows),
        "amount": amount,
        "event": amount > 1,
        "grade": np.digitize(amount, [-1, 0, 1, 2]),
    }
    for name, error in zip(NAMES, (0.3, 0.35, 0.5), strict=True):
        predicted = signal + random.normal(size=rows) * error * np.where(query % 8 == 2, 3, 1)
        columns |= {
            f"amount_{name}": predicted,
            f"low_{name}": predicted - 1.3,
            f"high_{name}": predicted + 1.3,
            f"risk_{name}": expit(1.7 * (predicted - 1)),
            f"grade_{name}": np.digitize(predicted, [-1, 0, 1, 2]),
        }
    return pl.DataFrame(columns)


def run(job, rows):
    """Print the seconds of the call and of saving, and the bytes of the page."""
    df, (truth, pred, arguments) = predictions(rows), JOBS[job]
    with tempfile.TemporaryDirectory() as folder:
        page, start = Path(folder) / "report.html", time.perf_counter()
        found = df.metrics.report(truth, pred, **arguments)
        middle = time.perf_counter()
        found.save(page)
        print(middle - start, time.perf_counter() - middle, page.stat().st_size)


def _rows(rows):
    for job in JOBS:
        code = f"from benchmarks.report import run; run({job!r}, {rows})"
        printed = subprocess.check_output([sys.executable, "-c", code], text=True)
        call, saving, size = map(float, printed.split())
        times = map(duration, (call, saving, call + saving))
        yield job, *times, f"{size / 1e6:.1f} MB", "met" if call + saving < LIMIT else "missed"


def report(rows=1_000_000):
    print(f"{rows:,} rows and three models.\n")
    print_table(["job", "report", "save", "both", "page", f"under {LIMIT} s"], _rows(rows))
