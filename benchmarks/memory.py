"""Peak resident memory, each job in a fresh process. It reads /proc, so it needs Linux."""

import tempfile
import time
from pathlib import Path

import polars as pl

import frame_metrics as fm
from benchmarks import data
from benchmarks.growth import GRID, SIX
from benchmarks.harness import (
    alone,
    best_time,
    duration,
    megabytes,
    peak_of_heap,
    print_table,
    resident,
    times,
)

STREAMED = {
    "six errors": lambda lf: lf.metrics.evaluate("y", "p", SIX, by="g"),
    "classification_report": lambda lf: lf.metrics.classification_report(
        "t", pl.col("s") > 0.5, by="g"
    ),
    "101 thresholds": lambda lf: lf.metrics.threshold_table("t", "s", GRID, by="g"),
}
HELD = {
    "roc_auc, 20M rows, 1,000 groups": (
        lambda: data.predictions(rows=20_000_000).select("g", "t", "s"),
        lambda df: df.metrics.roc_auc("t", "s", by="g"),
    ),
    "weighted roc_auc, 20M rows, one group": (
        lambda: data.predictions(1, "weights", 20_000_000).select("t", "s", "w"),
        lambda df: df.metrics.roc_auc("t", "s", weight="w"),
    ),
    "silhouette, 200,000 rows, 16 features": (
        lambda: data.blobs(16, 200_000)[0],
        lambda df: df.metrics.silhouette(df.columns[:-1], "cluster"),
    ),
    "1,000 resamples of roc_auc, 100,000 rows": (
        lambda: data.predictions(rows=100_000).select("t", "s"),
        lambda df: df.metrics.roc_auc("t", "s", ci=fm.Bootstrap()),
    ),
}


def _scan(name, folder):
    start, files = time.perf_counter(), pl.scan_parquet(f"{folder}/*.parquet")
    _, heap = peak_of_heap(lambda: STREAMED[name](files).collect(engine="streaming"))
    return time.perf_counter() - start, heap, resident("VmHWM")


def _write(name, path):
    frame = HELD[name][0]()
    frame.write_ipc(path)
    return frame.estimated_size()


def _hold(name, path):
    frame = pl.read_ipc(path)
    start = time.perf_counter()
    HELD[name][1](frame)
    return time.perf_counter() - start, resident("VmHWM")


def _rows(folder):
    part = Path(folder, "0.parquet")
    data.predictions().write_parquet(part)
    for copy in range(1, 20):
        Path(folder, f"{copy}.parquet").hardlink_to(part)
    for name in STREAMED:
        seconds, heap, whole = alone(_scan, name, folder)
        peak = f"{megabytes(whole)} ({megabytes(heap)} heap)"
        yield f"{name}, 100M rows of Parquet, 1,000 groups", "", duration(seconds), peak
    for name in HELD:
        size = alone(_write, name, Path(folder, "frame.arrow"))
        seconds, peak = alone(_hold, name, Path(folder, "frame.arrow"))
        yield name, megabytes(size), duration(seconds), megabytes(peak)


def _threshold_rows(folder):
    def table(frame):
        return frame.metrics.threshold_table("t", "s", GRID, by="g").lazy().collect()

    scan = pl.scan_parquet(Path(folder, "0.parquet")).select("g", "t", "s")
    with fm.config(kernels="always"):
        lazy, collected = best_time(lambda: table(scan)), best_time(lambda: table(scan.collect()))
    name = "101 thresholds, 5M rows of Parquet, 1,000 groups"
    yield name, duration(lazy[0]), duration(collected[0]), times(lazy[0] / collected[0])


def report():
    with tempfile.TemporaryDirectory() as folder:
        print_table(["job", "columns read", "first call", "peak of the process"], _rows(folder))
        print_table(["job", "streamed", "collected first", "ratio"], _threshold_rows(folder))
