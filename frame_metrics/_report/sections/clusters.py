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
from frame_metrics._report.sections import best, over_time, segments
from frame_metrics._report.standings import Standings
from frame_metrics._report.subject import Subject, as_metric
from frame_metrics._report.words import counted, meaning

AGAINST_CLASSES = ["adjusted_rand", "v_measure", "purity"]
# Unlike the silhouette, these need no distances between rows, and so run in Spark and DuckDB too.
OF_CENTRES = ["davies_bouldin", "calinski_harabasz"]
# Silhouettes take quadratic time.
SAMPLE = 10_000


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
    # The most rows for a silhouette, if the frame has more.
    sample: int | None = None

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
        """The leader's name, and the leaderboard if there is one."""
        subject, facts = self.subject, facts_of(self.lead)
        note = f"{meaning(facts)} Scores of shape favour round clusters of like size."
        is_several = len(scores) > 1
        if is_several and self.can_be_tested:
            standings = Standings.of(subject, self.lead, scores)
            best.write(draft, standings, confidence, self.lead)
            draft.show("scores", "All scores", scores, note, is_drawn=True)
            draft.end_section("How good are the clusterings?")
            return standings.leader, standings.order_of_all
        values, row = scores.numbers(facts.name), scores.best_row(self.lead)
        leader = list(subject.models)[row]
        sentence = (
            f"{leader} has {counted(scores.numbers('n_clusters')[row], 'cluster')}, and its "
            f"{facts.name} is {facts.text(values[row], values)}."
        )
        if is_several:
            sentence += f" That comes first among the {len(scores)} clusterings, without a test."
        question = "Which clustering scores best?" if is_several else "How good is the clustering?"
        exhibit = draft.show("scores", "All scores", scores, note, is_drawn=is_several)
        draft.find(sentence, exhibit, kind="best", model=leader)
        draft.end_section(question)
        return leader, None

    def write_clusters(self, draft: Draft, leader: str) -> None:
        subject = self.subject.only(leader)
        calls, shared = subject.calls, subject.arguments(None)
        points = self.features, subject.pred
        labelled = points if subject.truth is None else (*points, subject.truth)
        with draft.if_possible("The table of clusters"):
            found = calls.table("cluster_summary", *labelled, shared=shared, sample=self.sample)
            clusters = found.of_model(leader)
            note = "A silhouette near 1 means well apart, and near 0 on the border with another."
            exhibit = draft.show("cluster_summary", "Each cluster", found, note, shown=clusters)
            silhouettes = np.nan_to_num(clusters.numbers("silhouette"), nan=np.inf)
            if np.isfinite(silhouettes).any():
                row = int(np.argmin(silhouettes))
                sentence = (
                    f"In {leader}, cluster {clusters.texts('cluster')[row]} "
                    f"({counted(clusters.numbers('n')[row], 'row')}) has the lowest silhouette, "
                    f"{facts_of('silhouette').text(silhouettes[row])}. The nearest to it is "
                    f"cluster {clusters.texts('nearest')[row]}."
                )
                is_fault = silhouettes[row] < 0
                draft.find(sentence, exhibit, kind="clusters", is_fault=is_fault, model=leader)
        note = "Clusters that overlap here may be apart in other directions."
        draft.draw("The rows", "clusters", note, *labelled, shared=shared)
        note = "A row below zero is nearer to another cluster."
        draft.draw("Silhouettes", "silhouette_samples", note, *points, shared=shared)
        draft.end_section(f"What are the clusters of {leader} like?")

    def write_segments(self, draft: Draft, leader: str, key: object) -> None:
        found = self.scores([self.lead], leader, by=key)
        groups = found.of_model(leader)
        draft.groups.append(groups)
        shown, cut = segments.few_groups(groups, groups, [])
        note = f"A group that holds only some of the clusters is not like the whole. {cut}".strip()
        draft.show(f"by {groups.key}", f"Scores by {groups.key}", found, note, shown=shown)
        draft.say("The groups were not tested.")
        draft.end_section(f"Does it depend on {groups.key}?")

    def write_time(self, draft: Draft, leader: str, periods: Periods) -> None:
        found = self.scores([self.lead], leader, by=periods.key)
        by_period = found.of_model(leader)
        exhibit = draft.show("over time", f"Scores by {periods.noun}", found, shown=by_period)
        draft.say("The periods were not tested.")
        over_time.find_gaps(draft, by_period.without_missing_key(), periods.noun, exhibit)
        draft.end_section(over_time.QUESTION)
