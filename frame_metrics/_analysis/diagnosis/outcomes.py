"""Whether one slice stands out, once the search for it and rows that are alike are allowed for."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from frame_metrics._analysis.diagnosis.dependence import Dependence
from frame_metrics._analysis.diagnosis.residuals import Direction
from frame_metrics._analysis.diagnosis.sums import ResidualSums, Summands
from frame_metrics._core.arrays import Floats, Mask


class Outcome(NamedTuple):
    # The sign of the residuals' sum.
    sign: float
    p_value: float
    is_shown: bool


NOT_SHOWN = Outcome(0, 1, False)


@dataclass(frozen=True)
class SliceTests:
    summands: Summands
    # The rows that nothing explains yet, and those of them that are in the slice.
    left: Mask
    inside: Mask
    # The sums of the rows `inside`, and those of the whole slice before anything was mended.
    sums: ResidualSums
    given: ResidualSums
    n_tests: int
    false_findings: float
    dependence: Dependence | None
    _outcomes: dict[Direction, Outcome] = field(default_factory=dict)

    def unexplained(self, *directions: Direction) -> Outcome:
        """Whether it stands out among the unexplained rows, in the best of some directions."""
        direction = max(directions, key=lambda direction: abs(self.sums.z_score(direction)))
        if direction not in self._outcomes:
            self._outcomes[direction] = self._test(direction)
        return self._outcomes[direction]

    def faulty(self, *directions: Direction) -> Outcome:
        """Whether it stands out, and was off in the same way before anything was mended."""
        sign, p_value, _ = self.unexplained(*directions)
        z = max(0, *(sign * float(self.given.z_score(direction)) for direction in directions))
        return self._outcome(sign, max(p_value, self.n_tests * float(tail_bound(z))))

    def _test(self, direction: Direction) -> Outcome:
        residuals, line = self.summands.residuals, self.sums.line(direction)
        z = float(self.sums.z_score(direction))
        if z < 0 and residuals.amounts is not None and direction in ("shift", "scale"):
            z = max(z, residuals.z_of_shortfall(np.flatnonzero(self.inside), line))
        sign, p_value = math.copysign(1, z), float(tail_bound(z))
        if self.dependence and self.n_tests * p_value <= self.false_findings:
            if_alike = self.dependence.p_value(self.summands, line, sign, self.inside, self.left)
            p_value = max(p_value, if_alike)
        return self._outcome(sign, self.n_tests * p_value)

    def _outcome(self, sign: float, p_value: float) -> Outcome:
        return Outcome(sign, min(p_value, 1), p_value <= self.false_findings)


def tail_bound(z: Floats | float) -> Floats:
    """A p-value in Chernoff's form, since sums of skewed errors have heavier tails than normal."""
    return np.asarray(np.exp(-np.square(z) / 2))
