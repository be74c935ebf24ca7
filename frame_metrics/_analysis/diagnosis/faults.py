"""A model's faults, the clearest first. The search goes on without the rows that each explains."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from frame_metrics._analysis.diagnosis.checks import (
    Fault,
    ModelCheck,
    NoiseCheck,
    RivalCheck,
    checks_of,
)
from frame_metrics._analysis.diagnosis.kind import ALL_ROWS
from frame_metrics._analysis.diagnosis.model import ModelRows
from frame_metrics._analysis.diagnosis.repair import Repair
from frame_metrics._analysis.diagnosis.scan import Scan, Search, is_sharper
from frame_metrics._analysis.slices.grids import Slice
from frame_metrics._core.arrays import Mask

# Each rival costs a pass over every grid.
MOST_RIVALS = 5
# A bias says more than that a rival is better, so the rival must gain this much more to be named.
RIVAL_OVER_BIAS = 1.25
# Likewise a slope, beside a bias in the same slice.
SLOPE_OVER_BIAS = 2
# The search has this many rounds for each fault asked for, since a round may show nothing.
ROUNDS_A_FAULT = 3


class Located(NamedTuple):
    slice: str
    n: int
    fault: Fault


@dataclass(frozen=True)
class _Suspect:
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

    def goes_before(self, other: _Suspect) -> bool:
        """Whether a loss to a rival says more than a fault of the model alone."""
        if is_sharper(self.gain, self.rows.sum(), other.gain, other.rows.sum()):
            return not other.is_of_all_rows or self.gain > other.gain
        # A slope gets no such preference, since any noise in the predictions makes one.
        is_bias = any(fault.kind == "bias" for fault in other.faults)
        return self.gain > other.gain * (RIVAL_OVER_BIAS if is_bias else 1)

    @property
    def located(self) -> list[Located]:
        text = self.slice.text or ALL_ROWS
        return [Located(text, int(self.rows.sum()), fault) for fault in self.faults]

    @cached_property
    def explained(self) -> Mask:
        rows = self.rows if self.is_of_all_rows else self.slice.rows(with_border=True)
        return rows & self.check.scope


class _Scans:
    """Checks that compete for the next slice."""

    def __init__(
        self, checks: Sequence[ModelCheck], search: Search, left: Mask, n_sets: int = 1
    ) -> None:
        """`n_sets` sets of checks share the search's chance of a false finding."""
        n_scans = n_sets * len(checks)
        self._checks = {
            Scan(search, check.residuals, left & check.scope, n_scans): check for check in checks
        }

    def strongest(self, repair: Repair) -> _Suspect | None:
        while candidates := {scan: found for scan in self._checks if (found := scan.strongest())}:
            scan = max(candidates, key=lambda scan: candidates[scan].rank)
            suspect = _examined(
                scan.widened(candidates[scan].slice), scan, self._checks[scan], repair
            )
            if suspect is None:
                scan.close_grid_of(candidates[scan])
            elif suspect.check.ends_without_fault and not suspect.faults:
                del self._checks[scan]
            else:
                return suspect
        return None

    def explain(self, rows: Mask) -> None:
        for scan in self._checks:
            scan.explain(rows)

    def centre(self) -> None:
        for scan in self._checks:
            scan.centre()


def _examined(chosen: Slice, scan: Scan, check: ModelCheck, repair: Repair) -> _Suspect | None:
    """None if the slice stood out only because its rows are not independent."""
    depth = len(chosen.conditions)
    rows = chosen.rows() if depth else np.ones(len(scan.left), np.bool_)
    tests = scan.test(rows, depth)
    if depth and not any(tests.unexplained(way).is_shown for way in check.residuals.directions):
        return None
    # A scan is centred once the faults of all rows have been named.
    faults = [] if not depth and scan.is_centred else check.faults(rows, tests, repair)
    faults = [fault for fault in faults if fault.gain is None or fault.gain > 0]
    if depth and len(faults) > 1:
        faults = [_as_one(*faults)]
    return _Suspect(check, chosen, rows, faults)


def _as_one(bias: Fault, slope: Fault) -> Fault:
    """A slice gets one row, with the gain of mending both."""
    of_bias, of_slope = bias.gain or 0, slope.gain or 0
    named = slope if of_slope > SLOPE_OVER_BIAS * of_bias else bias
    return named._replace(gain=of_bias + of_slope)


def faults_of(
    model: ModelRows, rivals: Sequence[ModelRows], search: Search, top: int
) -> list[Located]:
    if not model.losses.any():
        return []
    left, repair = np.ones(len(model.places), np.bool_), Repair(model)
    best_first = sorted(rivals, key=lambda rival: rival.losses.sum() / rival.weights.sum())
    contests = [RivalCheck(model, rival) for rival in best_first[:MOST_RIVALS] if search.grids]
    n_sets = 2 if contests else 1
    alone = _Scans(checks_of(model), search, left, n_sets)
    against_rivals = _Scans(contests, search, left, n_sets)
    found: list[Located] = []
    for _ in range(ROUNDS_A_FAULT * top):
        suspect, beaten = alone.strongest(repair), against_rivals.strongest(repair)
        if beaten and (suspect is None or beaten.goes_before(suspect)):
            suspect = beaten
        if suspect is None:
            break
        found += suspect.located
        if suspect.is_of_all_rows and suspect.check.mends_all_rows:
            alone.centre()
            if suspect.faults and (mend := suspect.faults[-1].mend):
                repair.apply(mend)
        else:
            left = left & ~suspect.explained & (suspect.is_of_all_rows | ~suspect.rows)
            alone.explain(suspect.explained)
            against_rivals.explain(suspect.explained)
    found = _without_echoes(sorted(found, key=lambda located: -(located.fault.gain or 0)))[:top]
    return found + _noise(model, search, left, top - len(found))


def _without_echoes(found: Sequence[Located]) -> list[Located]:
    """Noise in all predictions flattens the slope of all rows, and more so in narrow slices.

    So beside a slope of all rows, a like slope of a slice is said only if it gains the most.
    """
    slopes = [located for located in found if located.fault.kind == "slope"]
    whole = next((located for located in slopes if located.slice == ALL_ROWS), None)
    if whole is None:
        return list(found)
    is_bold = whole.fault.observed < 1
    _, *echoes = (located for located in slopes if (located.fault.observed < 1) == is_bold)
    return [one for one in found if one is whole or not any(one is echo for echo in echoes)]


def _noise(model: ModelRows, search: Search, left: Mask, top: int) -> list[Located]:
    if not (top and search.grids and left.any() and (check := NoiseCheck.of(model, left))):
        return []
    scans, found = _Scans([check], search, left), []
    for _ in range(ROUNDS_A_FAULT * top):
        if (suspect := scans.strongest(Repair(model))) is None or suspect.is_of_all_rows:
            break
        found += suspect.located
        scans.explain(suspect.explained)
        scans.centre()
    return found[:top]
