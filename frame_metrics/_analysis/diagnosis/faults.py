"""A model's faults, the clearest first. The search goes on without the rows that each explains."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from frame_metrics._analysis.diagnosis.checks import (
    CalibrationCheck,
    Fault,
    ModelCheck,
    NoiseCheck,
    RivalCheck,
    SwapCheck,
)
from frame_metrics._analysis.diagnosis.model import ModelRows
from frame_metrics._analysis.diagnosis.repair import Repair
from frame_metrics._analysis.diagnosis.scan import Scan, Search, is_sharper
from frame_metrics._analysis.slices.grids import Slice
from frame_metrics._core.arrays import Mask
from frame_metrics._declaration.aims import LikeliestLabel

# A model's quantiles, classes or confusions, and its rivals, each cost a pass over every grid.
MOST_ESTIMATES = 20
MOST_SWAPS = 12
MOST_RIVALS = 5
# A bias says more than that a rival is better, so the rival must gain this much more to be named.
RIVALS_LEAD = 1.25
# It also says more than a slope.
SLOPES_LEAD = 2
# Slices that show nothing worth saying take a round too.
ROUNDS_A_FAULT = 3
EVERYWHERE = "all rows"


class Located(NamedTuple):
    slice: str
    n: int
    fault: Fault


@dataclass(frozen=True)
class _Lead:
    """A slice that stood out in one check."""

    check: ModelCheck
    slice: Slice
    rows: Mask
    faults: Sequence[Fault]

    @property
    def is_of_all_rows(self) -> bool:
        return not self.slice.conditions

    @property
    def gain(self) -> float:
        return sum(fault.gain or 0 for fault in self.faults)

    def goes_before(self, other: _Lead) -> bool:
        """Whether a loss to a rival says more than a fault of the model alone."""
        if is_sharper(self.gain, self.rows.sum(), other.gain, other.rows.sum()):
            return not other.is_of_all_rows or self.gain > other.gain
        # A slope gets no lead, since any noise in the predictions makes one.
        is_bias = any(fault.kind == "bias" for fault in other.faults)
        return self.gain > other.gain * (RIVALS_LEAD if is_bias else 1)

    @property
    def located(self) -> list[Located]:
        text = self.slice.text or EVERYWHERE
        return [Located(text, int(self.rows.sum()), fault) for fault in self.faults]

    @cached_property
    def explained(self) -> Mask:
        rows = self.rows if self.is_of_all_rows else self.slice.rows(with_border=True)
        return rows & self.check.scope


class _Scans:
    """Checks that compete for the next slice."""

    def __init__(
        self, checks: Sequence[ModelCheck], search: Search, left: Mask, shares: int
    ) -> None:
        n_scans = shares * len(checks)
        self._scans = [
            (check, Scan(search, check.residuals, left & check.scope, n_scans)) for check in checks
        ]

    def lead(self, repair: Repair) -> _Lead | None:
        while True:
            found = [(c, check, scan) for check, scan in self._scans if (c := scan.strongest())]
            if not found:
                return None
            candidate, check, scan = max(found, key=lambda entry: entry[0].rank)
            chosen = scan.widened(candidate.slice)
            depth = len(chosen.conditions)
            rows = chosen.rows() if depth else np.ones(len(scan.left), np.bool_)
            tests = scan.test(rows, depth)
            directions = check.residuals.directions
            if depth and not any(tests.unexplained(way).is_shown for way in directions):
                scan.give_up(candidate)
                continue
            is_said = not depth and scan.is_centred
            faults = [] if is_said else check.faults(rows, tests, repair)
            faults = [fault for fault in faults if fault.gain is None or fault.gain > 0]
            if depth and len(faults) > 1:
                faults = [_as_one(*faults)]
            if faults or not isinstance(check, RivalCheck):
                return _Lead(check, chosen, rows, faults)
            # This rival is simply the better model.
            self._scans = [pair for pair in self._scans if pair[0] is not check]

    def explain(self, rows: Mask) -> None:
        for _, scan in self._scans:
            scan.explain(rows)

    def centre(self) -> None:
        for _, scan in self._scans:
            scan.centre()


def _as_one(bias: Fault, slope: Fault) -> Fault:
    """A slice gets one row, with the gain of mending both."""
    of_bias, of_slope = bias.gain or 0, slope.gain or 0
    named = slope if of_slope > SLOPES_LEAD * of_bias else bias
    return named._replace(gain=of_bias + of_slope)


def faults_of(
    model: ModelRows, rivals: Sequence[ModelRows], search: Search, top: int
) -> list[Located]:
    if not model.losses.any():
        return []
    left, repair = np.ones(len(model.places), np.bool_), Repair(model)
    best_first = sorted(rivals, key=lambda rival: rival.losses.sum() / rival.weights.sum())
    contests = [RivalCheck(model, rival) for rival in best_first[:MOST_RIVALS] if search.grids]
    shares = 2 if contests else 1
    alone, against = (_Scans(checks, search, left, shares) for checks in (_checks(model), contests))
    found: list[Located] = []
    for _ in range(ROUNDS_A_FAULT * top):
        lead, beaten = alone.lead(repair), against.lead(repair)
        if beaten and (lead is None or beaten.goes_before(lead)):
            lead = beaten
        if lead is None:
            break
        found += lead.located
        if lead.is_of_all_rows and isinstance(lead.check, CalibrationCheck):
            alone.centre()
            if lead.faults and (mend := lead.faults[-1].mend):
                repair.apply(mend)
        else:
            left = left & ~lead.explained & (lead.is_of_all_rows | ~lead.rows)
            alone.explain(lead.explained)
            against.explain(lead.explained)
    found = _without_echoes(sorted(found, key=lambda located: -(located.fault.gain or 0)))[:top]
    return found + _noise(model, search, left, top - len(found))


def _without_echoes(found: Sequence[Located]) -> list[Located]:
    """Noise in all predictions flattens the slope of all rows, and more so in narrow slices.

    So beside a slope of all rows, a like slope of a slice is said only if it gains the most.
    """
    slopes = [located for located in found if located.fault.kind == "slope"]
    whole = next((located for located in slopes if located.slice == EVERYWHERE), None)
    if whole is None:
        return list(found)
    is_bold = whole.fault.observed < 1
    _, *echoes = (located for located in slopes if (located.fault.observed < 1) == is_bold)
    return [one for one in found if one is whole or not any(one is echo for echo in echoes)]


def _checks(model: ModelRows) -> Sequence[ModelCheck]:
    if isinstance(model.aim, LikeliestLabel):
        return SwapCheck.of_commonest(model, model.aim, MOST_SWAPS)
    estimates = model.estimates
    if estimates[0].label is None:
        estimates = estimates[:: -(-len(estimates) // MOST_ESTIMATES)]
    else:
        estimates = sorted(estimates, key=lambda e: -(e.truth + e.pred).sum())[:MOST_ESTIMATES]
    return [CalibrationCheck(model, estimate) for estimate in estimates]


def _noise(model: ModelRows, search: Search, left: Mask, top: int) -> list[Located]:
    if not (top and search.grids and left.any() and (check := NoiseCheck.of(model, left))):
        return []
    scans, found = _Scans([check], search, left, 1), []
    for _ in range(ROUNDS_A_FAULT * top):
        if (lead := scans.lead(Repair(model))) is None or lead.is_of_all_rows:
            break
        found += lead.located
        scans.explain(lead.explained)
        scans.centre()
    return found[:top]
