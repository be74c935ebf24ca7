"""Compile a function with numba when it is first called."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

from frame_metrics._core.arrays import Array, Floats
from frame_metrics._core.progress import waiting
from frame_metrics._kernels.cache import keep_on_disk

P = ParamSpec("P")
R = TypeVar("R")

# An unsigned index. numba checks a signed one for wrapping around, which stops vectorising.
at = np.uint64

WAIT_MESSAGE = "Compiling kernels, once for this installation"
_compiling = threading.RLock()


def read_only(array: Array) -> Array:
    """A contiguous, read-only view. numba would compile a kernel again for a writable array."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def aligned_zeros(size: int) -> Floats:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    spare = np.zeros(size + 8)
    skip = -spare.ctypes.data % 64 // 8
    return spare[skip : skip + size]


class Kernel(Generic[P, R]):
    """A function that runs compiled and without the GIL.

    It may use only names from the files in `cache.KERNEL_SOURCES`. After a change to any other
    file, the cache would go on serving the old kernel.
    """

    def __init__(self, function: Callable[P, R], **options: Any) -> None:
        self._function = function
        self._options = {"nogil": True, "error_model": "numpy", "fastmath": False, **options}
        self._dispatcher: Any = None

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        result: R = (self._dispatcher or self._load())(*args, **kwargs)
        return result

    @property
    def _numba_type_(self) -> Any:
        """What numba takes this object for, when another kernel calls it."""
        return self._load()._numba_type_

    def _load(self) -> Any:
        import numba

        with _compiling:
            _show_compiles()
            if self._dispatcher is None:
                dispatcher = numba.njit(**self._options)(self._function)
                keep_on_disk(dispatcher, self._function)
                self._dispatcher = dispatcher
        return self._dispatcher


def kernel(function: Callable[P, R]) -> Kernel[P, R]:
    """Compile with strict IEEE arithmetic."""
    return Kernel(function)


def relaxed_kernel(*fastmath: str) -> Callable[[Callable[P, R]], Kernel[P, R]]:
    """Compile with some of LLVM's liberties, such as "contract" for a fused multiply and add."""
    return lambda function: Kernel(function, fastmath=set(fastmath))


def summing_kernel(function: Callable[P, R]) -> Kernel[P, R]:
    """Let the compiler reorder additions, so that sums vectorise. NaN and inf stay exact."""
    return Kernel(function, fastmath={"reassoc", "contract"})


@cache
def _show_compiles() -> None:
    """Name the wait on the progress bar. numba sends no event for a kernel from the cache."""
    from numba.core import event

    class Notice(event.Listener):  # type: ignore[misc]
        def __init__(self) -> None:
            # A kernel compiles those that it calls. numba lets one thread compile at a time.
            self._depth = 0
            self._shown = ExitStack()

        def on_start(self, compiling: Any) -> None:
            if _is_ours(compiling):
                self._depth += 1
                if self._depth == 1:
                    self._shown.enter_context(waiting(WAIT_MESSAGE))

        def on_end(self, compiling: Any) -> None:
            if _is_ours(compiling):
                self._depth -= 1
                if self._depth == 0:
                    self._shown.close()

    event.register("numba:compile", Notice())


def _is_ours(compiling: Any) -> bool:
    module = compiling.data["dispatcher"].py_func.__module__
    return str(module).startswith("frame_metrics.")
