"""Keep a forked process from waiting for threads that stayed behind in its parent.

A fork copies one thread. polars' pool still counts on its workers, and a lock that another thread
held stays held, so the child would wait for ever. Neither can be mended in the child. The state is
therefore noted at each fork, and a call that would hang raises an error instead.
"""

from __future__ import annotations

import os
import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import Flag, auto
from functools import wraps
from importlib import import_module
from types import FrameType
from typing import Any, NoReturn, ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")

_THREADS = "/proc/self/task"


class _Lost(Flag):
    """What a forked process cannot use."""

    NOTHING = 0
    POLARS_THREADS = auto()
    LOCKS = auto()


_lost = _Lost.NOTHING
_lost_to_next_child = _Lost.NOTHING
_has_made_a_call = False


def require_polars_threads() -> None:
    """Refuse to start work that would hang."""
    global _has_made_a_call
    _has_made_a_call = True
    if _lost and sys.getprofile() is not _stop_before_threads:
        _refuse()


def require_locks() -> None:
    """Refuse to load more of the library where an import could wait for ever."""
    if _Lost.LOCKS in _lost:
        _refuse()


def as_far_as_threads_allow(function: Callable[P, R]) -> Callable[P, R]:
    """Let a function run where polars' threads are lost, and refuse only once it needs them.

    Many single scores only take arrays out of polars, and so work in any forked process.
    """

    @wraps(function)
    def guarded(*args: P.args, **kwargs: P.kwargs) -> R:
        if _lost is not _Lost.POLARS_THREADS:
            require_polars_threads()
            return function(*args, **kwargs)
        # Whether a call needs them depends on its metric, its dtypes and even its values. A profile
        # function sees each step into polars before it is taken, so no list of calls is needed.
        profiler = sys.getprofile()
        sys.setprofile(_stop_before_threads)
        try:
            return function(*args, **kwargs)
        except _NeedsThreads:
            _refuse()
        finally:
            _restore(profiler)

    return guarded


class _NeedsThreads(BaseException):
    """Not an Exception, so that no fallback on the way out catches it and carries on unwatched."""


# The compiled functions of polars that are known to stay on the calling thread.
_SINGLE_THREADED = (
    r"PySeries\.(new_\w+|from_arrow|append|rechunk|cast|to_numpy)"
    r"|PySeries\.(clone|rename|name|dtype|len|has_nulls|null_count|n_chunks|slice|get_chunks)"
    r"|PyDataFrame\.(get_column|columns)|thread_pool_size"
)


def _stop_before_threads(frame: FrameType, event: str, called: Any) -> None:
    if event == "c_call" and _package_of(frame) == "polars":
        name = called.__qualname__
        # Unlike Python's own compiled functions, those of polars are bound to no module.
        is_polars = re.match(r"Py[A-Z]\w+\.", name) or called.__self__ is None
        if is_polars and not re.fullmatch(_SINGLE_THREADED, name):
            raise _NeedsThreads


def _restore(profiler: Any) -> None:
    if hasattr(profiler, "enable"):  # cProfile's, which is no function
        profiler.enable()
    else:
        sys.setprofile(profiler)


def _refuse() -> NoReturn:
    # Not at the top, since every import of the library loads this module.
    from frame_metrics._core.errors import MetricsError

    cause = (
        "while another thread was inside frame_metrics, whose locks it can never get"
        if _Lost.LOCKS in _lost
        else "after polars had started its threads, which this call needs and a fork does not copy"
    )
    raise MetricsError(
        f"this process was forked {cause}. Start workers with spawn instead, as in "
        'multiprocessing.get_context("spawn").Pool(), or fork them before the first call.'
    ) from None


def watch_forks() -> None:
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=_before_fork, after_in_child=_in_child)


def _before_fork() -> None:
    global _lost_to_next_child
    lost = _Lost.POLARS_THREADS if _polars_has_threads() else _Lost.NOTHING
    if _another_thread_is_inside():
        lost |= _Lost.LOCKS
        # That thread may be loading this module, which the child needs in order to refuse.
        import_module("frame_metrics._core.errors")
    _lost_to_next_child = lost


def _in_child() -> None:
    global _lost
    _lost |= _lost_to_next_child


def _polars_has_threads() -> bool:
    """Asking polars would start them. Only Linux lists threads; elsewhere any call may have."""
    try:
        threads = os.listdir(_THREADS)
    except OSError:
        return _has_made_a_call
    for thread in threads:
        # A thread may have ended since.
        with suppress(OSError), open(f"{_THREADS}/{thread}/comm", "rb") as name:
            if re.match(rb"polars-\d|async-executor", name.read()):
                return True
    return False


def _another_thread_is_inside() -> bool:
    """Such a thread may hold a lock of the library's, of numba's or of an import."""
    others = sys._current_frames()
    del others[threading.get_ident()]
    return any("frame_metrics" in _packages_on_stack(frame) for frame in others.values())


def _packages_on_stack(frame: FrameType | None) -> Iterator[str]:
    while frame:
        yield _package_of(frame)
        frame = frame.f_back


def _package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]
