"""Numbers as text, with as many digits as a reader needs and no more."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median_low
from typing import TypeAlias

from frame_metrics._core.rounding import ROUNDING

Number: TypeAlias = float | None

NO_ANSWER = "\N{EN DASH}"
MINUS = "\N{MINUS SIGN}"
INFINITY = "\N{INFINITY}"
# For `str.translate`. Windows writes redirected output in a code page that lacks these signs.
SIGNS_IN_ASCII = str.maketrans({MINUS: "-", INFINITY: "inf"})
SIGNIFICANT = 3
# How many more digits may be spent on telling rivals apart.
MOST_EXTRA = 3
# Outside these sizes, zeros are too many to count, and a number gets an exponent.
SMALLEST, LARGEST = 1e-5, 1e15


@dataclass(frozen=True)
class Digits:
    """One way to write several numbers, so that they can be compared at a glance."""

    decimals: int = 0
    is_share: bool = False
    # The significant digits of a number that is written with an exponent.
    significant: int = SIGNIFICANT

    @classmethod
    def fitting(
        cls,
        values: Iterable[Number],
        *,
        is_share: bool = False,
        rivals: Iterable[Sequence[Number]] = (),
    ) -> Digits:
        """Digits for the size of `values`, and more where some `rivals` would look the same."""
        sizes = [abs(value) for value in _finite(values) if value]
        typical = median_low(sizes) * (100 if is_share else 1) if sizes else 1
        leading = math.floor(math.log10(typical))
        decimals = max(1, 1 - leading) if is_share else max(0, SIGNIFICANT - 1 - leading)
        contests = [sorted(_finite(scores)) for scores in rivals]
        # A long table always has a few near ties, and they must not lengthen all its numbers.
        digits, tolerated = cls(decimals, is_share), len(contests) // 10
        for _ in range(MOST_EXTRA):
            contests = [scores for scores in contests if digits._blurs(scores)]
            if len(contests) <= tolerated:
                break
            digits = replace(
                digits, decimals=digits.decimals + 1, significant=digits.significant + 1
            )
        return digits

    @classmethod
    def of_pair(cls, first: Number, second: Number) -> Digits:
        """For two numbers alone. One that is nearly 0 must not lengthen the other."""
        sizes = [abs(value) for value in _finite((first, second))]
        typical = [max(size, max(sizes) / 10) for size in sizes if size]
        return cls.fitting(typical, rivals=[(first, second)])

    def text(self, value: Number, *, signed: bool = False, unit: str = "%") -> str:
        """`signed` gives a positive number its plus. `unit` follows a share."""
        if value is None or math.isnan(value):
            return NO_ANSWER
        sign = MINUS if value < 0 else "+" if signed and value > 0 else ""
        if math.isinf(value):
            return sign + INFINITY
        if self.is_share:
            return sign + self._size(100 * abs(value)) + unit
        return sign + self._size(abs(value))

    def interval(self, low: Number, high: Number, *, signed: bool = False, unit: str = "%") -> str:
        """As in "11.9 to 12.4"."""
        return " to ".join(self.text(end, signed=signed, unit=unit) for end in (low, high))

    def _blurs(self, rising: Sequence[float]) -> bool:
        return any(
            self.text(low) == self.text(high) and not math.isclose(low, high, rel_tol=ROUNDING)
            for low, high in pairwise(rising)
        )

    def _size(self, size: float) -> str:
        if isinstance(size, int) and not self.decimals:
            return f"{size:,}"
        if size == 0:
            return f"{0:.{self.decimals}f}" if 10**-self.decimals >= SMALLEST else "0"
        if not SMALLEST <= size < LARGEST:
            digits, exponent = f"{size:.{self.significant - 1}e}".split("e")
            return f"{digits}e{int(exponent)}".replace("-", MINUS)
        decimals = min(self.decimals, self.significant - 1 - math.floor(math.log10(SMALLEST)))
        # Rounding must not turn "a little" into "none", nor "nearly all" into "all".
        if round(size, decimals) == 0:
            decimals = -math.floor(math.log10(size))
        elif self.is_share and round(size, decimals) == 100 and 100 - size >= SMALLEST:
            decimals = -math.floor(math.log10(100 - size))
        return f"{size:,.{decimals}f}"


def p_value_text(p_value: Number) -> str:
    """As in "0.43", "0.048" and "<0.001"."""
    if p_value is None or math.isnan(p_value):
        return NO_ANSWER
    if p_value < 0.001:
        return "<0.001"
    return f"{p_value:.3f}" if p_value < 0.1 else f"{p_value:.2f}"


def _finite(values: Iterable[Number]) -> list[float]:
    return [value for value in values if value is not None and math.isfinite(value)]
