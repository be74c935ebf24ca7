"""Durations in polars' notation, such as "15m" or "1mo", and "7i" for whole numbers."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import timedelta

from frame_metrics._core.errors import MetricsError, quote

# In microseconds, as all lengths of time are here.
SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
# Each unit as a multiple of a base unit. Base units have no fixed length in one another.
_UNITS = {
    "us": ("us", 1),
    "ms": ("us", 1000),
    "s": ("us", SECOND),
    "m": ("us", MINUTE),
    "h": ("us", HOUR),
    "d": ("d", 1),
    "w": ("w", 1),
    "mo": ("mo", 1),
    "q": ("mo", 3),
    "y": ("mo", 12),
    "i": ("i", 1),
}
_MEAN_LENGTHS = {"i": 1, "us": 1, "d": DAY, "w": 7 * DAY, "mo": 1461 * DAY // 48}
_PART = re.compile(r"(\d+)([a-z]+)")


@dataclass(frozen=True)
class Duration:
    text: str

    @classmethod
    def of(cls, argument: str, given: object) -> Duration:
        text = _as_text(given) if isinstance(given, timedelta) else given
        if isinstance(text, str) and not _PART.sub("", text):
            found = _PART.findall(text)
            if all(unit in _UNITS for _, unit in found) and any(int(count) for count, _ in found):
                return cls(text)
        raise MetricsError(
            f'{argument} must be a positive polars duration, such as "15m", "1h", "1d", "1w" or '
            f'"1mo", not {quote(given)}.'
        )

    @property
    def parts(self) -> dict[str, int]:
        """How many it has of "us", "d", "w", "mo" and "i", without those of which it has none."""
        parts: dict[str, int] = {}
        for count, written in _PART.findall(self.text):
            unit, size = _UNITS[written]
            parts[unit] = parts.get(unit, 0) + int(count) * size
        return {unit: count for unit, count in parts.items() if count}

    @property
    def length(self) -> int:
        """In microseconds or whole numbers. Months and days have their mean length."""
        return sum(count * _MEAN_LENGTHS[unit] for unit, count in self.parts.items())

    def repeated(self, times: int) -> Duration:
        parts = self.parts.items()
        return Duration("".join(f"{count * times}{unit}" for unit, count in parts))


def _as_text(duration: timedelta) -> str:
    """In the longest unit that fits, since weeks start on Monday where 7 days do not."""
    length = duration // timedelta(microseconds=1)
    unit = next(unit for unit in ("w", "d", "us") if length % _MEAN_LENGTHS[unit] == 0)
    return f"{length // _MEAN_LENGTHS[unit]}{unit}"
