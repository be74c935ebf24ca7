"""Each class's four counts against all the others, and formulas over them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats, Ints, Mask, sum_by
from frame_metrics._core.terms import ALWAYS, Term, summarized, total
from frame_metrics._engines.factorize import combine_codes
from frame_metrics._engines.numpy_terms import Evaluator
from frame_metrics._evaluation.evaluation import Evaluation, Summary
from frame_metrics._evaluation.plan import evaluate_term
from frame_metrics._families.labels.confusion import COUNTS, TABLE, Confusion
from frame_metrics._families.labels.counts.pairs import Counts

# The counts that are summed. The true negatives follow from them.
STORED = ("tp", "fp", "fn")


class CountedTables:
    """Tables of four counts, each in a `group`. In a sum, one stands for `times` equal ones."""

    tp: Floats
    fp: Floats
    fn: Floats

    def __init__(self, n_groups: int, group: Ints, counts: Sequence[Floats], times: Floats) -> None:
        self.n_groups, self.group, self.times = n_groups, group, times
        # `tn` may be left out. A subclass then computes it when it is read.
        vars(self).update(zip(COUNTS, counts, strict=False))

    def evaluate(self, formula: Term) -> Floats:
        """A formula over `TABLE` for each table, or over `CLASSES` for each group."""
        return Evaluator(self._resolve)(formula)

    def _resolve(self, term: Term) -> Floats:
        if term.op == "sum":
            return sum_by(self.group, self.evaluate(term.args[0]) * self.times, self.n_groups)
        return getattr(self, term.args[0])


class ClassTotals(CountedTables):
    """One table for each class that occurs in a group. Its `label` is a place in `labels`."""

    def __init__(
        self,
        n_groups: int,
        group: Ints,
        label: Ints,
        labels: pl.Series,
        counts: tuple[Floats, Floats, Floats],
        everything: Floats | None = None,
    ) -> None:
        """`everything` is each group's weight. With one label a row, it follows from the counts."""
        super().__init__(n_groups, group, counts, np.ones(len(group)))
        self.label, self.labels = label, labels
        if everything is None:
            everything = sum_by(group, self.tp + self.fn, n_groups)
        self.everything = everything

    @cached_property
    def tn(self) -> Floats:
        return np.maximum(self.everything[self.group] - self.tp - self.fp - self.fn, 0)

    def including(self, labels: Collection[Hashable], *, and_others: bool) -> CountedTables:
        """These classes, whether they occur or not, and maybe the others that occur."""
        is_listed = among(self.labels, labels)[self.label]
        occurring = sum_by(self.group, is_listed, self.n_groups)
        return self._with_absent(is_listed | and_others, len(labels) - occurring)

    def filled_up(self, count: Floats) -> CountedTables:
        """The classes that occur, and enough absent ones for each group to have `count` classes."""
        occurring = sum_by(self.group, self.times, self.n_groups)
        return self._with_absent(np.ones(len(self.group), np.bool_), count - occurring)

    def _with_absent(self, kept: Mask, absent: Floats) -> CountedTables:
        """A group's absent classes are all alike, so one table stands for them."""
        groups = np.flatnonzero((absent > 0) & (self.everything > 0))
        counts = [np.pad(count[kept], (0, len(groups))) for count in (self.tp, self.fp, self.fn)]
        return CountedTables(
            self.n_groups,
            np.append(self.group[kept], groups),
            [*counts, np.append(self.tn[kept], self.everything[groups])],
            np.append(self.times[kept], absent[groups]),
        )


def among(labels: pl.Series, chosen: Collection[Hashable]) -> Mask:
    """Which labels are chosen. They compare as Python values, so dtypes need not match."""
    wanted = set(chosen)
    return np.array([label in wanted for label in labels.to_list()], np.bool_)


