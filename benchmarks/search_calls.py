"""The calls of the search section. As a program, it times one as the only call of a new process.

Each library is imported within its call, so that the import counts. That of polars does not.
"""

import sys
import time

import polars as pl

from benchmarks.calls import ENGINES, cap_memory


def ours(frame):
    import frame_metrics  # noqa: F401

    return frame.metrics.ndcg("y", "s", k=10, per="q")


def theirs(engine, frame):
    import polarbearings as pb

    each = frame.lazy().group_by("q").agg(ndcg=pb.ndcg_score("y", "s", k=10))
    return each.select(pl.col("ndcg").mean()).collect(engine=engine).item()


def main(contender, path):
    cap_memory()
    frame = pl.read_ipc(path).rechunk()
    start = time.perf_counter()
    theirs(contender, frame) if contender in ENGINES else ours(frame)
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main(*sys.argv[1:])
