"""Say on the progress bar when the wait is for the compiler."""

from __future__ import annotations

from contextlib import ExitStack
from functools import cache
from typing import Any

from frame_metrics._core.progress import waiting

MESSAGE = "Compiling kernels, once for this installation"


@cache
def show_compiles() -> None:
    """numba sends this event only for a kernel that it did not find in the cache."""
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
                    self._shown.enter_context(waiting(MESSAGE))

        def on_end(self, compiling: Any) -> None:
            if _is_ours(compiling):
                self._depth -= 1
                if self._depth == 0:
                    self._shown.close()

    event.register("numba:compile", Notice())


def _is_ours(compiling: Any) -> bool:
    module = compiling.data["dispatcher"].py_func.__module__
    return str(module).startswith("frame_metrics.")
