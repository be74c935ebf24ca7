"""Which floats are one value, because they differ by rounding alone."""

from __future__ import annotations

import numpy as np

from frame_metrics._core.arrays import Floats, Ints, Mask
from frame_metrics._core.rounding import is_rounding

# The most that a cast to Float32 moves a value, as a share of it.
NARROWING = 2.0**-24
# A fraction of so few binary digits, such as 0.25, was more likely meant than left by a cast.
FEW_DIGITS = 11


@np.errstate(all="ignore")
def tied(a: Floats, b: Floats, rounding: float) -> Ints:
    """The places where two values are unequal by rounding alone."""
    # Few pairs are even close, so find those first, in place.
    apart = a - b
    apart /= a
    np.abs(apart, out=apart)
    near = np.flatnonzero((apart <= max(rounding, 2 * NARROWING)) & (apart > 0))
    a, b = a[near], b[near]
    is_tied = is_rounding(np.abs(a - b), np.maximum(np.abs(a), np.abs(b)), rounding)
    return near[is_tied | _is_narrowed(a, b) | _is_narrowed(b, a)]


def untied(group: Ints, value: Floats, rounding: float) -> Floats:
    """Rising values, in which each run of ties has become its first value.

    A run whose ends are no tie is a stretch of closely packed values, and stays as it is.
    """
    linked = tied(value[:-1], value[1:], rounding)
    linked = linked[group[linked] == group[linked + 1]]
    if not len(linked):
        return value
    starts = np.flatnonzero(np.diff(linked, prepend=-2) > 1)
    lengths = np.diff(starts, append=len(linked))
    first, is_short = linked[starts], np.zeros(len(starts), np.bool_)
    is_short[tied(value[first], value[first + lengths], rounding)] = True
    is_moved, value = np.repeat(is_short, lengths), value.copy()
    value[linked[is_moved] + 1] = value[np.repeat(first, lengths)[is_moved]]
    return value


def _is_narrowed(value: Floats, source: Floats) -> Mask:
    """Whether `value` is `source` rounded to Float32, even if it was widened again."""
    is_cast: Mask = value == source.astype(np.float32)
    cast = value[is_cast]
    is_cast[is_cast] = (cast % 1 > 0) & (np.ldexp(np.frexp(cast)[0], FEW_DIGITS) % 1 > 0)
    return is_cast
