"""Decide whether a job runs in kernels, so that nobody waits for a compiler that will not repay it.

It is the choice between renting and buying. Each job starts without kernels, and adds up the time
that they would have saved. Once that reaches the time to load them, they are loaded and stay in
use. A series of calls then takes at most twice as long as if the choice had been made in hindsight.
"""

from __future__ import annotations

import threading
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module

from frame_metrics._core.errors import MetricsError
from frame_metrics._core.settings import settings
from frame_metrics._kernels import cache

# All times are those of the benchmark's machine. Only their ratios matter.
# To import numba and start its compiler, which even a kernel from the cache needs.
START_SECONDS = 1.0
# To read one job's kernels from the cache.
READ_SECONDS = 0.03


@dataclass(frozen=True)
class KernelJob:
    """Work that has a form with kernels and one without. Its kernels are compiled together."""

    name: str
    compile_seconds: float

    def repays(self, seconds_saved: float) -> bool:
        """Whether to use the kernels for a piece of work on which they would save this time."""
        if seconds_saved <= 0 or settings.kernels == "never":
            return False
        return ledger.takes_kernels(self, seconds_saved)


@dataclass
class Ledger:
    """What this process has loaded, and the time that it has lost by not loading the rest."""

    loaded: set[KernelJob] = field(default_factory=set)
    lost: dict[KernelJob, float] = field(default_factory=dict)
    _prices: dict[KernelJob, float] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def takes_kernels(self, job: KernelJob, seconds_saved: float) -> bool:
        with self._lock:
            if job in self.loaded:
                return True
            self.lost[job] = self.lost.get(job, 0.0) + seconds_saved
            if settings.kernels == "auto" and not self._is_repaid(job):
                return False
            if (failure := self._numba_failure) is None:
                self.loaded.add(job)
                cache.note_compiled(job.name)
            elif settings.kernels == "always":
                raise MetricsError(
                    f'kernels="always" needs numba, whose import failed with "{failure}". '
                    'Mend its installation, or go on without it by fm.config(kernels="auto").'
                )
            return failure is None

    @cached_property
    def _numba_failure(self) -> str | None:
        """Why numba cannot be imported. It refuses a newer NumPy, and its compiler may not load."""
        try:
            import_module("numba")
        except Exception as error:
            return str(error)
        return None

    def _is_repaid(self, job: KernelJob) -> bool:
        """Each job must repay the price of its kernels, and all jobs together numba's start."""
        start = 0.0 if self.loaded else START_SECONDS
        if sum(self.lost.values()) < start:
            # Decided without a look at the cache, which would import numba.
            return False
        surplus = {other: lost - self._price(other) for other, lost in self.lost.items()}
        return surplus[job] >= 0 and sum(max(gain, 0) for gain in surplus.values()) >= start

    def _price(self, job: KernelJob) -> float:
        if job not in self._prices:
            is_cached = cache.was_compiled(job.name)
            self._prices[job] = READ_SECONDS if is_cached else job.compile_seconds
        return self._prices[job]


ledger = Ledger()
