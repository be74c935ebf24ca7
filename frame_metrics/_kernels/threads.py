"""Run short tasks on as many threads as polars uses."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import polars as pl

from frame_metrics._core.progress import track

T = TypeVar("T")
R = TypeVar("R")


def thread_count() -> int:
    return pl.thread_pool_size()


def in_threads(work: Callable[[T], R], tasks: Sequence[T], progress: str | None = None) -> list[R]:
    """Do each task and return the results in order.

    Ctrl-C waits for the tasks that are running and drops the rest, so keep each task well under
    a second. A pool lives for one call: nothing is shared between callers or survives a fork.
    """
    if len(tasks) <= 1 or thread_count() == 1:
        return list(track(map(work, tasks), len(tasks), progress))
    pool = ThreadPoolExecutor(min(thread_count(), len(tasks)), "frame_metrics")
    try:
        return list(track(pool.map(work, tasks), len(tasks), progress))
    finally:
        pool.shutdown(cancel_futures=True)


def spans(length: int, most: int = 1 << 24) -> list[slice]:
    """Cut a range into even spans: one a thread, or more where they would exceed `most`."""
    count = max(thread_count(), -(-length // most))
    edges = [length * part // count for part in range(count + 1)]
    return [slice(edges[part], edges[part + 1]) for part in range(count)]
