"""The counts of multilabel rows: of each tag over the rows, and of each row over its tags."""

from __future__ import annotations

import operator
from collections.abc import Hashable, Mapping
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
        group, tag, counts = mentions.totals(rows, weight)
        return self._totals(evaluation, group, tag, mentions.tags, counts)

    def declared_table(self, evaluation: Evaluation) -> pl.DataFrame:
        """GROUP, label and the counts of the tags that have columns, which are plain sums."""
        sets = self.sets
        counts = [
            Confusion.of_rows(sets.inputs, sets.has(TRUTH, tag), sets.has(PREDICTION, tag))
            for tag in sets.declared
        ]
        sums = evaluation.in_one_pass(getattr(of_tag, name) for of_tag in counts for name in STORED)
        columns = dict(zip(STORED, np.column_stack(sums).reshape(-1, len(STORED)).T, strict=True))
        group, place = np.indices((evaluation.n_groups, len(counts))).reshape(2, -1)
        tags = sets.as_tags(pl.Series(sets.declared, strict=False))
        return pl.DataFrame({GROUP: group, "label": tags.gather(place), **columns})

    def of_table(self, table: pl.DataFrame, evaluation: Evaluation) -> ClassTotals:
        """From a table with the columns of `declared_table`."""
        table = table.filter(pl.sum_horizontal(STORED) > 0)
        tag, tags = factorize(table["label"])
        counts = [table[name].to_numpy() for name in STORED]
        return self._totals(evaluation, table[GROUP].to_numpy(), tag, tags, counts)

    def _totals(
        self, evaluation: Evaluation, group: Ints, tag: Ints, tags: pl.Series, counts: list[Floats]
    ) -> ClassTotals:
        tp, fp, fn = counts
        everything = evaluation.group_values(self.sets.inputs.total_weight)
        if tags.dtype == pl.String:
            true, predicted = (
                {*tags.filter(sum_by(tag, side, len(tags)) > 0)} for side in (tp + fn, tp + fp)
            )
            truth, pred = self.sets.elements
            warn_of_spellings(truth, pred, true, predicted)
        return ClassTotals(evaluation.n_groups, group, tag, tags, (tp, fp, fn), everything)


@dataclass(frozen=True)
class OverlapsOf:
    """Each (tp, fp, fn) that a row has over its tags. `times` is the weight of such rows."""

    sets: TagSets
    # The tags that count, or None for all.
    labels: tuple[Hashable, ...] | None

    def compute(self, evaluation: Evaluation) -> CountedTables:
        weight = self.sets.inputs.total_weight
        if self.sets.lists:
            mentions, rows = evaluation.summary(self.sets), evaluation.rows("lists of tags")
            evaluation = Evaluation.of_rows(self.with_counts(rows, mentions))
        keys = STORED if self.sets.lists else self.row_counts({})
        cells = evaluation.cells(keys, (weight,))
        counts = [key.to_numpy() for key in cells.keys]
        return CountedTables(evaluation.n_groups, cells.group, counts, cells.values[weight])

    def with_counts(self, rows: Rows, mentions: Mentions) -> Rows:
        """The rows, with their counts over their tags as three more columns."""
        entries = mentions.entries
        is_counted = np.ones(len(entries.tag), np.bool_)
        if self.labels is not None:
            is_counted = among(mentions.tags, self.labels)[entries.tag]
        added = {
            name: pl.Series(np.bincount(entries.row[outcome & is_counted], minlength=rows.length))
            for name, outcome in zip(STORED, entries.outcomes, strict=True)
        }
        return Rows.grouped({**rows.columns, **added}, rows.group_codes, rows.n_groups)

    def row_counts(self, known: Mapping[str, Term]) -> tuple[Term, Term, Term]:
        """A row's tp, fp and fn. `known` may give its "tp", "positives" or "flagged" directly."""

        def count(name: str, *roles: Role) -> Term:
            if name in known:
                return known[name]
            conditions = (
                combine(operator.and_, [self.sets.has(role, tag) for role in roles])
                for tag in self.labels or self.sets.declared
            )
            return combine(operator.add, [where(condition, 1, 0) for condition in conditions])

        tp = count("tp", TRUTH, PREDICTION)
        return tp, count("flagged", PREDICTION) - tp, count("positives", TRUTH) - tp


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
        kept = np.flatnonzero(rows.times > 0)
        group, tp, fp, fn = rows.group[kept], rows.tp[kept], rows.fp[kept], rows.fn[kept]
        tn = n_tags[group] - tp - fp - fn
        return CountedTables(tags.n_groups, group, (tp, fp, fn, tn), rows.times[kept])
