"""Which changes in time are faults? One call of `changes` follows every model."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from frame_metrics._catalog.metric import MetricSpec
from frame_metrics._display.metric_facts import facts_of
from frame_metrics._report.content import Exhibit
from frame_metrics._report.draft import Draft
from frame_metrics._report.inquiry import Inquiry
from frame_metrics._report.sections.movements import BIASES, REMEDIES, Movement, movements_in

SEARCH = "The search for changes in time"
# How many of a model's changes become findings. A rival's notes stay in the exhibit.
MOST_FAULTS, MOST_NOTES, MOST_FAULTS_OF_A_RIVAL = 3, 1, 1
# Where the first metric of the task will not do. Squared errors hide a change among their outliers.
ERRORS = {"numbers": "mae"}
# The errors of a perfect model grow with the truth, as in a busy season. These do not.
RELATIVE_ERRORS = {"numbers": "wape", "quantiles": "wql"}


def watched_metrics(inquiry: Inquiry) -> list[MetricSpec]:
    """The error, then any relative error and any bias."""
    subject, form = inquiry.subject, inquiry.task.form
    metrics = [inquiry.asked_for or ERRORS.get(form, inquiry.task.metrics[0])]
    if form in RELATIVE_ERRORS and subject.columns.is_never_negative(subject.truth):
        metrics.append(RELATIVE_ERRORS[form])
    if form == "probabilities":
        metrics.append("observed_expected")
    elif inquiry.aims_at_the_mean:
        metrics.append("me")
    return _distinct(metrics)


def _distinct(metrics: Sequence[MetricSpec]) -> list[MetricSpec]:
    names = [facts_of(metric).name for metric in metrics]
    return [metrics[names.index(name)] for name in dict.fromkeys(names)]


def write(draft: Draft, inquiry: Inquiry, metrics: Sequence[MetricSpec]) -> None:
    subject, leader, facts = inquiry.subject, inquiry.leader, [*map(facts_of, metrics)]
    ci = inquiry.confidence.for_faults("changes")
    found = subject.table("changes", list(metrics), inquiry.time, of=metrics, ci=ci)
    note = (
        "A step lasts to the end, and a stretch comes and goes. The value is the score in it, and "
        "the rest that outside it. For a trend they are those of the last and the first fifth."
    )
    shown = found.listed_with_first(leader)
    exhibit = draft.show("changes", "Changes", found, note if len(found) else "", shown=shown)
    if not len(found):
        draft.say("No change stands out from the usual swing between periods.")
        return
    # A mean error is large or small beside the mae.
    scored = _distinct([*metrics, "mae"]) if inquiry.aims_at_the_mean else metrics
    time = str(subject.columns.time(inquiry.time).name)
    movements = movements_in(shown, facts, subject.scores(scored), leader, time)
    errors = [metric.name for metric in facts if metric.direction not in BIASES]
    episodes = [Episode(alike, movements, errors) for alike in _grouped(movements)]
    _find(draft, episodes, leader, exhibit)


@dataclass(frozen=True)
class Episode:
    """One change of one model, as one or more metrics show it."""

    movements: Sequence[Movement]
    # The movements of the whole table, and the names of the errors that were watched.
    all_movements: Sequence[Movement]
    errors: Sequence[str]

    @cached_property
    def told(self) -> list[Movement]:
        """The strongest fault, or else movement, and those of just the same times.

        A bias comes first, since it says the most, and a relative error last.
        """
        strongest = max(self.movements, key=self._is_fault)
        times = strongest.kind, strongest.span
        twins = [one for one in self.movements if (one.kind, one.span) == times]
        return sorted(
            twins,
            key=lambda one: (self._is_fault(one), one.is_bias, one.metric.name == self.errors[0]),
            reverse=True,
        )

    @property
    def main(self) -> Movement:
        return self.told[0]

    @property
    def is_fault(self) -> bool:
        return self._is_fault(self.main)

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
            if (other.model, other.is_worse) == (movement.model, movement.is_worse)
            and other.overlaps(movement)
        }
        steady = [name for name in self.errors if name not in following]
        return steady[0] if steady and not movement.is_bias else None


def _grouped(movements: Sequence[Movement]) -> list[list[Movement]]:
    groups: list[list[Movement]] = []
    for movement in movements:
        alike = (group for group in groups if all(map(movement.is_same_as, group)))
        if group := next(alike, None):
            group.append(movement)
        else:
            groups.append([movement])
    return groups


def _find(draft: Draft, episodes: Sequence[Episode], leader: str, exhibit: Exhibit) -> None:
    def first(most: int, model: str, *, is_fault: bool) -> list[Episode]:
        of_model = (one for one in episodes if one.main.model == model)
        return [one for one in of_model if one.is_fault == is_fault][:most]

    faults = first(MOST_FAULTS, leader, is_fault=True)
    chosen = [*faults, *first(MOST_NOTES, leader, is_fault=False)]
    for rival in dict.fromkeys(one.main.model for one in episodes if one.main.model != leader):
        chosen += first(MOST_FAULTS_OF_A_RIVAL, rival, is_fault=True)
    for episode in chosen:
        main = episode.main
        alike = (one for one in faults if one.main.complaint == main.complaint)
        draft.find(
            episode.sentence(None if main.model == leader else next(alike, None)),
            exhibit,
            kind="change",
            is_fault=episode.is_fault,
            model=main.model,
            where=main.span,
            gain=max(movement.gain for movement in episode.movements),
            is_said=not draft.sentences,
        )
