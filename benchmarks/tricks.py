"""What each private trick of numba's or llvmlite's is worth: a job with it, and without."""

import multiprocessing
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from unittest.mock import patch

from benchmarks import data, peers
from benchmarks.harness import best_time, duration, print_table, times
from frame_metrics._kernels import hints


def _with_reference_counts():
    import numba

    njit = numba.njit
    return patch.object(numba, "njit", lambda _nrt=None, **options: njit(**options))


def _without_hint(emitter):
    return lambda: patch.object(hints, emitter, lambda context, *_: context.get_dummy_value())


def _six_errors(groups):
    df = data.predictions(groups)
    return lambda: df.metrics.evaluate("y", "p", peers.SIX, by="g")


def _auc(groups):
    df = data.predictions(groups)
    return lambda: df.metrics.roc_auc("t", "s", by="g")


def _silhouette(features):
    df, columns, *_ = data.blobs(features)
    return lambda: df.metrics.silhouette(columns, "cluster")


SWITCHES = {
    "no reference counts": _with_reference_counts,
    "prefetch": _without_hint("_emit_prefetch"),
    "512-bit vectors": _without_hint("_emit_vector_width"),
}
# A trick, the name of a job that it should speed up, and how to make that job.
TRIALS = [
    ("no reference counts", "six errors, 1,000 groups", _six_errors, 1_000),
    ("no reference counts", "roc_auc, 100,000 groups", _auc, 100_000),
    ("prefetch", "six errors, 100,000 groups", _six_errors, 100_000),
    ("prefetch", "roc_auc, 1,000 groups", _auc, 1_000),
    ("512-bit vectors", "silhouette, 20,000 rows, 128 features", _silhouette, 128),
]


def _measure(trial, has_trick):
    trick, _, make_job, size = TRIALS[trial]
    with tempfile.TemporaryDirectory() as cache:
        # Or a kernel compiled the other way would be found.
        os.environ["NUMBA_CACHE_DIR"] = cache
        with nullcontext() if has_trick else SWITCHES[trick]():
            job = make_job(size)
            job()
            return best_time(job, 3)[0]


def _in_new_process(trial, has_trick):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_measure, trial, has_trick).result()


def _rows():
    for trial, (trick, job, *_) in enumerate(TRIALS):
        ours, plain = _in_new_process(trial, True), _in_new_process(trial, False)
        yield trick, job, duration(ours), duration(plain), times(plain / ours)


def report():
    print_table(["trick", "job", "with it", "without", "gain"], _rows())
