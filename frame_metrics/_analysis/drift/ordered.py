"""The drift of numbers and times: PSI in quantile bins, and the Kolmogorov-Smirnov test."""

from __future__ import annotations

import numpy as np
from scipy.special import kolmogorov

from frame_metrics._analysis.drift.psi import Pairing, ReferenceBins, psi
from frame_metrics._analysis.drift.sides import Values
from frame_metrics._core.arrays import Array, Floats, Ints, sum_by

# A share that falls short of a bin's edge by less than this does so by rounding alone.
ROUNDING = 1e-10


class OrderedReference:
    """Each segment's distribution, as a slot for each distinct value and a last one above them."""

    def __init__(self, values: Values, n_segments: int, bins: int) -> None:
        value = values.value.to_numpy()
        starts = _starts_of_runs(values.group, value)
        segment, value = values.group[starts], value[starts]
        weight = _run_weights(values, starts)
        slots = np.arange(len(value)) + segment
        sizes = np.bincount(segment, minlength=n_segments) + 1

        self._bins = bins
        self._value = np.full(len(value) + n_segments, np.nan)
        self._value[slots] = value
        # The share of the segment's weight that lies below each slot.
        self._below = np.zeros(len(self._value))
        self._below[slots + 1] = _rising_shares(segment, weight, n_segments)[1]
        edges = np.minimum(np.floor((self._below + ROUNDING) * bins), bins - 1)
        self._edges_below = edges.astype(np.min_scalar_type(bins))

        self._keys = _search_keys(np.repeat(np.arange(n_segments), sizes), np.inf)
        self._keys.imag[slots] = value

        own_bin = self._bin(slots, slots + 1)
        starts = _starts_of_runs(segment, own_bin)
        in_bin = np.add.reduceat(weight, starts)
        self._sums = ReferenceBins.of(segment[starts], in_bin, n_segments)
        # The last entry is there for every search to end on.
        self._bin_keys = np.append(segment[starts] * bins + own_bin[starts], n_segments * bins)
        self._bin_weights = np.append(in_bin, 0.0)

    def compare(self, values: Values, pairing: Pairing) -> tuple[Floats, Floats, Floats]:
        """Each group's PSI, distance and p-value."""
        group, value, size = values.group, values.value.to_numpy(), len(pairing.segment)
        below = self._slots(value, pairing.segment, group)
        through = below + (self._value[below] == value)

        # The widest gap lies just before or just after one of the group's own values.
        before, after = _rising_shares(group, values.weight, size)
        gaps = np.maximum(after - self._below[through], self._below[below] - before)
        distance, firsts = np.zeros(size), _starts_of_runs(group)
        distance[group[firsts]] = np.clip(np.maximum.reduceat(gaps, firsts), 0.0, 1.0)

        own_bin = self._bin(below, through)
        starts = _starts_of_runs(group, own_bin)
        owner = group[starts]
        keys = pairing.segment[owner] * self._bins + own_bin[starts]
        places = np.searchsorted(self._bin_keys, keys)
        expected = np.where(self._bin_keys[places] == keys, self._bin_weights[places], 0.0)
        unmet = self._sums.unmet(pairing.segment, owner, expected)
        stability = psi(pairing, owner, _run_weights(values, starts), expected, unmet)
        return stability, distance, _p_value(distance, pairing)

    def _slots(self, value: Floats, segment: Ints, group: Ints) -> Ints:
        """For each value, the first slot of its group's segment that is not below it."""
        if segment.any():
            return np.searchsorted(self._keys, _search_keys(segment[group], value))
        # Plain floats are quicker to search, and do where all groups meet the first segment.
        return np.searchsorted(self._value[: np.searchsorted(self._keys, 0.5) - 1], value)

    def _bin(self, below: Ints, through: Ints) -> Array:
        """Bins hold their upper edge. A value that is several edges has a bin to itself.

        Otherwise a column that is nearly always 1 would have its 0 and its 1 in the same bin.
        """
        low = self._edges_below[below]
        return low + (self._edges_below[through] - low > 1)


def _p_value(distance: Floats, pairing: Pairing) -> Floats:
    """Kolmogorov's limit, with Vrbik's correction for a finite sample."""
    n, m = pairing.own.present, pairing.reference.present
    size = n * m / (n + m)
    z = distance * np.sqrt(size)
    corrected = z + 1 / (6 * np.sqrt(size)) + (z - 1) / (4 * size)
    return np.where(distance > 0, kolmogorov(corrected), 1.0)


def _search_keys(segment: Ints, value: Floats | float) -> Array:
    """NumPy orders complex numbers by their real part first, so one search serves all segments."""
    keys = segment.astype(np.complex128)
    keys.imag = value
    return keys


def _starts_of_runs(*columns: Array) -> Ints:
    is_start = np.zeros(len(columns[0]), np.bool_)
    is_start[:1] = True
    for column in columns:
        is_start[1:] |= column[1:] != column[:-1]
    return np.flatnonzero(is_start)


def _run_weights(values: Values, starts: Ints) -> Floats:
    if values.weight is None:
        return np.diff(starts, append=len(values.group)).astype(np.float64)
    return np.add.reduceat(values.weight, starts)


def _rising_shares(group: Ints, weight: Floats | None, size: int) -> tuple[Floats, Floats]:
    """The share of its group's weight before each entry, and up to and including it."""
    counts = np.diff(np.searchsorted(group, np.arange(size + 1)))
    first = np.cumsum(counts) - counts
    if weight is None:
        running, whole = np.arange(len(group) + 1.0), counts.astype(np.float64)
    else:
        # In units of a power of two near its total, a heavy group costs the next no digits,
        # and whole weights still add up exactly.
        whole, exponent = np.frexp(sum_by(group, weight, size))
        running = np.append(0.0, np.cumsum(np.ldexp(weight, -np.repeat(exponent, counts))))
    if len(group) and group[0] == group[-1]:
        running /= whole[group[0]]
        return running[:-1], running[1:]
    start, whole = np.repeat(running[first], counts), np.repeat(whole, counts)
    return (running[:-1] - start) / whole, (running[1:] - start) / whole
