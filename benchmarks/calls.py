"""The calls of the sweep. As a program, it times one as the only call of a new process.

Each library is imported within its call, so that the import counts. That of polars does not.
"""

import resource
import sys
import time

import polars as pl

# Each job's truth and prediction.
JOBS = {"mae": ("y", "p"), "six errors": ("y", "p"), "roc_auc": ("t", "s")}
SIX = {
    "mae": "mae",
    "mse": "mse",
    "rmse": "rmse",
    "mape": "mape",
    "smape": "smape",
    "r2": "r2_score",
}
WAYS = ("polars", "pandas", "LazyFrame", "bare expressions")
ENGINES = ("streaming", "in-memory")
MEMORY_CAP = 18 << 30


def cap_memory():
    """Here, since the harness would import the library before its import is timed."""
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))


def _metrics(job):
    """Each metric's name here, and in polarbearings."""
    return SIX if job == "six errors" else {job: job}


def held_as(way, frame):
    return frame.to_pandas() if way == "pandas" else frame if way == "polars" else frame.lazy()


def ours(job, way, frame):
    import frame_metrics as fm

    if way == "bare expressions":
        scores = [getattr(fm, name)(*JOBS[job]) for name in _metrics(job)]
        return frame.group_by("g").agg(scores).collect()
    result = frame.metrics.evaluate(*JOBS[job], list(_metrics(job)), by="g")
    return result.collect() if way == "LazyFrame" else result


def theirs(job, engine, frame):
    import polarbearings as pb

    scores = {name: getattr(pb, function)(*JOBS[job]) for name, function in _metrics(job).items()}
    return frame.lazy().group_by("g").agg(**scores).collect(engine=engine)


def main(job, contender, path):
    cap_memory()
    frame = pl.read_ipc(path, columns=["g", *JOBS[job]]).rechunk()
    call, frame = (theirs, frame) if contender in ENGINES else (ours, held_as(contender, frame))
    start = time.perf_counter()
    call(job, contender, frame)
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main(*sys.argv[1:])
