"""What each private trick of numba's or llvmlite's is worth: a job with it, and without."""

import multiprocessing
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from functools import cache
from statistics import median
from timeit import timeit
from unittest.mock import patch

import frame_metrics as fm
from benchmarks import data, peers
from benchmarks.harness import duration, print_table, times
from frame_metrics._kernels import hints


def _with_reference_counts():
    import numba

    njit = numba.njit
    return patch.object(numba, "njit", lambda _nrt=None, **options: njit(**options))


def _without_prefetch():
    return patch.object(hints, "_emit_prefetch", lambda context, *_: context.get_dummy_value())


def _six_errors(groups):
    df = data.predictions(groups)
    return lambda: df.metrics.evaluate("y", "p", peers.SIX, by="g")


def _auc(groups):
    df = data.predictions(groups)
    return lambda: df.metrics.roc_auc("t", "s", by="g")


def _bootstrap(rows):
    df = data.predictions(rows=rows)
    return lambda: df.metrics.average_precision("t", "s", ci=0.95)


SWITCHES = {"no reference counts": _with_reference_counts, "prefetch": _without_prefetch}
# A trick, the name of a job that it should speed up, and how to make that job.
TRIALS = [
    ("no reference counts", "six errors, 1,000 groups", _six_errors, 1_000),
    ("no reference counts", "roc_auc, 100,000 groups", _auc, 100_000),
    ("no reference counts", "resamples of average_precision, 100,000 rows", _bootstrap, 100_000),
    ("prefetch", "six errors, 100,000 groups", _six_errors, 100_000),
    ("prefetch", "roc_auc, 1,000 groups", _auc, 1_000),
]


# The gains are no larger than the machine's drift, so the two sides run in turns.
TURNS = 41


@cache
def _compiled_job(trial, has_trick):
    fm.config(kernels="always")
    trick, _, make_job, size = TRIALS[trial]
    with tempfile.TemporaryDirectory() as folder:
        # Or a kernel compiled the other way would be found.
        os.environ["NUMBA_CACHE_DIR"] = folder
        with nullcontext() if has_trick else SWITCHES[trick]():
            job = make_job(size)
            job()
    return job


def _time_once(trial, has_trick):
    return timeit(_compiled_job(trial, has_trick), number=1)


def _median_times(trial):
    """With the trick and without it, each in a separate process."""
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context) as one, ProcessPoolExecutor(1, context) as other:
        sides = [(one, True), (other, False)]
        turns = [
            [pool.submit(_time_once, trial, has_trick).result() for pool, has_trick in sides]
            for _ in range(TURNS)
        ]
    return map(median, zip(*turns, strict=True))


def _rows():
    for trial, (trick, job, *_) in enumerate(TRIALS):
        ours, plain = _median_times(trial)
        yield trick, job, duration(ours), duration(plain), times(plain / ours)


def report():
    print_table(["trick", "job", "with it", "without", "gain"], _rows())
