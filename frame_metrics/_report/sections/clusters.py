"""The sections of a report on clusterings, which have no baseline and few tests."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from frame_metrics._analysis.changes.periods import Periods
from frame_metrics._catalog.metric import MetricSpec
from frame_metrics._core.errors import MetricsError
from frame_metrics._display.metric_facts import facts_of
from frame_metrics._evaluation.inputs import FEATURES
from frame_metrics._report.answer import Answer
from frame_metrics._report.confidence import Confidence
from frame_metrics._report.draft import Draft
from frame_metrics._report.sections import best, cluster_faults, in_use, over_time
from frame_metrics._report.standings import Judge
from frame_metrics._report.subject import Subject, as_metric
from frame_metrics._report.words import counted, listed, meaning, share
from frame_metrics._tables.skipping import loses_over_a_tenth

AGAINST_CLASSES = ["adjusted_rand", "v_measure", "purity"]
# Unlike the silhouette, these need no distances between rows, and so run in Spark and DuckDB too.
OF_CENTRES = ["davies_bouldin", "calinski_harabasz"]
# Silhouettes take quadratic time.
SAMPLE = 10_000
# Even noise can be cut into clusters that score about this.
WEAK_SILHOUETTE = 0.25


def default_metrics(subject: Subject, features: Sequence[Any]) -> list[MetricSpec]:
    if not features:
        raise MetricsError(
            "a report on clusters needs features=, the columns that were clustered. To compare "
            "clusters with classes alone, use evaluate."
        )
    shapes = OF_CENTRES if subject.columns.is_remote else ["silhouette", *OF_CENTRES]
    return [*(() if subject.truth is None else AGAINST_CLASSES), *shapes]


@dataclass(frozen=True)
class Clusterings:
    subject: Subject
    features: list[Any]
    lead: MetricSpec

    @property
    def sample(self) -> int | None:
        """The most rows for a silhouette, if the frame has more."""
        is_large = self.subject.n_rows > SAMPLE and not self.subject.columns.is_remote
        return SAMPLE if is_large else None

    def scores(
        self, metrics: Sequence[MetricSpec], of: str | None = None, by: Any = None
    ) -> Answer:
        subject = self.subject if of is None else self.subject.only(of)
        arguments = self.features, subject.pred, subject.truth, list(metrics)
        takes_sample = any("sample" in as_metric(spec)._definition.defaults for spec in metrics)
        shared = {**subject.arguments(metrics), "sample": self.sample if takes_sample else None}
        return subject.calls.table("cluster_scores", *arguments, shared=shared, by=by)

    @property
    def can_be_tested(self) -> bool:
        """Not by the features that were clustered, nor with noise, which differs by clustering."""
        family = as_metric(self.lead)._definition.family
        uses_features = any(argument.role == FEATURES for argument in family.arguments)
        return not uses_features and "noise" not in self.subject.options

    def write_best(
        self, draft: Draft, scores: Answer, confidence: Confidence
    ) -> tuple[str, Answer | None]:
        """The recommended clustering's name, and the leaderboard if there is one."""
        subject, facts = self.subject, facts_of(self.lead)
        barred: list[str] = []
        with draft.if_possible("The table of clusters"):
            barred = cluster_faults.write(draft, subject, self.features, scores, self.sample)
        names = scores.models(subject.first_model)
        sound = [name for name in names if name not in barred]
        note = f"{meaning(facts)} Scores of shape favour round clusters of like size."
        if len(sound) > 1 and self.can_be_tested:
            judge = Judge(draft, subject, confidence, self.lead)
            standings = judge.standings(scores, barred)
            best.write(judge, standings)
            in_use.write(judge, standings, [])
            draft.show("scores", "All scores", scores, note, is_drawn=True)
            draft.end_section("How good are the clusterings?")
            return standings.leader, standings.order_of_all
        eligible = scores.rows(np.isin(names, sound or names))
        leader, is_several = (sound or names)[eligible.best_row(self.lead)], len(names) > 1
        exhibit = draft.show("scores", "All scores", scores, note, is_drawn=is_several)
        sentence = self._verdict(scores, names, leader, barred)
        draft.find(sentence, exhibit, kind="best", model=leader)
        question = "Which clustering scores best?" if is_several else "How good is the clustering?"
        draft.end_section(question)
        return leader, None

    def _verdict(self, scores: Answer, names: list[str], leader: str, barred: list[str]) -> str:
        facts, row, current = facts_of(self.lead), names.index(leader), self.subject.in_use
        values, losses = scores.numbers(facts.name), scores.losses(self.lead)
        sentence = (
            f"{leader} has {counted(scores.numbers('n_clusters')[row], 'cluster')}, and its "
            f"{facts.name} is {facts.text(values[row], values)}."
        )
        if ahead := [name for name, loss in zip(names, losses, strict=True) if loss < losses[row]]:
            sentence += f" It is the best without a fault, although it trails {listed(ahead)}."
        elif len(names) > 1:
            sentence += f" That comes first among the {len(names)} clusterings, without a test."
        sentence += _without_noise(scores, names, row, self.lead)
        if current not in (None, leader):
            theirs = facts.text(values[names.index(str(current))], values)
            sentence += f" {current}, the clustering in use, scores {theirs}."
        if leader in barred:
            return f"{sentence} Mend its fault before you use it."
        if scores.has("silhouette") and scores.numbers("silhouette")[row] < WEAK_SILHOUETTE:
            sentence += (
                f" With a silhouette under {WEAK_SILHOUETTE}, its clusters are barely apart."
            )
        return sentence

    def write_clusters(self, draft: Draft, leader: str) -> None:
        subject = self.subject.only(leader)
        shared, points = subject.arguments(None), (self.features, subject.pred)
        labelled = points if subject.truth is None else (*points, subject.truth)
        note = "Clusters that overlap here may be apart in other directions."
        draft.draw("The rows", "clusters", note, *labelled, shared=shared)
        note = "A row below zero is nearer to another cluster."
        draft.draw("Silhouettes", "silhouette_samples", note, *points, shared=shared)
        draft.end_section(f"What are the clusters of {leader} like?")

    def write_segments(self, draft: Draft, leader: str, key: object) -> None:
        found = self.scores([self.lead], leader, by=key)
        groups = found.of_model(leader)
        draft.groups.append(groups)
        note = "A group that holds only some of the clusters is not like the whole."
        draft.show(f"by {groups.key}", f"Scores by {groups.key}", found, note, shown=groups)
        draft.say("The groups were not tested.")
        draft.end_section(f"Does it depend on {groups.key}?")

    def write_time(self, draft: Draft, leader: str, periods: Periods) -> None:
        found = self.scores([self.lead], leader, by=periods.key)
        by_period = found.of_model(leader)
        exhibit = draft.show("over time", f"Scores by {periods.noun}", found, shown=by_period)
        draft.say("The periods were not tested.")
        over_time.find_gaps(draft, by_period.without_missing_key(), periods.noun, exhibit)
        draft.end_section(over_time.QUESTION)


def _without_noise(scores: Answer, names: list[str], row: int, lead: MetricSpec) -> str:
    """A caveat, if a clustering is scored on far fewer rows than a rival: the easy ones."""
    sizes, facts = scores.numbers("n"), facts_of(lead)
    fuller = [other for other, size in enumerate(sizes) if loses_over_a_tenth(size, sizes[row])]
    if not fuller or not scores.has("n_noise") or not (noise := scores.numbers("n_noise")[row]):
        return ""
    rival, values = fuller[scores.rows(fuller).best_row(lead)], scores.numbers(facts.name)
    return (
        f" But it calls {share(noise, sizes[row] + noise)} of the rows noise, and leaving those "
        f"out flatters it. If they need a cluster too, take {names[rival]} "
        f"({facts.text(values[rival], values)})."
    )
