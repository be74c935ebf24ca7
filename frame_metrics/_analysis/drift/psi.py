"""The population stability index, from the bins that have rows."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from frame_metrics._analysis.drift.sides import Totals
from frame_metrics._core.arrays import Floats, Ints, sum_by


@dataclass(frozen=True)
class Pairing:
    """The groups of the frame, each beside its segment: the part of the reference that it meets."""

    segment: Ints
    # Both have an entry for each group of the frame.
    own: Totals
    reference: Totals

    def sum(self, group: Ints, values: Floats | None) -> Floats:
        return sum_by(group, values, len(self.segment))


@dataclass(frozen=True)
class ReferenceBins:
    """Sums over the bins that have weight w, for each segment.

    With them, the bins that a group leaves empty need no visit, however many categories there are.
    """

    count: Floats
    weight: Floats
    log: Floats
    weighted_log: Floats

    @classmethod
    def of(cls, owner: Ints, weight: Floats, size: int) -> ReferenceBins:
        owner, weight = owner[weight > 0], weight[weight > 0]
        log = np.log(weight)
        return cls(*(sum_by(owner, own, size) for own in (None, weight, log, weight * log)))

    def unmet(self, segment: Ints, group: Ints, expected: Floats) -> ReferenceBins:
        """For each group, those of its segment's bins in which it has no row."""
        met = ReferenceBins.of(group, expected, len(segment))
        has_any = self.count[segment] > met.count
        pairs = zip(vars(self).values(), vars(met).values(), strict=True)
        return ReferenceBins(*(np.where(has_any, own[segment] - part, 0.0) for own, part in pairs))


def psi(
    pairing: Pairing, group: Ints, observed: Floats, expected: Floats, unmet: ReferenceBins
) -> Floats:
    """From each bin in which a group has rows, with its weight there and in the reference."""
    own, reference = pairing.own, pairing.reference

    def terms(at: Ints, observed: Floats, expected: Floats) -> Floats:
        p = np.where(observed > 0, observed, own.half_row[at]) / own.weight[at]
        q = np.where(expected > 0, expected, reference.half_row[at]) / reference.weight[at]
        return np.where(observed + expected > 0, (p - q) * np.log(p / q), 0.0)

    of_filled = pairing.sum(group, terms(group, observed, expected))
    of_missing = terms(np.arange(len(pairing.segment)), own.missing, reference.missing)
    # Σ (w − h) log(w / h) over the unmet bins, where h is half a row on the reference's scale.
    half = own.half_row / own.weight * reference.weight
    of_unmet = unmet.weighted_log - half * unmet.log
    of_unmet -= np.log(half) * (unmet.weight - half * unmet.count)
    found = np.maximum(of_filled + of_missing + of_unmet / reference.weight, 0.0)
    return np.where((own.weight > 0) & (reference.weight > 0), found, np.nan)
