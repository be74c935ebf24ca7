"""Kernels start threads of their own, and serve those of the caller."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest

from tests.support.calls import KEYED, ROWS
from tests.support.clean import assert_same
from tests.support.hosts import forced_kernels
from tests.support.processes import run


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.process
def test_kernels_use_polars_count_of_threads_and_leave_none_behind(count):
    code = """
        import threading
        alive, start = [0], threading.Thread.start

        def counting_start(thread):
            start(thread)
            alive.append(threading.active_count() - 1)

        threading.Thread.start = counting_start
        fm.config(kernels="always")
        random = np.random.default_rng(0)
        df = pl.DataFrame({"x": random.random(20_000), "k": np.arange(20_000) % 2})
        df.metrics.silhouette(["x"], "k")
        print(max(alive), threading.active_count(), "numba" in sys.modules)
    """
    (line,) = run(code, POLARS_MAX_THREADS=str(count))
    # One thread asks polars for the count.
    assert line in (["1 1 True"] if count == 1 else ["2 1 True", "3 1 True"])


@pytest.mark.process
def test_work_within_a_streaming_query_has_all_the_threads():
    code = """
        from frame_metrics._kernels.threads import thread_count

        count = lambda frame: frame.select(n=thread_count())
        query = pl.LazyFrame({"n": [0]}).map_batches(count, schema={"n": pl.Int32})
        print(query.collect(engine="streaming").item())
    """
    assert run(code, POLARS_MAX_THREADS="3") == ["3"]


def test_calls_from_several_threads_do_not_mix():
    random = np.random.default_rng(0)
    frames = [pl.DataFrame(ROWS).with_columns(s=random.random(48)) for _ in range(4)]
    frames = [*frames, frames[0].to_pandas(), frames[1].lazy()]
    jobs = [(call, frame) for call in KEYED.values() for frame in frames]

    def work(job):
        result = job[0](job[1].metrics)
        return result.collect() if isinstance(result, pl.LazyFrame) else result

    expected = list(map(work, jobs))
    with forced_kernels(), ThreadPoolExecutor(6) as pool:
        for found, alone in zip(pool.map(work, jobs), expected, strict=True):
            assert_same(found, alone)
