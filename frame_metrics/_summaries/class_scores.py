"""A column of scores for each class: its checks, and its rankings."""

from __future__ import annotations

import operator
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np

from frame_metrics._arrays import Floats
from frame_metrics._engines.rows import Check, Rows
from frame_metrics._errors import MetricsError, listing, quote
from frame_metrics._summaries.checks import probability, require_numbers
from frame_metrics._summaries.labels import require_labels, require_same_kind
from frame_metrics._summaries.probability_sums import AddUpToOne
from frame_metrics._summaries.ranking import Ranking, RankingOf, ScoredRows
from frame_metrics._summaries.sample import Sample
from frame_metrics._terms import Term, combine, example, matches, where


def against_the_rest(sample: Sample, pos_label: Hashable) -> Sample:
    """With a positive label, a score for each class comes down to that class's own."""
    if pos_label is None or not sample.classes:
        return sample
    columns = dict(sample.classes)
    if pos_label not in columns:
        raise MetricsError(
            f"pos_label={quote(pos_label)} has no column in class_scores, whose labels are "
            f"{listing(columns)}. Pass one of those, or leave it out to score all classes."
        )
    return replace(sample, given_pred=columns[pos_label], classes=()).including(*columns.values())


class ClassColumns:
    def __init__(self, sample: Sample, purpose: str) -> None:
        require_labels(sample.truth)
        for label, column in sample.classes:
            require_same_kind(sample.truth, label, "a label of class_scores")
            require_numbers(column, purpose)
        self.sample = sample
        self.purpose = purpose
        self.is_truth = tuple(matches(sample.truth.alias, label) for label, _ in sample.classes)
        self.scores = tuple(column.number for _, column in sample.classes)
        unscored = ~combine(operator.or_, self.is_truth) & sample.used
        self.checks: tuple[Check, ...] = (_EveryLabelScored(sample, unscored),)

    @property
    def of_truth(self) -> Term:
        """The score of each row's true class."""
        pairs = zip(self.is_truth, self.scores, strict=True)
        return combine(operator.add, [where(is_truth, score, 0) for is_truth, score in pairs])

    @property
    def probability_checks(self) -> tuple[Check, ...]:
        sample = self.sample
        return (
            *self.checks,
            *(probability(column, sample.used, self.purpose) for _, column in sample.classes),
            AddUpToOne(sample, self.purpose),
        )


@dataclass(frozen=True)
class ClassRankings:
    """Rankings to average, and for each its weight in each group: 0 where it is left out."""

    rankings: Sequence[Ranking]
    weights: Sequence[Floats]


@dataclass(frozen=True)
class ClassRankingsOf:
    sample: Sample
    is_truth: tuple[Term, ...]
    scores: tuple[Term, ...]
    multi_class: str
    average: str

    @property
    def requests(self) -> list[RankingOf]:
        """Each class against the rest, or against each other class."""
        classes = list(zip(self.is_truth, self.scores, strict=True))
        if self.multi_class == "ovr":
            return [RankingOf(self.sample, *one) for one in classes]
        pairs = permutations(classes, 2)
        return [RankingOf(self.sample, *one, among=one[0] | other[0]) for one, other in pairs]

    def compute(self, rows: Rows) -> ClassRankings:
        if self.average == "micro":
            return ClassRankings([self.stacked(rows).ranking()], [np.ones(rows.n_groups)])
        return self.weigh([rows.summary(request) for request in self.requests])

    def weigh(self, rankings: Sequence[Ranking]) -> ClassRankings:
        sizes = [
            r.positives
            if self.multi_class == "ovr"
            else (r.positives + r.negatives) * (r.positives > 0) * (r.negatives > 0)
            for r in rankings
        ]
        is_weighted = self.average == "weighted"
        return ClassRankings(rankings, sizes if is_weighted else [np.sign(s) for s in sizes])

    def stacked(self, rows: Rows) -> ScoredRows:
        """Every class's decisions as one ranking."""
        held = rows.in_memory('average="micro" of class scores')
        parts = [request.scored(held) for request in self.requests]
        first, times = parts[0], len(parts)
        return ScoredRows(
            None if first.groups is None else np.tile(first.groups, times),
            first.n_groups,
            np.concatenate([part.positive for part in parts]),
            np.concatenate([part.scores for part in parts]),
            None if first.weights is None else np.tile(first.weights, times),
            None if first.used is None else np.tile(first.used, times),
        )


@dataclass(frozen=True)
class _EveryLabelScored:
    sample: Sample
    unscored: Term

    @property
    def examples(self) -> tuple[Term, ...]:
        return (example(1, self.unscored),)

    def judge(self, found: Sequence[float | None], rows: Rows | None) -> None:
        if found[0] is not None:
            truth, scored = self.sample.truth, [label for label, _ in self.sample.classes]
            others = [label for label in rows.labels(truth) if label not in scored] if rows else []
            raise MetricsError(
                f"{truth} holds {listing(others) or 'a label'}, but class_scores has columns only "
                f"for {listing(scored)}. Add a column for every label."
            )
