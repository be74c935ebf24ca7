"""ndcg at 10 beside polarbearings: warm, in a new process, and its memory."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import frame_metrics as fm
from benchmarks import data
from benchmarks.added_memory import added_by, releasing_promptly
from benchmarks.calls import ENGINES
from benchmarks.harness import (
    against_targets,
    alone,
    best_time,
    duration,
    megabytes,
    print_table,
    times,
)
from benchmarks.search_calls import ours, theirs

EVERY_METRIC = fm.list_metrics().filter(family="search")["name"].to_list()
HELD = {
    "ndcg at 10": ours,
    "every metric of whole lists": lambda df: df.metrics.evaluate("y", "s", EVERY_METRIC, per="q"),
}


def _write(rows, path):
    data.results(rows).write_ipc(path)


def _warm(contender, path):
    """The contender is one of polars' engines for the peer, or "ours"."""
    frame = pl.read_ipc(path).rechunk()
    if contender in ENGINES:
        return best_time(partial(theirs, contender, frame))
    return best_time(partial(ours, frame))


def _new(contender, path):
    command = [sys.executable, "-m", "benchmarks.search_calls", contender, path]
    runs = (subprocess.check_output(command) for _ in range(3))
    return min(map(float, runs))


def _time_rows(path):
    warm = {contender: alone(_warm, contender, path) for contender in (*ENGINES, "ours")}
    answers = [answer for _, answer in warm.values()]
    np.testing.assert_allclose(answers, answers[0], 1e-9)
    peer = min(warm[engine][0] for engine in ENGINES)
    new_peer = min(_new(engine, path) for engine in ENGINES)
    figures = {
        "warm": (warm["ours"][0], peer, 4, 12),
        "new process": (_new("ours", path), new_peer, 1, None),
    }
    for name, (seconds, peer_seconds, floor, goal) in figures.items():
        verdict = against_targets(peer_seconds / seconds, floor, goal)
        yield name, duration(seconds), duration(peer_seconds), *verdict


def _growth(name, path):
    """By how much a call raises the peak of the process. It reads /proc, so it needs Linux."""
    frame = pl.read_ipc(path).rechunk()
    frame.sum()
    HELD[name](frame.head(1_000).with_columns(q=0))
    added, _ = added_by(partial(HELD[name], frame))
    return frame.estimated_size(), added


def _memory_rows(path):
    for name in HELD:
        with releasing_promptly():
            size, growth = alone(_growth, name, path)
        yield name, megabytes(size), megabytes(growth), times(growth / size)


def report(rows=data.ROWS):
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "results.arrow"))
        alone(_write, rows, path)
        job = f"ndcg at 10, {rows:,} rows, {rows // data.ITEMS_A_QUERY:,} queries"
        header = [job, "frame_metrics", "polarbearings", "ratio", "floor / goal", "verdict"]
        print_table(header, _time_rows(path))
        print_table(["job", "columns read", "peak added", "ratio"], _memory_rows(path))
