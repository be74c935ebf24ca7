"""Run short tasks on as many threads as polars uses."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, DTypeLike

from frame_metrics._core.arrays import Array
from frame_metrics._core.progress import track

T = TypeVar("T")
R = TypeVar("R")

# The arrays of this many rows stay in the processor's cache from one NumPy call to the next.
# With shorter blocks, threads spend their time handing the GIL to each other.
BLOCK_ROWS = 1 << 17

# glibc hands freed memory back to the system at once, until the process has freed one large array
# (see M_MMAP_THRESHOLD in mallopt(3)). Before that, every block's arrays would be new pages, which
# take longer to map than to fill. This array is never touched, so it costs no memory.
np.empty(31 << 20, np.uint8)


@cache
def thread_count() -> int:
    """polars is asked on a new thread, since within a streaming query it answers 1."""
    with ThreadPoolExecutor(1, "frame_metrics") as asker:
        return asker.submit(pl.thread_pool_size).result()


def in_threads(work: Callable[[T], R], tasks: Sequence[T], progress: str | None = None) -> list[R]:
    """Do each task and return the results in order.

    Ctrl-C waits for the tasks that are running and drops the rest, so keep each task well under
    a second. A pool lives for one call: nothing is shared between callers or survives a fork.
    """
    if len(tasks) == 1:
        return [work(tasks[0])]
    if not tasks or thread_count() == 1:
        return list(track(map(work, tasks), len(tasks), progress))
    pool = ThreadPoolExecutor(min(thread_count(), len(tasks)), "frame_metrics")
    try:
        return list(track(pool.map(work, tasks), len(tasks), progress))
    finally:
        pool.shutdown(cancel_futures=True)


def spans(length: int, most: int = 1 << 24, least: int | None = None) -> list[slice]:
    """Cut a range into even spans: one a thread, or more where they would exceed `most`.

    A thread gets at least `least` items, by default half a block of rows. Simple work on fewer
    takes less time than starting the thread.
    """
    worthwhile = length // (least or BLOCK_ROWS // 2)
    # Asking for the count starts polars' threads, which a small call can do without.
    count = max(min(worthwhile, thread_count()) if worthwhile > 1 else 1, -(-length // most))
    edges = [length * part // count for part in range(count + 1)]
    return [slice(edges[part], edges[part + 1]) for part in range(count)]


def blocks(span: slice) -> list[slice]:
    starts = range(span.start, span.stop, BLOCK_ROWS)
    return [slice(start, min(start + BLOCK_ROWS, span.stop)) for start in starts]


def in_blocks(work: Callable[[slice], R], length: int) -> list[R]:
    """Do some work on every block of `length` rows. Each thread takes a run of blocks."""
    by_span = in_threads(lambda span: [*map(work, blocks(span))], spans(length))
    return [result for results in by_span for result in results]


def by_blocks(values_in: Callable[[slice], ArrayLike], length: int, dtype: DTypeLike) -> Array:
    """An array that is computed a block at a time, so that only the result is ever held whole."""
    values = np.empty(length, dtype)
    in_blocks(lambda block: values.__setitem__(block, values_in(block)), length)
    return values
