"""From 1,000 to 50M rows beside polarbearings: on every way in, in new and in warm processes."""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import frame_metrics as fm
from benchmarks import data, sweep_chart
from benchmarks.calls import ENGINES, JOBS, WAYS, held_as, ours, theirs
from benchmarks.harness import against_targets, alone, duration, print_table, times

SIZES = (1_000, 10_000, 100_000, 400_000, 5_000_000, 50_000_000)
NEW, FILLED = "new process", "new process, filled cache"
WITHOUT, WITH = "warm, without kernels", "warm, kernels loaded"

# The job, rows, way in and process of a figure, then its floor and its goal.
TARGETS = [
    *(
        (job, rows, "polars", WITHOUT, 1, 3)
        for job in ("roc_auc", "six errors")
        for rows in (10_000, 100_000, 400_000)
    ),
    *((job, 100_000, "polars", WITH, 3, 8) for job in ("roc_auc", "six errors")),
    *(
        (job, 5_000_000, "polars", process, 1, 3)
        for process in (NEW, FILLED)
        for job in ("roc_auc", "six errors")
    ),
    ("mae", 5_000_000, "LazyFrame", WITH, 0.9, 1.2),
    ("six errors", 5_000_000, "LazyFrame", WITH, 6, 15),
    ("roc_auc", 5_000_000, "LazyFrame", WITH, 4, 8),
    ("mae", 5_000_000, "bare expressions", WITH, 0.9, 1),
    ("six errors", 5_000_000, "bare expressions", WITH, 5, 10),
    ("roc_auc", 5_000_000, "bare expressions", WITH, 2, 5),
]


def _write(rows, path):
    data.predictions(min(rows // 100, 1_000), "plain", rows).write_ipc(path)


def _warm_times(job, path):
    """Each contender's best time. They run in turns, so that the machine's drift hits all alike."""
    frame = pl.read_ipc(path).select("g", *JOBS[job]).rechunk()
    calls = {engine: ("never", partial(theirs, job, engine, frame)) for engine in ENGINES}
    for way in WAYS:
        call = partial(ours, job, way, held_as(way, frame))
        calls |= {(way, WITHOUT): ("never", call), (way, WITH): ("always", call)}
    with fm.config(kernels="always"):
        for way in WAYS:
            ours(job, way, held_as(way, frame.head(1_000)))

    best, answers, start, turns = dict.fromkeys(calls, np.inf), {}, time.perf_counter(), 0
    while (spent := time.perf_counter() - start) < 3 or (turns < 5 and spent < 30):
        turns += 1
        for name, (kernels, call) in calls.items():
            with fm.config(kernels=kernels):
                began = time.perf_counter()
                answers[name] = call()
                best[name] = min(best[name], time.perf_counter() - began)
    _compare(answers)
    return best


def _compare(answers):
    expected = answers[ENGINES[0]].sort("g")
    for name, answer in answers.items():
        found = pl.DataFrame(answer).sort("g").select(expected.columns)
        np.testing.assert_allclose(found, expected, 1e-9, err_msg=str(name))


def _first_call(job, contender, path, cache):
    command = [sys.executable, "-m", "benchmarks.calls", job, contender, str(path)]
    return float(subprocess.check_output(command, env=os.environ | {"NUMBA_CACHE_DIR": str(cache)}))


def _new_times(job, path, turns, filled_cache):
    best = {}
    for _ in range(turns):
        for contender in (*ENGINES, *WAYS):
            with tempfile.TemporaryDirectory() as empty:
                found = _first_call(job, contender, path, empty)
            name = contender if contender in ENGINES else (contender, NEW)
            best[name] = min(best.get(name, np.inf), found)
        found = _first_call(job, "polars", path, filled_cache)
        best["polars", FILLED] = min(best.get(("polars", FILLED), np.inf), found)
    return best


def measured():
    """Our seconds and the peer's, by job, rows, way in and process."""
    found = {}
    with tempfile.TemporaryDirectory() as folder:
        path, cache = Path(folder, "frame.arrow"), Path(folder, "kernels")
        os.environ["NUMBA_CACHE_DIR"] = str(cache)
        for rows in SIZES:
            alone(_write, rows, path)
            for job in JOBS:
                # The warm process comes first, and fills the cache.
                warm = alone(_warm_times, job, path)
                new = _new_times(job, path, 3 if rows == 5_000_000 else 1, cache)
                for best in (warm, new):
                    peer = min(best.pop(engine) for engine in ENGINES)
                    found |= {(job, rows, *name): (seconds, peer) for name, seconds in best.items()}
        del os.environ["NUMBA_CACHE_DIR"]
    return found


def _size_rows(found):
    for job, way, process in dict.fromkeys((job, *rest) for job, _, *rest in found):
        pairs = (found[job, rows, way, process] for rows in SIZES)
        yield job, way, process, *(times(peer / seconds) for seconds, peer in pairs)


def _target_rows(found):
    for job, rows, way, process, floor, goal in TARGETS:
        seconds, peer = found[job, rows, way, process]
        figures = duration(seconds), *against_targets(peer / seconds, floor, goal)
        yield job, f"{rows:,}", way, process, *figures


def report():
    found = measured()
    print_table(["job", "way in", "process", *(f"{rows:,}" for rows in SIZES)], _size_rows(found))
    header = "job, rows, way in, process, frame_metrics, ratio, floor / goal, verdict"
    print_table(header.split(", "), _target_rows(found))
    ratios = [(*key, peer / seconds) for key, (seconds, peer) in found.items() if key[-1] != FILLED]
    sweep_chart.save(ratios, processes=[NEW, WITHOUT, WITH])
