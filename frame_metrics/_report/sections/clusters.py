"""The sections of a report on clusterings, which have no baseline and few tests."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from frame_metrics._catalog.metric import MetricSpec
from frame_metrics._core.errors import MetricsError
from frame_metrics._display.metric_facts import facts_of
from frame_metrics._evaluation.inputs import FEATURES
from frame_metrics._report.answer import Answer
from frame_metrics._report.draft import Draft
from frame_metrics._report.periods import Periods
from frame_metrics._report.sections import best, over_time, segments
from frame_metrics._report.standings import Standings
from frame_metrics._report.subject import Subject, as_metric, name_of
from frame_metrics._report.testing import Testing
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

    def scores(self, metrics: Sequence[MetricSpec], of: str | None = None, **own: Any) -> Answer:
        subject = self.subject if of is None else self.subject.only(of)
        arguments = self.features, subject.pred, subject.truth, list(metrics)
        takes_sample = any("sample" in as_metric(own)._definition.defaults for own in metrics)
        shared = {**subject.arguments(metrics), "sample": self.sample if takes_sample else None}
        return subject.calls.table("cluster_scores", *arguments, shared=shared, **own)

    @property
    def can_be_tested(self) -> bool:
        """Clusters were fitted to these features, and with noise each has its own rows."""
        family = as_metric(self.lead)._definition.family
        uses_features = any(own.role == FEATURES for own in family.arguments)
        return not uses_features and "noise" not in self.subject.options

    def write_best(
        self, draft: Draft, scores: Answer, testing: Testing
    ) -> tuple[str, Answer | None]:
        """The leader's name, and the leaderboard if there is one."""
        subject, facts = self.subject, facts_of(self.lead)
        note = f"{meaning(facts)} Scores of shape favour round clusters of like size."
        is_several = len(scores) > 1
        exhibit = subject.calls.exhibit("scores", "All scores", scores, note, is_drawn=is_several)
        if is_several and self.can_be_tested:
            standings = Standings.of(subject, self.lead, scores)
            best.write(draft, standings, testing, self.lead)
            draft.add("How good are the clusterings?", [], [exhibit])
            return standings.leader, standings.order_of_all
        values = scores.numbers(name_of(self.lead))
        row = int(np.argmin(np.nan_to_num(facts.as_loss(values), nan=np.inf)))
        leader = list(subject.models)[row]
        sentence = (
            f"{leader} has {counted(scores.numbers('n_clusters')[row], 'cluster')}, and its "
            f"{facts.name} is {facts.text(values[row], values)}."
        )
        if is_several:
            sentence += f" That comes first among the {len(scores)} clusterings, without a test."
        question = "Which clustering scores best?" if is_several else "How good is the clustering?"
        draft.add(question, [draft.find(sentence, exhibit)], [exhibit])
        return leader, None

    def write_clusters(self, draft: Draft, leader: str) -> None:
        subject = self.subject.only(leader)
        calls, given = subject.calls, (self.features, subject.pred)
        known = () if subject.truth is None else (subject.truth,)
        shared, exhibits, sentences = subject.arguments(None), [], []
        with draft.if_possible("The table of clusters"):
            found = calls.table(
                "cluster_summary", *given, *known, shared=shared, sample=self.sample
            )
            own = found.of_model(leader)
            note = "A silhouette near 1 means well apart, and near 0 on the border with another."
            exhibits.append(
                calls.exhibit("cluster_summary", "Each cluster", found, note, shown=own)
            )
            silhouettes = np.nan_to_num(own.numbers("silhouette"), nan=np.inf)
            if np.isfinite(silhouettes).any():
                row = int(np.argmin(silhouettes))
                sentence = (
                    f"In {leader}, cluster {own.texts('cluster')[row]} "
                    f"({counted(own.numbers('n')[row], 'row')}) has the lowest silhouette, "
                    f"{facts_of('silhouette').text(silhouettes[row])}. The nearest to it is "
                    f"cluster {own.texts('nearest')[row]}."
                )
                sentences.append(draft.find(sentence, exhibits[0], is_warning=silhouettes[row] < 0))
        charts = {
            "clusters": (
                "The rows",
                "Clusters that overlap here may be apart in other directions.",
                known,
            ),
            "silhouette_samples": (
                "Silhouettes",
                "A row below zero is nearer to another cluster.",
                (),
            ),
        }
        for method, (title, note, more) in charts.items():
            with draft.if_possible(title):
                exhibits.append(calls.drawing(method, title, note, *given, *more, shared=shared))
        draft.add(f"What are the clusters of {leader} like?", sentences, exhibits)

    def write_segments(self, draft: Draft, leader: str, key: object) -> None:
        found = self.scores([self.lead], leader, by=key)
        own = found.of_model(leader)
        draft.groups.append(own)
        shown, cut = segments.few_groups(own, own, [])
        note = f"A group that holds only some of the clusters is not like the whole. {cut}".strip()
        name = f"by {own.key}"
        exhibit = self.subject.calls.exhibit(name, f"Scores {name}", found, note, shown=shown)
        draft.add(f"Does it depend on {own.key}?", ["The groups were not tested."], [exhibit])

    def write_time(self, draft: Draft, leader: str, periods: Periods) -> None:
        found = self.scores([self.lead], leader, by=periods.key)
        own, title = found.of_model(leader), f"Scores by {periods.noun}"
        exhibit = self.subject.calls.exhibit("over time", title, found, shown=own)
        gaps = over_time.gaps(draft, own.without_missing_key(), periods.noun, exhibit)
        draft.add(over_time.QUESTION, ["The periods were not tested.", *gaps], [exhibit])
