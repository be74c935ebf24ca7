"""The sparse table of truth against prediction, and each class's counts."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from frame_metrics._arrays import Floats, Ints, sum_by
from frame_metrics._engines.factorize import combine_codes
from frame_metrics._engines.numpy_terms import Evaluator
from frame_metrics._engines.polars_terms import is_label
from frame_metrics._engines.rows import Rows
from frame_metrics._summaries import labels
from frame_metrics._summaries.confusion import TABLE, Confusion
from frame_metrics._summaries.sample import Sample
from frame_metrics._terms import ALWAYS, Term, number, total


@dataclass(frozen=True)
class Counts:
    """One entry for each (group, actual, predicted) that has weight. Labels are codes."""

    n_groups: int
    group: Ints
    actual: Ints
    predicted: Ints
    weight: Floats
    labels: pl.Series
    # Whether the labels are the grades of a scale, one step apart even where one is not used.
    is_scale: bool = False

    def relabelled(self, labels: pl.Series) -> Counts:
        """Coded by other labels. As in scikit-learn, the rows of a label not among them go."""
        place = {label: index for index, label in enumerate(labels.to_list())}
        codes = np.array([place.get(label, -1) for label in self.labels.to_list()], np.int64)
        actual, predicted = codes[self.actual], codes[self.predicted]
        kept = (actual >= 0) & (predicted >= 0)
        return Counts(
            self.n_groups,
            self.group[kept],
            actual[kept],
            predicted[kept],
            self.weight[kept],
            labels,
        )

    @cached_property
    def classes(self) -> ClassCounts:
        return ClassCounts(self)

    def binary(self, positive: Hashable, formula: Term) -> Floats:
        """A formula over `TABLE`, with every label but one as negative."""
        is_positive = is_label(self.labels, self.labels.dtype, positive).to_numpy()
        cell = 2 * ~is_positive[self.predicted] + ~is_positive[self.actual]
        cells = sum_by(4 * self.group + cell, self.weight, 4 * self.n_groups).reshape(-1, 4)
        columns = dict(zip((TABLE.tp, TABLE.fp, TABLE.fn, TABLE.tn), cells.T, strict=True))
        return Evaluator(columns.__getitem__)(formula)


@dataclass(frozen=True)
class CountsOf:
    sample: Sample

    def compute(self, rows: Rows) -> Counts:
        sample = self.sample
        dtype = labels.common_dtype(sample.truth, sample.pred)
        cells = rows.cells((sample.truth.alias, sample.pred.alias), (sample.total_weight,))
        weight = cells.values[sample.total_weight]
        kept = np.flatnonzero(weight > 0)
        actual, predicted = (labels.as_labels(key.gather(kept), dtype) for key in cells.keys)
        labels.warn_of_mismatches(sample, *({*own.unique()} for own in (actual, predicted)))
        codes, seen = labels.in_truth_order(sample.truth, pl.concat([actual, predicted]))
        actual_codes, predicted_codes = np.split(codes, 2)
        return Counts(
            rows.n_groups, cells.group[kept], actual_codes, predicted_codes, weight[kept], seen
        )


@dataclass(frozen=True)
class BinaryCountsOf:
    """The counts, once it is certain that the positive label is 1 or the one given."""

    sample: Sample
    pos_label: Hashable

    def compute(self, rows: Rows) -> Counts:
        truth, counts = self.sample.truth, rows.summary(CountsOf(self.sample))
        if rows.unpooled:
            return counts
        if self.pos_label is None:
            others = ', or score all classes with average="macro"'
            labels.infer_positive(
                counts.labels.to_list(), f"{truth} and {self.sample.pred}", others
            )
        elif rows.is_whole:
            in_truth = counts.labels.gather(np.unique(counts.actual)).to_list()
            if len(in_truth) > 1 and self.pos_label not in in_truth:
                # It may yet be the truth of rows that were left out.
                labels.require_occurring(truth, self.pos_label, rows.labels(truth))
        return counts


class ClassCounts:
    """One entry for each class that occurs in a group, sorted by group and label."""

    def __init__(self, counts: Counts) -> None:
        self._counts = counts
        both = np.concatenate([counts.actual, counts.predicted])
        codes, (self.group, self.label) = combine_codes(
            [(np.tile(counts.group, 2), counts.n_groups), (both, len(counts.labels))]
        )
        self._actual, self._predicted = np.split(codes, 2)
        size, wrong = len(self.group), self._actual != self._predicted
        self.tp = sum_by(self._actual, counts.weight * ~wrong, size)
        self.fp = sum_by(self._predicted, counts.weight * wrong, size)
        self.fn = sum_by(self._actual, counts.weight * wrong, size)

    @cached_property
    def tn(self) -> Floats:
        group, weight, n_groups = self._counts.group, self._counts.weight, self._counts.n_groups
        tn = sum_by(group, weight, n_groups)[self.group] - self.tp - self.fp - self.fn
        # That difference cancels only for the two classes of a group's heaviest cell, since every
        # other class has that cell among its true negatives. Theirs are added up instead.
        greatest, heaviest = np.zeros(n_groups), np.zeros(n_groups, np.int64)
        np.maximum.at(greatest, group, weight)
        cells = np.flatnonzero(weight == greatest[group])
        heaviest[group[cells]] = cells
        for side in (self._actual, self._predicted):
            own = side[heaviest[group]]
            is_apart = (self._actual != own) & (self._predicted != own)
            tn[own] = sum_by(group, weight * is_apart, n_groups)[group]
        return tn

    def evaluate(self, formula: Term) -> Floats:
        """A formula over `TABLE` for each class, or over `CLASSES` for each group."""
        return Evaluator(self._resolve)(formula)

    def _resolve(self, term: Term) -> Floats:
        if term.op == "sum":
            values = np.broadcast_to(self.evaluate(term.args[0]), self.group.shape)
            return sum_by(self.group, values, self._counts.n_groups)
        name, _, power = term.args[0].partition("^")
        return self._disagreement(name, int(power)) if power else getattr(self, name)

    def _disagreement(self, name: str, power: int) -> Floats:
        """Each class's part."""
        counts = self._counts
        # Without a scale, neighbours among a group's labels are 1 apart, as in scikit-learn.
        rank = np.arange(len(self.group)) - np.searchsorted(self.group, self.group)
        place = self.label if counts.is_scale else rank
        if name == "observed":
            distance = np.abs(place[self._actual] - place[self._predicted]).astype(np.float64)
            return sum_by(self._actual, counts.weight * distance**power, len(self.group))
        actual, predicted = self.tp + self.fn, self.tp + self.fp
        if power == 1:
            # Two labels are as far apart as there are gaps between them, so count by gap.
            running = pl.DataFrame({"group": self.group, "a": actual, "p": predicted}).select(
                pl.col("a", "p").cum_sum().over("group").name.suffix("_below"),
                pl.col("a", "p").cum_sum(reverse=True).shift(-1, fill_value=0).over("group"),
            )
            across = running["a_below"] * running["p"] + running["p_below"] * running["a"]
            return across.to_numpy() * (np.roll(place, -1) - place)

        def of_group(values: Floats) -> Floats:
            return sum_by(self.group, values, counts.n_groups)[self.group]

        offset = place - of_group(predicted * place) / of_group(predicted)
        return actual * (of_group(predicted) * offset**2 + of_group(predicted * offset**2))


class _Classes:
    """The terms that `ClassCounts.evaluate` knows."""

    def sum(self, value: Callable[[Confusion], Term]) -> Term:
        return total(value(TABLE), ALWAYS)

    def disagreement(self, power: int) -> tuple[Term, Term]:
        if power == 0:
            return self.sum(lambda c: c.fn), self.sum(lambda c: c.positives * c.unflagged)
        return total(number(f"observed^{power}"), ALWAYS), total(number(f"chance^{power}"), ALWAYS)


CLASSES = _Classes()
