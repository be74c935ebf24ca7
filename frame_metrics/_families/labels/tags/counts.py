"""The counts of multilabel rows: of each tag over the rows, and of each row over its tags."""

from __future__ import annotations

import operator
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats, Ints, sum_by
from frame_metrics._core.columns import GROUP
from frame_metrics._core.terms import Term, combine, where
from frame_metrics._engines.factorize import factorize
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Evaluation, Summary
from frame_metrics._evaluation.inputs import PREDICTION, TRUTH, Role
from frame_metrics._families.labels.confusion import Confusion
from frame_metrics._families.labels.counts.classes import STORED, ClassTotals, CountedTables, among
from frame_metrics._families.labels.mismatches import warn_of_spellings
from frame_metrics._families.labels.tags.mentions import Mentions
from frame_metrics._families.labels.tags.sets import TagSets


def counts_of_tag(sets: TagSets, tag: Hashable) -> Confusion:
    return Confusion.of_rows(sets.inputs, sets.has(TRUTH, tag), sets.has(PREDICTION, tag))


@dataclass(frozen=True)
class TagTotalsOf:
    """The totals of the tags that occur in each group."""

    sets: TagSets

    def compute(self, evaluation: Evaluation) -> ClassTotals:
        inputs = self.sets.inputs
        evaluation.schedule([inputs.total_weight])
        if not self.sets.lists:
            return self.of_table(self.declared_table(evaluation), evaluation)
        mentions, rows = evaluation.summary(self.sets), evaluation.rows("lists of tags")
        weight = rows.floats(inputs.row_weight) if inputs.weight else None
        group, tag, (tp, fp, fn) = mentions.totals(rows, weight)
        everything = evaluation.group_values(inputs.total_weight)
        self._warn_of_spellings(mentions.tags, tag, tp + fn, tp + fp)
        return ClassTotals(rows.n_groups, group, tag, mentions.tags, (tp, fp, fn), everything)

    def declared_table(self, evaluation: Evaluation) -> pl.DataFrame:
        """GROUP, label and the counts of the tags that have columns, which are plain sums."""
        counts = [counts_of_tag(self.sets, tag) for tag in self.sets.declared]
        sums = {name: [getattr(own, name) for own in counts] for name in STORED}
        evaluation.schedule(term for terms in sums.values() for term in terms)
        columns = {
            name: np.column_stack([*map(evaluation.group_values, terms)]).ravel()
            for name, terms in sums.items()
        }
        group, place = np.indices((evaluation.n_groups, len(counts))).reshape(2, -1)
        tags = self.sets.as_tags(pl.Series(self.sets.declared, strict=False))
        return pl.DataFrame({GROUP: group, "label": tags.gather(place), **columns})

    def of_table(self, table: pl.DataFrame, evaluation: Evaluation) -> ClassTotals:
        table = table.filter(pl.sum_horizontal(STORED) > 0)
        codes, tags = factorize(table["label"])
        tp, fp, fn = (table[name].to_numpy() for name in STORED)
        everything = evaluation.group_values(self.sets.inputs.total_weight)
        group = table[GROUP].to_numpy()
        self._warn_of_spellings(tags, codes, tp + fn, tp + fp)
        return ClassTotals(evaluation.n_groups, group, codes, tags, (tp, fp, fn), everything)

    def _warn_of_spellings(self, tags: pl.Series, codes: Ints, *mentions: Floats) -> None:
        """`mentions` are those of the truth and of the prediction, for each of the codes."""
        if tags.dtype == pl.String:
            true, predicted = (
                {*tags.filter(sum_by(codes, side, len(tags)) > 0)} for side in mentions
            )
            truth, pred = self.sets.elements
            warn_of_spellings(truth, pred, true, predicted)


@dataclass(frozen=True)
class Overlaps:
    """Each combination of a row's counts over its tags, and the weight of such rows in a group."""

    group: Ints
    counts: Sequence[Floats]
    weight: Floats


@dataclass(frozen=True)
class OverlapsOf:
    sets: TagSets
    # The tags that count, or None for all.
    labels: tuple[Hashable, ...] | None

    def compute(self, evaluation: Evaluation) -> Overlaps:
        inputs = self.sets.inputs
        if self.sets.lists:
            mentions, rows = evaluation.summary(self.sets), evaluation.rows("lists of tags")
            evaluation = Evaluation.of_rows(self.with_counts(rows, mentions))
        keys = STORED if self.sets.lists else self.row_counts({})
        cells = evaluation.cells(keys, (inputs.total_weight,))
        counts = [key.to_numpy() for key in cells.keys]
        return Overlaps(cells.group, counts, cells.values[inputs.total_weight])

    def with_counts(self, rows: Rows, mentions: Mentions) -> Rows:
        """The rows, with their counts over their tags as three more columns."""
        entries = mentions.entries
        is_counted = np.ones(len(entries.tag), np.bool_)
        if self.labels is not None:
            is_counted = among(mentions.tags, self.labels)[entries.tag]
        added = {
            name: pl.Series(np.bincount(entries.row[own & is_counted], minlength=rows.length))
            for name, own in zip(STORED, entries.outcomes, strict=True)
        }
        return Rows.grouped({**rows.columns, **added}, rows.group_codes, rows.n_groups)

    def row_counts(self, known: Mapping[str, Term]) -> tuple[Term, Term, Term]:
        """A row's counts, tag by tag unless its "tp", "positives" or "flagged" are `known`."""

        def count(name: str, *roles: Role) -> Term:
            if name in known:
                return known[name]
            conditions = (
                combine(operator.and_, [self.sets.has(role, tag) for role in roles])
                for tag in self.labels or self.sets.declared
            )
            return combine(operator.add, [where(own, 1, 0) for own in conditions])

        tp = count("tp", TRUTH, PREDICTION)
        return tp, count("flagged", PREDICTION) - tp, count("positives", TRUTH) - tp


@dataclass(frozen=True)
class TagTablesOf:
    """A table of four counts for each tag that counts."""

    sets: TagSets
    labels: tuple[Hashable, ...] | None
    # Whether a tag counts for having a column, also in a group where no row has it.
    counts_declared: bool

    def compute(self, evaluation: Evaluation) -> CountedTables:
        totals = evaluation.summary(TagTotalsOf(self.sets))
        if self.labels is not None:
            return totals.only(self.labels)
        return totals.including(self.sets.declared if self.counts_declared else ())


@dataclass(frozen=True)
class RowTablesOf:
    """A table of four counts for each row, over the tags that count."""

    sets: TagSets
    labels: tuple[Hashable, ...] | None
    tags: Summary[CountedTables]

    def compute(self, evaluation: Evaluation) -> CountedTables:
        tags = evaluation.summary(self.tags)
        n_tags = sum_by(tags.group, tags.times, tags.n_groups)
        rows = evaluation.summary(OverlapsOf(self.sets, self.labels))
        kept = np.flatnonzero(rows.weight > 0)
        group, (tp, fp, fn) = rows.group[kept], (own[kept] for own in rows.counts)
        tn = n_tags[group] - tp - fp - fn
        return CountedTables(tags.n_groups, group, (tp, fp, fn, tn), rows.weight[kept])
