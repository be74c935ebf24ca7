"""One change of a model, which several metrics may show, and whether it is a fault."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from frame_metrics._catalog.metric import MetricSpec
from frame_metrics._display.metric_facts import facts_of
from frame_metrics._report.answer import Answer
from frame_metrics._report.sections.history import PeriodScores
from frame_metrics._report.sections.movements import REMEDIES, Movement

# A change in all rows also shows in slices, so it comes before those that gain up to twice as much.
PRECEDENCE = 2


@dataclass(frozen=True)
class Episode:
    """One change of one model, as one or more metrics show it."""

    movements: Sequence[Movement]
    # The movements of the whole table, and the errors that a fault must show in.
    all_movements: Sequence[Movement]
    errors: Sequence[MetricSpec]
    history: PeriodScores
    # The table of `changes` that has it, and the key of that table's groups, if it has any.
    changes: Answer
    key: object

    @cached_property
    def told(self) -> list[Movement]:
        """The movements that its sentence may quote, which all have the same kind and span.

        The span is that of a fault, if there is one. A bias comes first, since it says the most,
        and a relative error last.
        """
        strongest = max(self.movements, key=self._is_fault)
        times = strongest.kind, strongest.span
        twins = [one for one in self.movements if (one.kind, one.span) == times]
        error = facts_of(self.errors[0]).name
        return sorted(
            twins,
            key=lambda one: (self._is_fault(one), one.is_bias, one.metric.name == error),
            reverse=True,
        )

    @property
    def main(self) -> Movement:
        return self.told[0]

    @property
    def is_fault(self) -> bool:
        return self._is_fault(self.main)

    @property
    def gain(self) -> float:
        return self.history.gain(self.main) * (1 if self.main.group else PRECEDENCE)

    @property
    def is_of_its_group(self) -> bool:
        """Whether it lasts in its group, while most other groups stay as they were."""
        return self.history.is_lasting(self.main) and not self.history.is_widespread(self.main)

    def explains(self, other: Episode) -> bool:
        """Whether this change of one group is what shows as another in all rows."""
        ours, theirs = self.main, other.main
        if theirs.group or theirs.model != ours.model or not ours.overlaps(theirs):
            return False
        return theirs.is_worse and not self.history.is_widespread(theirs)

    def sentence(self, leader: Episode | None) -> str:
        """`leader` is the same fault of the recommended model, if it has that too."""
        main = self.main
        others = [one for one in self.told if one.is_bias != main.is_bias and one.matters]
        numbers = ", and ".join(one.numbers for one in [main, *others[:1]])
        statement = f"{main.model} {main.complaint}: {numbers}."
        if self.is_fault and leader:
            return f"Like {leader.main.model}, {statement}"
        if self.is_fault:
            return f"{statement} Try {REMEDIES[main.kind]}."
        if steady := self._steady_error(main):
            doubt = f"Its {steady} is not shown to follow, so the truth's size may play a part."
            return f"{statement} {doubt}"
        return statement if main.matters else f"{statement} That is too little to matter."

    def _is_fault(self, movement: Movement) -> bool:
        return movement.is_worse and movement.matters and not self._steady_error(movement)

    def _steady_error(self, movement: Movement) -> str | None:
        """Of an error and a relative error, the one that does not change with the other."""
        following = {
            other.metric.name
            for other in self.all_movements
            if (other.model, other.group) == (movement.model, movement.group)
            and other.is_worse == movement.is_worse
            and other.overlaps(movement)
        }
        for error in () if movement.is_bias else self.errors:
            name = facts_of(error).name
            if name not in following and not self.history.is_followed_by(error, movement):
                return name
        return None


def grouped(movements: Sequence[Movement]) -> list[list[Movement]]:
    """The movements of each episode."""
    groups: list[list[Movement]] = []
    for movement in movements:
        alike = (group for group in groups if all(map(movement.is_same_as, group)))
        if group := next(alike, None):
            group.append(movement)
        else:
            groups.append([movement])
    return groups
