"""A progress bar that appears only for long work, and only where a person is watching."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any, ClassVar, TypeVar

from frame_metrics._core.interrupts import raise_if_interrupted
from frame_metrics._core.settings import settings

T = TypeVar("T")

PATIENCE_SECONDS = 2.0


def track(steps: Iterable[T], total: int, description: str | None) -> Iterator[T]:
    """Yield the steps, and show a bar once they have taken long. No description, no bar."""
    remaining = _until_interrupted(steps)
    deadline = time.monotonic() + PATIENCE_SECONDS
    for done, step in enumerate(remaining, start=1):
        yield step
        if description and done < total and time.monotonic() > deadline and _is_watched():
            yield from _bar(remaining, desc=description, total=total, initial=done)


def _until_interrupted(steps: Iterable[T]) -> Iterator[T]:
    for step in steps:
        yield step
        raise_if_interrupted()


@contextmanager
def waiting(reason: str) -> Iterator[None]:
    """Show the reason for a wait that has no steps to count."""
    with _bar(desc=reason, bar_format="{desc}") if _is_watched() else nullcontext():
        yield


def _bar(steps: Iterable[T] | None = None, **options: Any) -> Any:
    from tqdm import tqdm

    if _in_notebook():
        line = _Line(_CellOutput.of_running_cell())
        options |= {"file": line, "position": 0, "ncols": 100, "ascii": False}
    return tqdm(steps, leave=False, **options)


class _CellOutput:
    """The one output in which a notebook's cell shows its bars, and which ends empty.

    tqdm's ways leave traces: stderr as a red strip, and a widget as a bar in the saved notebook.
    """

    _running: ClassVar[_CellOutput | None] = None

    @classmethod
    def of_running_cell(cls) -> _CellOutput:
        cls._running = cls._running or cls()
        return cls._running

    def __init__(self) -> None:
        ipython = sys.modules["IPython"]
        self._texts: dict[_Line, str] = {}
        self._handle = ipython.display.display({"text/plain": ""}, raw=True, display_id=True)
        self._events = ipython.get_ipython().events
        # After an error, the traceback may keep a bar from being closed.
        self._events.register("post_execute", self._end)

    def show(self, line: _Line, text: str) -> None:
        if self is _CellOutput._running:
            self._texts = {key: kept for key, kept in (self._texts | {line: text}).items() if kept}
            self._handle.update({"text/plain": "\n".join(self._texts.values())}, raw=True)

    def _end(self) -> None:
        _CellOutput._running = None
        self._events.unregister("post_execute", self._end)
        self._handle.update({}, raw=True)


class _Line:
    """The file to which tqdm writes one bar. Each write is the whole bar, or blanks."""

    def __init__(self, output: _CellOutput) -> None:
        self._output = output

    def write(self, text: str) -> None:
        self._output.show(self, text.strip())


def _is_watched() -> bool:
    return settings.progress and (_in_terminal() or _in_notebook())


def _in_terminal() -> bool:
    try:
        return sys.stderr.isatty()
    except (AttributeError, ValueError):  # It is None, closed, or a logger that can only write.
        return False


def _in_notebook() -> bool:
    """Whether a kernel runs this process. Tools that only drive notebooks import ipykernel too."""
    get_shell = getattr(sys.modules.get("IPython"), "get_ipython", None)
    return get_shell is not None and getattr(get_shell(), "kernel", None) is not None
