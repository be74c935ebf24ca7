"""Does each model beat a prediction that needs no model?"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from frame_metrics._catalog.metric import MetricSpec
from frame_metrics._display.metric_facts import facts_of
from frame_metrics._report.content import Exhibit
from frame_metrics._report.contests import Contest, Gap
from frame_metrics._report.draft import Draft
from frame_metrics._report.importance import LEAST_GAIN
from frame_metrics._report.inquiry import Inquiry
from frame_metrics._report.subject import Subject
from frame_metrics._report.tasks import SCORES, TWO_LABELS, Task
from frame_metrics._report.trivial import SHUFFLED_RESULTS, hardest_to_beat, in_random_order
from frame_metrics._report.words import against, listed, meaning

# A weak signal is no fault. But scores whose AUC is shown to be this close to 0.5 are of no use.
MOST_AUC_OVER_CHANCE = 0.03


def write(draft: Draft, inquiry: Inquiry) -> None:
    subject, leader = inquiry.subject, inquiry.leader
    if (found := hardest_to_beat(inquiry, leader)) is None:
        draft.left_out["A trivial baseline"] = "The truth is the same in every row."
    elif found[0] != SHUFFLED_RESULTS or subject.is_long:
        _Baseline(draft, inquiry, leader, *found).find("baseline")
    else:
        for model in subject.models:
            alone = replace(inquiry, subject=subject.only(model))
            name = "baseline" if model == leader else f"baseline of {model}"
            _Baseline(draft, alone, model, *in_random_order(subject, model)).find(name)


@dataclass(frozen=True)
class _Baseline:
    draft: Draft
    inquiry: Inquiry
    # The model whose form and threshold the baseline has.
    like: str
    description: str
    pred: Any

    def find(self, name: str) -> None:
        confidence, lead = self.inquiry.confidence, self.inquiry.lead
        quicker = self.inquiry.task.tiebreak if confidence.ci is not None else None
        # On many rows AUC takes seconds to test, and better probabilities make the point too.
        if self.inquiry.is_large and self._is_led_like(SCORES) and quicker:
            gaps, exhibit = self._gaps(f"{name}, by {facts_of(quicker).name}", quicker)
            if all(gap.wins(confidence.chance()) for gap in gaps):
                self._note(gaps, "beats", "beat", exhibit)
                return
        gaps, exhibit = self._gaps(name, lead)
        if untested := [gap for gap in gaps if not gap.is_tested]:
            self._note(untested, "could not be tested against", "", exhibit)
        if not (gaps := [gap for gap in gaps if gap.is_tested]):
            return
        if winners := [gap for gap in gaps if gap.wins(confidence.chance())]:
            self._note(winners, "beats", "beat", exhibit)
        rest = [gap for gap in gaps if gap not in winners]
        if rest and self._is_led_like(TWO_LABELS):
            rest = self._without_finders_of_rare_classes(name, rest)
        rest = [gap for gap in rest if not self._find_fault(gap, exhibit)]
        if behind := [gap for gap in rest if gap.reversed.is_ahead]:
            doubt = " That may be chance, or too little to matter."
            self._note(behind, "scores worse than", "score worse than", exhibit, doubt)
        if level := [gap for gap in rest if gap not in behind]:
            self._note(level, "is not shown to beat", "are not shown to beat", exhibit)

    @property
    def _called(self) -> str:
        return f"a trivial baseline ({self.description})"

    def _is_led_like(self, task: Task) -> bool:
        return facts_of(self.inquiry.lead) == facts_of(task.metrics[0])

    def _gaps(self, name: str, metric: MetricSpec) -> tuple[Sequence[Gap], Exhibit]:
        subject, confidence, rival = self.inquiry.subject, self.inquiry.confidence, "trivial"
        while rival in subject.models:
            rival += " baseline"
        if subject.is_long:
            # The baseline is one more column, and the models are groups.
            models = {rival: self.pred, "prediction": subject.pred}
            pair, key = subject.with_models(models, like=self.like), _models_as_key(subject)
            contest = Contest.of(self.draft, pair, metric, rival, confidence, by=key)
            names = dict.fromkeys(contest.table.group_names)
            gaps = [replace(gap, model=n) for gap, n in zip(contest.gaps, names, strict=True)]
        else:
            everyone = subject.beside(rival, self.pred, like=self.like)
            contest = Contest.of(self.draft, everyone, metric, rival, confidence)
            gaps = list(contest.gaps)
        gaps.sort(key=lambda gap: gap.model != self.like)
        facts = facts_of(metric)
        note = f"The trivial baseline needs no model: it is {self.description}. {meaning(facts)}"
        title = f"Beside a trivial baseline, by {facts.name}"
        return gaps, self.draft.show(name, title, contest.table, note, metric=metric)

    def _note(
        self, gaps: Sequence[Gap], of_one: str, of_several: str, exhibit: Exhibit, doubt: str = ""
    ) -> None:
        """One sentence for all the models of which the same holds."""
        first = gaps[0]
        sentence = f"{first.model} {of_one} {self._called}: {first.scores}."
        if len(gaps) > 1:
            sentence = (
                f"{listed([gap.model for gap in gaps])} {of_several or of_one} {self._called}: the "
                f"{first.facts.name} of {first.model} is "
                f"{against(first.facts, first.value, first.rival_value)}."
            )
        self.draft.find(sentence + doubt, exhibit, kind="baseline", model=first.model)

    def _without_finders_of_rare_classes(self, name: str, gaps: Sequence[Gap]) -> list[Gap]:
        """A model may give up accuracy on purpose, so as to find a rare class."""
        balanced, exhibit = self._gaps(f"{name}, balanced", "balanced_accuracy")
        chance = self.inquiry.confidence.chance()
        finders = {gap.model: gap for gap in balanced if gap.wins(chance)}
        for gap in gaps:
            if gap.model in finders:
                sentence = (
                    f"{gap.model} is not shown to be right more often than {self._called}: "
                    f"{gap.scores}. But it finds the rarer classes: {finders[gap.model].scores}. "
                    'If those matter most, pass metrics=["balanced_accuracy"].'
                )
                self.draft.find(sentence, exhibit, kind="baseline", model=gap.model)
        return [gap for gap in gaps if gap.model not in finders]

    def _find_fault(self, gap: Gap, exhibit: Exhibit) -> bool:
        """Add a finding if the model is at fault, and return whether it is."""
        is_auc, gain = self._is_led_like(SCORES), gap.gain
        is_worse = gap.loses(self.inquiry.confidence.chance("baselines"))
        advice = "Check that its predictions line up with the rows, and that it is not overfitted."
        # The baseline is fitted to these rows, so it can be a hair better than a perfect model.
        if is_worse and (gain is None or gain >= LEAST_GAIN):
            verdict = "falls short of"
            if is_auc:
                advice = "Its scores run the wrong way, so check which class they are for."
        elif is_auc and gap.ends[1] < MOST_AUC_OVER_CHANCE:
            verdict, gain = "ranks the rows no better than", None
        else:
            return False
        sentence = f"{gap.model} {verdict} {self._called}: {gap.scores}. {advice}"
        self.draft.find(
            sentence, exhibit, kind="baseline", is_fault=True, model=gap.model, gain=gain
        )
        return True


def _models_as_key(subject: Subject) -> object:
    """The result of `compare` has a column called "model" too."""
    spec = subject.shared["model"]
    is_taken = subject.columns.key(spec).name == "model"
    return subject.calls.source.renamed(spec, "of") if is_taken else spec
