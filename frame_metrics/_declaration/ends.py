"""What every interval method returns, and what is done with it whatever the method."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from frame_metrics._core.arrays import Floats, Ints, Mask
from frame_metrics._core.errors import warn
from frame_metrics._evaluation.evaluation import Evaluation

# A reason to give no interval, which every method words alike.
NO_SPREAD = "it would be the same in nearly every resample, since all rows move it alike."


@dataclass(frozen=True)
class Ends:
    """An interval for each group, NaN where there is none."""

    low: Floats
    high: Floats
    # Reasons to give none, each with the groups that it holds for. The first that holds counts.
    withheld: Mapping[str, Mask] = field(default_factory=dict)
    # Only an interval of a difference between models has one.
    p_value: Floats = field(default_factory=lambda: np.array(np.nan))

    def without(self, groups: Mask, reason: str) -> Ends:
        low, high, p_value = (
            np.where(groups, np.nan, values) for values in (self.low, self.high, self.p_value)
        )
        return Ends(low, high, {**self.withheld, reason: groups}, p_value)

    def filled(self, groups: Ints, others: Ends) -> Ends:
        """Where it has none, the ends of another method, which were found for some groups."""
        is_open, found = np.isnan(self.low[groups]), np.array([self.low, self.high, self.p_value])
        theirs = np.array(np.broadcast_arrays(others.low, others.high, others.p_value))
        found[:, groups[is_open]] = theirs[:, is_open]
        withheld = {reason: np.zeros(len(self.low), np.bool_) for reason in others.withheld}
        for reason, holds in others.withheld.items():
            withheld[reason][groups] = holds
        return Ends(found[0], found[1], withheld, found[2])

    def reasons(self, among: Mask) -> list[str]:
        return [reason for reason, groups in self._by_reason().items() if (among & groups).any()]

    def or_exact(self, estimate: Floats) -> Ends:
        """With both ends at the estimate where that has no spread, or is infinite."""
        is_exact = self._by_reason().get(NO_SPREAD, False) | np.isinf(estimate)
        low, high = (np.where(is_exact, estimate, end) for end in (self.low, self.high))
        return replace(self, low=low, high=high)

    def _by_reason(self) -> dict[str, Mask]:
        found, unexplained = {}, np.isnan(self.low)
        for reason, holds in self.withheld.items():
            found[reason], unexplained = unexplained & holds, unexplained & ~holds
        return found


def warn_if_all_withheld(subject: str, by_model: Sequence[Ends], answered: Sequence[Mask]) -> None:
    """Each model has its ends, and the groups in which it has rows and a score."""
    if any((ends.low < ends.high).any() for ends in by_model):
        return
    pairs = zip(by_model, answered, strict=True)
    reasons = dict.fromkeys(reason for ends, among in pairs for reason in ends.reasons(among))
    if reasons:
        warn(f"{subject} gets no interval: {' Elsewhere, '.join(reasons)}")


def part_by_part(
    evaluation: Evaluation, compute: Callable[[Evaluation, Ints], Sequence[Ends]]
) -> list[Ends]:
    """Where windows overlap much, `compute` gets a few at a time, with their numbers."""
    size = evaluation.n_groups
    found: dict[int, Floats] = defaultdict(lambda: np.full((3, size), np.nan))
    withheld: dict[int, dict[str, Mask]] = defaultdict(dict)
    for groups, part in evaluation.in_parts() or [(np.arange(size), evaluation)]:
        for index, ends in enumerate(compute(part, groups)):
            found[index][:2, groups] = ends.low, ends.high
            found[index][2, groups] = ends.p_value
            for reason, holds in ends.withheld.items():
                withheld[index].setdefault(reason, np.zeros(size, np.bool_))[groups] = holds
    return [Ends(low, high, withheld[i], p_value) for i, (low, high, p_value) in found.items()]
