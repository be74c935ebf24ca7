"""By how much a call raises the memory of a process. It needs Linux and glibc.

Allocators keep what is freed, as while a frame is read, and a call that reuses it seems to need
nothing. This does not use the harness, which would import the library before its import is timed.
"""

import ctypes
import os
from contextlib import contextmanager
from pathlib import Path

# polars' jemalloc reads this as a process starts. It costs speed, so nothing is timed with it.
SETTING, PROMPT_RELEASE = "_RJEM_MALLOC_CONF", "dirty_decay_ms:0,muzzy_decay_ms:0"


@contextmanager
def releasing_promptly():
    """A context in which to start the processes that call `added_by`."""
    before = os.environ.get(SETTING, "")
    os.environ[SETTING] = PROMPT_RELEASE
    try:
        yield
    finally:
        os.environ[SETTING] = before


def added_by(call):
    """The bytes by which the peak rose above what was in use, and the call's result."""
    if not os.environ.get(SETTING, "").endswith(PROMPT_RELEASE):
        raise RuntimeError("start this process within releasing_promptly()")
    # What Python and NumPy have freed.
    ctypes.CDLL(None).malloc_trim(0)
    # This sets the peak back to what is in use now.
    Path("/proc/self/clear_refs").write_text("5")
    before, result = _peak(), call()
    return _peak() - before, result


def _peak():
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024
