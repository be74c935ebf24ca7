"""Backtests and quantile losses against utilsforecast: warm, in a new process, and in memory.

As a program, it times one job as the only call of a new process. Each library is imported within
its call, so that the import counts.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from benchmarks.added_memory import added_by, releasing_promptly
from benchmarks.calls import cap_memory

# A share of the series and rows below, to try the section out.
SIZE = float(os.environ.get("BENCHMARK_SIZE", "1"))
SERIES, STEPS, HORIZON, SEASON = int(30_000 * SIZE), 300, 28, 7
ROWS, GROUPS = int(5_000_000 * SIZE), 1_000
MODELS = ["first", "second", "third"]
QUANTILES = {share / 10: f"q{share}0" for share in range(1, 10)}


def backtest(origins):
    """Forecasts and their history, sorted as utilsforecast needs it, with text ids and dates."""
    rng = np.random.default_rng(0)
    ids = pl.Series([f"item_{number:05}" for number in range(SERIES)])
    y = rng.gamma(4, rng.lognormal(0, 1, (SERIES, 1)), (SERIES, STEPS + HORIZON))

    def rows_at(steps):
        days = pl.Series(np.tile(steps, SERIES) + 20_000).cast(pl.Date)
        series = ids.gather(np.repeat(np.arange(SERIES), len(steps)))
        return pl.DataFrame({"unique_id": series, "ds": days, "y": y[:, steps].ravel()})

    cutoffs = STEPS - 1 - SEASON * np.arange(origins)[::-1]
    frame = rows_at(np.add.outer(cutoffs, 1 + np.arange(HORIZON)).ravel())
    if origins > 1:
        days = pl.Series(np.tile(np.repeat(cutoffs, HORIZON), SERIES) + 20_000)
        frame = frame.with_columns(cutoff=days.cast(pl.Date))
    forecasts = {name: frame["y"] * rng.lognormal(0, 0.3, frame.height) for name in MODELS}
    return frame.with_columns(**forecasts), rows_at(np.arange(STEPS))


def quantile_forecasts():
    rng = np.random.default_rng(0)
    y = rng.lognormal(4, 0.5, ROWS)
    median = y * rng.lognormal(0, 0.2, ROWS)
    columns = {name: median * (0.7 + 0.6 * share) for share, name in QUANTILES.items()}
    return (pl.DataFrame({"unique_id": rng.integers(0, GROUPS, ROWS), "y": y, **columns}),)


def _keys(frame):
    return [key for key in ("unique_id", "cutoff") if key in frame.columns]


def our_scaled_errors(frames):
    import frame_metrics as fm

    frame, train = frames
    options = {"order_by": "ds", "season": SEASON, "train": train, "series": "unique_id"}
    options["cutoff"] = "cutoff" if "cutoff" in frame.columns else None
    metrics = [fm.metric(name, **options) for name in ("mase", "rmsse")]
    table = frame.metrics.evaluate("y", MODELS, metrics, by=_keys(frame))
    return np.array([table[name].mean() for name in ("mase", "rmsse")])


def their_scaled_errors(frames):
    from utilsforecast import losses

    frame, train = frames
    tables = [loss(frame, MODELS, SEASON, train) for loss in (losses.mase, losses.rmsse)]
    return np.array([np.mean(table.select(MODELS).mean().row(0)) for table in tables])


def our_pinball(frames):
    import frame_metrics as fm

    return frames[0].metrics.pinball("y", fm.quantiles(QUANTILES), by="unique_id")["pinball"].mean()


def their_pinball(frames):
    from utilsforecast import losses

    table = losses.mqloss(frames[0], {"model": [*QUANTILES.values()]}, np.array([*QUANTILES]))
    return table["model"].mean()


class Task(NamedTuple):
    name: str
    data: object
    ours: object
    theirs: object
    floor: float
    goal: float


TASKS = [
    Task(
        f"mase and rmsse of 3 models, {SERIES:,} series, {STEPS} steps and {HORIZON} ahead",
        partial(backtest, 1),
        our_scaled_errors,
        their_scaled_errors,
        3,
        10,
    ),
    Task(
        "the same with 20 cutoffs",
        partial(backtest, 20),
        our_scaled_errors,
        their_scaled_errors,
        3,
        20,
    ),
    Task(
        f"pinball of 9 quantiles, {ROWS:,} rows, {GROUPS:,} groups",
        quantile_forecasts,
        our_pinball,
        their_pinball,
        5,
        15,
    ),
]
# The peer joins the history with every cutoff, which may not fit in memory. It then gets the
# series in so many parts, one after the other.
PARTS = 10


def _in_parts(theirs, frames):
    parts = (
        [frame.slice(frame.height // PARTS * part, frame.height // PARTS) for frame in frames]
        for part in range(PARTS)
    )
    return np.mean([theirs(part) for part in parts], axis=0)


def _contenders(task):
    calls = {"ours": task.ours, "utilsforecast": task.theirs}
    if task.theirs is their_scaled_errors:
        calls[f"utilsforecast in {PARTS} parts"] = partial(_in_parts, task.theirs)
    return calls


def _measure(task, contender, state, folder):
    """Seconds, or in the state "memory" the bytes that the call adds, and then the answer."""
    cap_memory()
    frames = [pl.read_ipc(path.read_bytes()).rechunk() for path in sorted(Path(folder).iterdir())]
    call = partial(_contenders(TASKS[int(task)])[contender], frames)
    if state == "warm":
        import frame_metrics as fm
        from benchmarks.harness import best_time

        fm.config(kernels="always")
        if contender == "ours":
            call()
        seconds, answer = best_time(call)
        return seconds, *np.ravel(answer)
    if state == "memory":
        added, answer = added_by(call)
        return added, *np.ravel(answer)
    start = time.perf_counter()
    answer = call()
    return time.perf_counter() - start, *np.ravel(answer)


def _in_new_process(*arguments):
    """What `_measure` gives, or None if the process ran out of memory."""
    command = [sys.executable, "-m", "benchmarks.forecasts", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode and ("memory" not in done.stderr.lower() or arguments[1] == "ours"):
        raise RuntimeError(done.stderr)
    return None if done.returncode else [float(word) for word in done.stdout.split()]


def _race(index, state, folder):
    """Our seconds, and the fastest peer that gave the same answer."""
    found = {
        name: _in_new_process(index, name, state, folder) for name in _contenders(TASKS[index])
    }
    seconds, *answer = found.pop("ours")
    finished = {peer: outcome for peer, outcome in found.items() if outcome}
    for peer, (_, *theirs) in finished.items():
        np.testing.assert_allclose(theirs, answer, 1e-9, err_msg=peer)
    fastest = min(finished, key=finished.get)
    peer = fastest + "".join(
        f"; {name} ran out of memory" for name in found if name not in finished
    )
    return seconds, peer, finished[fastest][0]


def report():
    from benchmarks.harness import against_targets, duration, megabytes, print_table, times

    speeds, memories = [], []
    for index, task in enumerate(TASKS):
        with tempfile.TemporaryDirectory() as folder:
            size = 0
            for place, frame in enumerate(task.data()):
                frame.write_ipc(Path(folder, f"{place}.arrow"))
                size += frame.estimated_size()
            for state, targets in (("warm", (task.floor, task.goal)), ("new process", (1, None))):
                ours, peer, theirs = _race(index, state, folder)
                verdict = against_targets(theirs / ours, *targets)
                speeds.append([task.name, state, duration(ours), peer, duration(theirs), *verdict])
            with releasing_promptly():
                memory, *_ = _in_new_process(index, "ours", "memory", folder)
            memories.append([task.name, megabytes(size), megabytes(memory), times(memory / size)])
    header = "job, state, frame_metrics, fastest peer, its time, ratio, floor / goal, verdict"
    print_table(header.split(", "), speeds)
    print_table(["job", "columns read", "added, with the import", "ratio"], memories)


if __name__ == "__main__":
    print(*_measure(*sys.argv[1:]))
