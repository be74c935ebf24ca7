"""Keep compiled kernels on disk, in a way that can cost time but never fail a call.

numba's cache raises when a file is damaged or cannot be written, runs whatever machine code it
finds, and watches only the file that defines a function. It has no public way to change any of
this, so two of its private attributes are replaced. numba still chooses the directory, and still
turns kernels into bytes and back.
"""

from __future__ import annotations

import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

# Where in the package a kernel may be defined.
KERNEL_SOURCES = ("_kernels/[a-z]*.py", "_*/*/kernels.py", "_*/*/kernels/[a-z]*.py")

# A kernel also depends on other files, such as jit.py, so all of them are watched.
# They are read at import, so that a process which outlives an upgrade saves no old kernel as new.
_SOURCES = [
    path.read_bytes()
    for pattern in KERNEL_SOURCES
    for path in sorted(Path(__file__).parents[1].glob(pattern))
]


def keep_on_disk(dispatcher: Any, function: Callable[..., Any]) -> None:
    """Give a numba function a cache, unless there is no place for one or no source to watch."""
    if not _SOURCES:
        return
    with suppress(Exception):
        from numba import __version__
        from numba.core.caching import FunctionCache

        cache = FunctionCache(function)
        name = f"{function.__module__.rpartition('.')[2]}.{function.__qualname__}"
        cache._cache_file = _SealedFiles(Path(cache.cache_path), name, __version__)
        dispatcher._cache = _Optional(cache)


def note_compiled(job: str) -> None:
    """Tell later processes that a job's kernels are in the cache, so that they cost little."""
    with suppress(Exception):
        path, seal = _note(job)
        if not was_compiled(job):
            path.write_bytes(seal)


def was_compiled(job: str) -> bool:
    """Whether `note_compiled` was called with these sources. A wrong answer only costs time."""
    with suppress(Exception):
        path, seal = _note(job)
        return path.read_bytes() == seal
    return False


def _note(job: str) -> tuple[Path, bytes]:
    from numba import __version__
    from numba.core.caching import FunctionCache

    folder = Path(FunctionCache(_seal).cache_path)
    return folder / f"{job}.{sys.implementation.cache_tag}.note", _seal(__version__.encode())


class _Optional:
    """A numba cache whose failures, such as a full disk, only mean that a kernel is compiled."""

    def __init__(self, cache: Any) -> None:
        self._cache = cache
        self.cache_path = cache.cache_path

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(Exception):
            return self._cache.load_overload(signature, context)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            self._cache.save_overload(signature, compiled)


class _SealedFiles:
    """A file for each signature of a kernel. Its seal is a hash of its content and the sources.

    There is no index, which could be left pointing at another kernel by a write that failed.
    """

    def __init__(self, folder: Path, name: str, numba_version: str) -> None:
        self._folder = folder
        self._name = name
        self._versions = sys.implementation.cache_tag, numba_version

    def load(self, key: Any) -> Any:
        content = self._path(key).read_bytes()
        size = sha256().digest_size
        seal, kernel = content[:size], content[size:]
        if seal != _seal(kernel):
            return None
        saved_key, data = pickle.loads(kernel)
        return data if saved_key == key else None

    def save(self, key: Any, data: Any) -> None:
        from numba.core.serialize import dumps

        path, kernel = self._path(key), dumps((key, data))
        # Other processes see the old file or the new one, never a part.
        draft = path.with_suffix(f".{os.urandom(8).hex()}")
        try:
            draft.write_bytes(_seal(kernel) + kernel)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    def _path(self, key: Any) -> Path:
        """A changed source leads to the same file, so that stale kernels do not pile up."""
        signature, processor = key[:2]
        variant = sha256(repr((signature, processor, self._versions)).encode()).hexdigest()
        return self._folder / f"{self._name}.{variant[:20]}.kernel"


def _seal(kernel: bytes) -> bytes:
    return sha256(b"".join([*_SOURCES, kernel])).digest()
