"""Time each contender in a process with capped memory, and compare answers before times."""

import multiprocessing
import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

import frame_metrics as fm
from benchmarks.calls import cap_memory


@dataclass(frozen=True)
class Job:
    name: str
    data: Callable
    ours: Callable
    peers: dict[str, Callable]
    # The least that could be done with the same data: read it once, or sort it.
    limit: Callable | None = None
    floor: float = 1
    goal: float | None = None
    keys: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    tolerance: float = 1e-9
    # "always" is a process that has done enough to repay them, and "never" one that has not yet.
    kernels: str = "always"


@dataclass(frozen=True)
class Outcome:
    ours: float
    peer: str
    theirs: float
    limit: float | None
    failed: list[str]

    @property
    def ratio(self):
        return self.theirs / self.ours


def on_both_engines(name, query):
    """A peer's lazy query under each polars engine, since either may be its best."""
    return {
        f"{name} ({engine})": lambda data, engine=engine: query(data.lazy()).collect(engine=engine)
        for engine in ("streaming", "in-memory")
    }


def best_time(work, seconds=1.5):
    """The best of several warm runs and the last result. Work of over five seconds runs once."""
    times = []
    while len(times) < 3 or (sum(times[1:]) < seconds and len(times) < 200):
        result = None
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
        if times[-1] > 5:
            break
    return min(times), result


class Bench:
    """Runs the `JOBS` of one module. A peer that exhausts the cap does not end the run."""

    def __init__(self, module):
        self._module, self._pool = module, None

    def outcomes(self, only=""):
        for index, job in enumerate(import_module(self._module).JOBS):
            if only in job.name:
                yield job, self._outcome(index, job)
        if self._pool:
            self._pool.shutdown()

    def _outcome(self, index, job):
        ours, expected = self._run(index, "ours")
        times, failed = {}, []
        for peer in job.peers:
            try:
                times[peer], answer = self._run(index, peer)
            except (BrokenProcessPool, MemoryError):
                self._pool = None
                failed.append(peer)
                continue
            np.testing.assert_allclose(
                answer, expected, job.tolerance, err_msg=f"{job.name}, {peer}"
            )
        fastest = min(times, key=times.get)
        limit = self._run(index, "limit")[0] if job.limit else None
        return Outcome(ours, fastest, times[fastest], limit, failed)

    def _run(self, index, contender):
        self._pool = self._pool or capped_process()
        return self._pool.submit(_measure, self._module, index, contender).result()


def capped_process():
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), cap_memory)


def alone(function, *args):
    """Call a function in a new process."""
    with capped_process() as process:
        return process.submit(function, *args).result()


def resident(field):
    """One of Linux's measures of this process's memory, in bytes."""
    return int(re.search(rf"{field}:\s+(\d+) kB", Path("/proc/self/status").read_text())[1]) * 1024


def peak_of_heap(work):
    """A result, and the most memory held. Mapped files do not count, as they can be dropped."""
    peak, done = [0], threading.Event()

    def watch():
        while not done.wait(0.002):
            peak[0] = max(peak[0], resident("RssAnon"))

    threading.Thread(target=watch, daemon=True).start()
    result = work()
    done.set()
    return result, peak[0]


def _measure(module, index, contender):
    job = import_module(module).JOBS[index]
    data = job.data()
    work = {"ours": job.ours, "limit": job.limit, **job.peers}[contender]
    if contender == "ours":
        fm.config(kernels=job.kernels)
        work(data)
    seconds, result = best_time(lambda: work(data), 0.3 if contender == "limit" else 1.0)
    return seconds, None if contender == "limit" else _answer(job, result)


def _answer(job, result):
    """Up to about 100,000 rows of a result, evenly spread, as numbers."""
    if isinstance(result, pd.DataFrame):
        result = pl.from_pandas(result)
    if not isinstance(result, pl.DataFrame):
        return np.ravel(result)
    ordered = result.sort(job.keys) if job.keys else result
    thinned = ordered.gather_every(1 + ordered.height // 100_000)
    return thinned.select(job.columns).cast(pl.Float64).to_numpy().ravel()


def duration(seconds):
    if seconds is None:
        return ""
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.{1 if seconds * scale < 10 else 0}f} {unit}"


def megabytes(size):
    return f"{size / 1e6:,.0f} MB"


def times(ratio):
    return f"{ratio:,.{2 if ratio < 2 else 1 if ratio < 20 else 0}f}×"


def against_targets(ratio, floor, goal):
    """The last cells of a row: the ratio, its floor and any goal, and the verdict."""
    verdict = "floor missed" if ratio < floor else "floor met"
    targets = " / ".join(f"{target:g}×" for target in (floor, goal) if target)
    return f"**{times(ratio)}**", targets, "goal met" if goal and ratio >= goal else verdict


def print_table(header, rows):
    print("|", " | ".join(header), "|")
    print("|", " | ".join("---" for _ in header), "|")
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)
    print()
