"""A progress bar that appears only for long work, and only where a person is watching."""

from __future__ import annotations

import sys
import time
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any, TypeVar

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
    with warnings.catch_warnings():
        # Without ipywidgets, tqdm warns and falls back to a text bar, which is enough.
        warnings.simplefilter("ignore")
        from tqdm.auto import tqdm
    return tqdm(steps, leave=False, **options)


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
