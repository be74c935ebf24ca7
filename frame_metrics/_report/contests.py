"""Each model beside one rival, as `compare` gives them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from frame_metrics._analysis.comparing.omissions import SparseModelsError
from frame_metrics._catalog.metric import MetricSpec
from frame_metrics._display.metric_facts import MetricFacts, facts_of
from frame_metrics._report.answer import Answer
from frame_metrics._report.confidence import Confidence
from frame_metrics._report.content import Exhibit
from frame_metrics._report.draft import Draft
from frame_metrics._report.inquiry import MOST_MODELS
from frame_metrics._report.subject import Subject
from frame_metrics._report.words import against, meaning


@dataclass(frozen=True)
class Gap:
    """Two models' scores, on the rows that they share."""

    facts: MetricFacts
    model: str
    rival: str
    value: float
    rival_value: float
    # The interval of the difference, and its corrected p-value. They are NaN without a test.
    ends: tuple[float, float] = (math.nan, math.nan)
    p_value: float = math.nan

    @property
    def size(self) -> float:
        return abs(self.value - self.rival_value)

    @property
    def is_tested(self) -> bool:
        return not math.isnan(self.p_value)

    @property
    def is_ahead(self) -> bool:
        return self.facts.as_loss(self.value) < self.facts.as_loss(self.rival_value)

    def wins(self, chance: float) -> bool:
        return self.is_ahead and (self.p_value <= chance or math.isinf(self.size))

    def loses(self, chance: float) -> bool:
        return self.reversed.wins(chance)

    @property
    def reversed(self) -> Gap:
        """The same, as the rival sees it."""
        return replace(
            self,
            model=self.rival,
            rival=self.model,
            value=self.rival_value,
            rival_value=self.value,
            ends=(-self.ends[1], -self.ends[0]),
        )

    @property
    def gain(self) -> float | None:
        """The share of the model's loss that the rival lacks, if the metric has a perfect score."""
        return self.gain_of(self, 1)

    def gain_of(self, whole: Gap, share: float) -> float | None:
        """Likewise of its loss on the `whole`, if this gap is that of a `share` of the rows."""
        saved, loss = self._loss(self.value) - self._loss(self.rival_value), self._loss(whole.value)
        return share * saved / loss if 0 < loss < math.inf else None

    def _loss(self, value: float) -> float:
        return self.facts.as_loss(value) - min(map(self.facts.as_loss, self.facts.range))

    @property
    def scores(self) -> str:
        """As in "its mae is 12.7 against 12.9"."""
        return f"its {self.facts.name} is {against(self.facts, self.value, self.rival_value)}"

    @property
    def margin(self) -> str:
        """As in "0.229 (0.080 to 0.388)"."""
        digits = self.facts.digits([self.size])
        low, high = (self if self.value > self.rival_value else self.reversed).ends
        interval = f" ({digits.interval(low, high, unit='')})" if self.is_tested else ""
        return digits.text(self.size, unit=" points") + interval


@dataclass(frozen=True)
class Contest:
    metric: MetricSpec
    table: Answer
    gaps: Sequence[Gap]

    @classmethod
    def of(
        cls,
        draft: Draft,
        subject: Subject,
        metric: MetricSpec,
        rival: str,
        confidence: Confidence,
        by: Any = None,
    ) -> Contest:
        """With tests where they can be made."""
        if (ci := confidence.for_metrics([metric])) is not None:
            with draft.if_possible(f"The tests against {rival}"):
                given = {"baseline": rival, "ci": ci, "by": by, "adjust": "holm"}
                table = subject.table("compare", metric, of=[metric], **given)
                columns = "value", "baseline_value", "low", "high", "p_adjusted"
                numbers = (table.numbers(column).tolist() for column in columns)
                rows = zip(table.texts("model"), *numbers, strict=True)
                gaps = [
                    Gap(facts_of(metric), model, rival, value, base, (low, high), p_value)
                    for model, value, base, low, high, p_value in rows
                ]
                return cls(metric, table, gaps)
        return cls.untested(subject, metric, rival, by)

    @classmethod
    def untested(cls, subject: Subject, metric: MetricSpec, rival: str, by: Any = None) -> Contest:
        facts = facts_of(metric)
        try:
            table = subject.table("leaderboard", metric, of=[metric], ci=None, by=by)
            values = table.numbers("value").tolist()
        except SparseModelsError:
            table = subject.scores([metric], by=by)
            values = table.numbers(facts.name).tolist()
        groups = [""] * len(table) if by is None else table.group_names
        rows = list(zip(groups, table.texts("model"), values, strict=True))
        bases = {group: value for group, model, value in rows if model == rival}
        gaps = [
            Gap(facts, model, rival, value, bases[group])
            for group, model, value in rows
            if model != rival
        ]
        return cls(metric, table, gaps)

    @property
    def is_tested(self) -> bool:
        """Whether its table is one of `compare`, with a row for each gap."""
        return self.table.has("baseline")

    def show(self, draft: Draft, name: str) -> Exhibit:
        facts, table = facts_of(self.metric), self.table
        if not self.is_tested:
            title, note = f"The models by {facts.name}", f"Nothing was tested. {meaning(facts)}"
            return draft.show(name, title, table, note, metric=self.metric)
        note = (
            "Two models are scored on the same rows, so their difference is known better than "
            "either score. p_adjusted allows for the number of models, and the intervals do not."
        )
        title = f"Each model's difference from {table.texts('baseline')[0]} in {facts.name}"
        is_drawn = len(table) < MOST_MODELS
        return draft.show(name, title, table, note, is_drawn=is_drawn, metric=self.metric)

    def largest_first(self, rows: Iterable[int]) -> list[int]:
        """Some rows of a contest in groups, by their gap times the size of their group."""
        sizes = self.table.sizes
        return sorted(rows, key=lambda row: -sizes[row] * self.gaps[row].size)

    def among(self, models: Sequence[str]) -> Contest:
        """The gaps of those of these models that have a score, the best first."""
        gaps = [gap for gap in self.gaps if gap.model in models and not math.isnan(gap.value)]
        return replace(self, gaps=sorted(gaps, key=lambda gap: gap.facts.as_loss(gap.value)))

    def of_model(self, model: str) -> Gap:
        return next(gap for gap in self.gaps if gap.model == model)