class ClassCounts(ClassTotals):
    """The totals together with the pairs of labels, which kappa needs for its penalties."""

    def __init__(self, counts: Counts) -> None:
        self._counts = counts
        both = np.concatenate([counts.actual, counts.predicted])
        codes, (group, label) = combine_codes(
            [(np.tile(counts.group, 2), counts.n_groups), (both, len(counts.labels))]
        )
        self._actual, self._predicted = np.split(codes, 2)
        size, wrong = len(group), self._actual != self._predicted
        tp = sum_by(self._actual, counts.weight * ~wrong, size)
        fp = sum_by(self._predicted, counts.weight * wrong, size)
        fn = sum_by(self._actual, counts.weight * wrong, size)
        super().__init__(counts.n_groups, group, label, counts.labels, (tp, fp, fn))

    @cached_property
    def tn(self) -> Floats:
        group, weight, n_groups = self._counts.group, self._counts.weight, self._counts.n_groups
        tn = sum_by(group, weight, n_groups)[self.group] - self.tp - self.fp - self.fn
        # This subtraction can lose digits for the two classes of a group's heaviest cell, so their
        # true negatives are summed directly. Every other class has that cell among its `tn`.
        greatest, heaviest = np.zeros(n_groups), np.zeros(n_groups, np.int64)
        np.maximum.at(greatest, group, weight)
        cells = np.flatnonzero(weight == greatest[group])
        heaviest[group[cells]] = cells
        for side in (self._actual, self._predicted):
            heavy_class = side[heaviest[group]]
            is_apart = (self._actual != heavy_class) & (self._predicted != heavy_class)
            tn[heavy_class] = sum_by(group, weight * is_apart, n_groups)[group]
        return tn

    def _resolve(self, term: Term) -> Floats:
        if term.op == "summary":
            request: _Disagreement = term.args[0]
            measure = self._by_chance if request.is_by_chance else self._observed
            return sum_by(self.group, measure(request.power), self.n_groups)
        return super()._resolve(term)

    @cached_property
    def _place(self) -> Ints:
        """Each class's place on the scale, or else among its group's labels, as in scikit-learn."""
        if self._counts.is_scale:
            return self.label
        return np.arange(len(self.group)) - np.searchsorted(self.group, self.group)

    def _observed(self, power: int) -> Floats:
        """Each class's part of the disagreement over the rows."""
        place = self._place
        distance = np.abs(place[self._actual] - place[self._predicted]).astype(np.float64)
        return sum_by(self._actual, self._counts.weight * distance**power, len(self.group))

    def _by_chance(self, power: int) -> Floats:
        """Each class's part of the disagreement over all pairs of a truth and a prediction."""
        place, actual, predicted = self._place, self.tp + self.fn, self.tp + self.fp
        if power == 1:
            # A distance is a sum of gaps between neighbours, so count the pairs across each gap.
            both = pl.col("actual", "predicted")
            table = pl.DataFrame({"group": self.group, "actual": actual, "predicted": predicted})
            below = table.select(both.cum_sum().over("group"))
            above = table.select(both.cum_sum(reverse=True).shift(-1, fill_value=0).over("group"))
            across = below["actual"] * above["predicted"] + below["predicted"] * above["actual"]
            return across.to_numpy() * (np.roll(place, -1) - place)

        def of_group(values: Floats) -> Floats:
            return sum_by(self.group, values, self._counts.n_groups)[self.group]

        offset = place - of_group(predicted * place) / of_group(predicted)
        return actual * (of_group(predicted) * offset**2 + of_group(predicted * offset**2))


@dataclass(frozen=True)
class _Disagreement:
    """Stands for a group's sum of |actual − predicted| ** power, for a power of 1 or 2."""

    power: int
    is_by_chance: bool


class _Classes:
    """The `Classes` for a formula that `CountedTables.evaluate` will compute."""

    def sum(self, value: Callable[[Confusion], Term]) -> Term:
        return total(value(TABLE), ALWAYS)

    def disagreement(self, power: int) -> tuple[Term, Term]:
        if power == 0:
            return self.sum(lambda c: c.fn), self.sum(lambda c: c.positives * c.unflagged)
        observed = summarized(_Disagreement(power, is_by_chance=False))
        return observed, summarized(_Disagreement(power, is_by_chance=True))


CLASSES = _Classes()


@dataclass(frozen=True)
class ClassCountsOf:
    counts: Summary[Counts]

    def compute(self, evaluation: Evaluation) -> ClassTotals:
        return ClassCounts(evaluation.summary(self.counts))


@dataclass(frozen=True)
class CountedClassesOf:
    """The tables of the classes that count in a formula, whether they occur or not."""

    totals: Summary[ClassTotals]
    # From `labels=`: only these count. The rows of other classes are still their negatives.
    labels: tuple[Hashable, ...] | None
    # In a call with several models: the number of classes that they have between them.
    shared_count: Term | None
    # Otherwise, these count beside the classes that occur.
    declared: tuple[Hashable, ...] = ()

    def compute(self, evaluation: Evaluation) -> CountedTables:
        if self.shared_count is not None:
            count = evaluate_term(evaluation, self.shared_count)
            return evaluation.summary(self.totals).filled_up(count)
        totals = evaluation.summary(self.totals)
        if self.labels is not None:
            return totals.including(self.labels, and_others=False)
        return totals.including(self.declared, and_others=True) if self.declared else totals
