"""Refuse to work in a forked process that would wait for ever.

A fork copies only the thread that calls it. polars would wait for workers that are not there, and a
lock that another thread held would never be released. The child cannot mend either, so the parent
looks for both just before it forks.
"""

from __future__ import annotations

import os
import re
import sys
import threading
from contextlib import suppress
from importlib import import_module
from traceback import walk_stack

_THREADS = "/proc/self/task"
_AFTER_POLARS = "after polars had started its threads, which a fork does not copy"
_BESIDE_A_CALL = "while another thread was inside frame_metrics, whose locks it can never get"

# Why this process cannot work, and why its next child cannot.
_fault: str | None = None
_fault_of_child: str | None = None
_has_made_a_call = False


def refuse_unsafe_fork(*, needs_polars: bool = True) -> None:
    """Loading a module needs no polars, and a worker must be able to unpickle its task."""
    global _has_made_a_call
    _has_made_a_call |= needs_polars
    if _fault == _BESIDE_A_CALL or (_fault and needs_polars):
        # Not at the top, since every import of the library loads this module.
        from frame_metrics._core.errors import MetricsError

        raise MetricsError(
            f"this process was forked {_fault}. Start workers with spawn instead, as in "
            'multiprocessing.get_context("spawn").Pool(), or fork them before the first call.'
        )


def watch_forks() -> None:
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=_before_fork, after_in_child=_in_child)


def _before_fork() -> None:
    global _fault_of_child
    if _another_thread_is_inside():
        # That thread may be loading this module, which the child needs in order to refuse.
        import_module("frame_metrics._core.errors")
        _fault_of_child = _BESIDE_A_CALL
    else:
        _fault_of_child = _fault or (_AFTER_POLARS if _polars_has_threads() else None)


def _in_child() -> None:
    global _fault
    _fault = _fault_of_child


def _polars_has_threads() -> bool:
    """Asking polars would start them. Only Linux lists threads; elsewhere any call may have."""
    if not os.path.isdir(_THREADS):
        return _has_made_a_call
    for thread in os.listdir(_THREADS):
        # A thread may have ended since.
        with suppress(OSError), open(f"{_THREADS}/{thread}/comm", "rb") as name:
            if re.match(rb"polars-\d|async-executor", name.read()):
                return True
    return False


def _another_thread_is_inside() -> bool:
    """Such a thread may hold a lock of the library's, of numba's or of an import."""
    stacks = sys._current_frames()
    del stacks[threading.get_ident()]
    modules = (
        frame.f_globals.get("__name__") for top in stacks.values() for frame, _ in walk_stack(top)
    )
    return any(str(module).partition(".")[0] == "frame_metrics" for module in modules)
