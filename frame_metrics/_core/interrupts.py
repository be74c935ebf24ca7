"""Let Ctrl-C stop work that polars runs on one of its threads.

Python raises KeyboardInterrupt in the main thread alone, and that is waiting for polars. But it
also writes each signal's number to a "wakeup" socket, which any thread can read. polars' watch
for Ctrl-C is no help, since a notebook replaces it before every cell.
"""

from __future__ import annotations

import atexit
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar


class _Listener:
    def __init__(self) -> None:
        import socket

        self._reader, self.writer = socket.socketpair()
        self._reader.setblocking(False)
        self.writer.setblocking(False)
        self._count = 0
        atexit.register(self._close)

    def count(self) -> int:
        """How many interrupts there have been."""
        with suppress(BlockingIOError):
            while True:
                self._count += self._reader.recv(256).count(signal.SIGINT)
        return self._count

    def _close(self) -> None:
        signal.set_wakeup_fd(-1)
        self._reader.close()
        self.writer.close()


_listener: _Listener | None = None
# Within `interruptible`: the count of interrupts when it began.
_count_at_start: ContextVar[int | None] = ContextVar("count_at_start", default=None)


def listen() -> None:
    """Start to count interrupts. Only the main thread can, and only if nobody else listens."""
    global _listener
    if threading.current_thread() is threading.main_thread():
        _listener = _listener or _Listener()
        ours = _listener.writer.fileno()
        previous = signal.set_wakeup_fd(ours, warn_on_full_buffer=False)
        if previous not in (-1, ours):
            signal.set_wakeup_fd(previous)


@contextmanager
def interruptible() -> Iterator[None]:
    is_main = threading.current_thread() is threading.main_thread()
    token = _count_at_start.set(_listener.count() if _listener and not is_main else None)
    try:
        yield
    finally:
        _count_at_start.reset(token)


def raise_if_interrupted() -> None:
    before = _count_at_start.get()
    if before is None or _listener is None or _listener.count() == before:
        return
    # A program that set another handler has other plans for Ctrl-C.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        raise KeyboardInterrupt
