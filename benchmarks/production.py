"""`monitor`, `check` and `explain_change`, beside the plain calls that they build on."""

import datetime as dt
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import frame_metrics as fm
from benchmarks import data
from benchmarks.harness import (
    alone,
    best_time,
    duration,
    megabytes,
    peak_of_heap,
    print_table,
    times,
)

DAYS, ROWS = 365, 100_000_000
FIRST, SINCE = dt.date(2026, 1, 1), dt.date(2026, 7, 1)
SHOPS = pl.Series([f"shop {number}" for number in range(20)])
# The truth, the prediction, the metrics, the time and any options.
WATCHED = {
    "`mae`": ("y", "p", ["mae"], "date", {}),
    "`mae`, by timestamps": ("y", "p", ["mae"], "time", {}),
    "`mae`, `rmse` and `me`, 20 text keys": (
        "y",
        "p",
        ["mae", "rmse", "me"],
        "date",
        {"by": "shop"},
    ),
    "`r2`": ("y", "p", ["r2"], "date", {}),
    "`precision` and `recall` at a threshold": (
        *("t", "s", ["precision", "recall"], "date"),
        {"threshold": 0.5},
    ),
    "`f1` of labels": ("t", "flag", ["f1"], "date", {}),
}


def _write_year(folder):
    rng, size = np.random.default_rng(0), -(-ROWS // DAYS)
    for day in range(DAYS):
        y, s, date = rng.gamma(4, size=size), rng.random(size), FIRST + dt.timedelta(day)
        columns = {
            "time": np.datetime64(date, "us") + np.sort(rng.integers(0, 86_400_000_000, size)),
            "shop": SHOPS.gather(rng.integers(0, len(SHOPS), size)),
            "y": y,
            "p": y + rng.normal(size=size),
            "t": rng.random(size) < s,
            "s": s,
            "flag": s > 0.5,
        }
        pl.DataFrame(columns).with_columns(date=date).write_parquet(Path(folder, f"{date}.parquet"))


def _scan(name, folder, call):
    *arguments, time, options = WATCHED[name]
    files, window = pl.scan_parquet(f"{folder}/*.parquet").metrics, fm.window(time, "1d")

    def work():
        if call == "monitor":
            return files.monitor(*arguments, window, since=SINCE, **options).collect()
        keys = [options["by"], window] if "by" in options else window
        return files.evaluate(*arguments, **options | {"by": keys}).collect()

    return peak_of_heap(lambda: best_time(work, 0)[0])


def _of_files(folder):
    _write_year(folder)
    for name in WATCHED:
        (ours, heap), (plain, _) = (alone(_scan, name, folder, c) for c in ("monitor", "evaluate"))
        yield name, duration(ours), duration(plain), times(ours / plain), megabytes(heap)


def _in_memory():
    frame = data.regions().with_columns(old=pl.col("p") * 1.1, rival=pl.col("s").round(1))
    before, m = frame.reverse()[::2], frame.metrics
    jobs = {
        "`check` of `mae`, beside `compare`": (
            lambda: m.check("y", "p", baseline="old", margin={"mae": 0.01}, relative=True, by="g"),
            lambda: m.compare("y", ["old", "p"], "mae", relative=True, by="g"),
        ),
        "`check` of `roc_auc`, beside `compare`": (
            lambda: m.check("t", "s", baseline="rival", margin={"roc_auc": 0.01}, by="g"),
            lambda: m.compare("t", ["rival", "s"], "roc_auc", by="g"),
        ),
        "`explain_change` of `mae`, beside both frames' scores with `ci`": (
            lambda: m.explain_change("y", "p", "mae", before, "g"),
            lambda: [rows.metrics.mae("y", "p", by="g", ci=0.95) for rows in (frame, before)],
        ),
        "the same for `roc_auc`": (
            lambda: m.explain_change("t", "s", "roc_auc", before, "g"),
            lambda: [rows.metrics.roc_auc("t", "s", by="g", ci=0.95) for rows in (frame, before)],
        ),
    }
    for name, calls in jobs.items():
        ours, plain = (best_time(call)[0] for call in calls)
        yield name, duration(ours), duration(plain), times(ours / plain)


def report():
    with tempfile.TemporaryDirectory() as folder:
        print_table(["job", "`monitor`", "`evaluate`", "ratio", "heap"], _of_files(folder))
    print_table(["job", "time", "the plain calls", "ratio"], _in_memory())
