"""How far each row moves a score, to first order. It follows from the score's formula.

A score over sums moves by its derivative times what a row adds to each sum. So the variance and the
skewness of a score follow from the sums of the products of those values, on any engine.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats, Ints
from frame_metrics._core.derivatives import gradient
from frame_metrics._core.products import difference_of, is_sum_of, meaning_of, products_of
from frame_metrics._core.terms import ONE, Term, constant, number, total, where
from frame_metrics._engines.contract import CellKey
from frame_metrics._engines.numpy_terms import Evaluator
from frame_metrics._evaluation.evaluation import Evaluation, Summary
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._evaluation.plan import Plan, anchors_in, evaluate_term

# Takes the group of each cell, and its values of further keys.
OfCells: TypeAlias = Callable[[Ints, Mapping[CellKey, pl.Series]], Floats]


@dataclass(frozen=True)
class Slope:
    """A row moves the score by what it adds to a sum, times a factor for its group and its cell."""

    sum: Term
    by_group: Floats
    by_cell: OfCells | None = None

    def of(self, group: Ints, keys: Mapping[CellKey, pl.Series]) -> Floats:
        return self.by_group[group] * (self.by_cell(group, keys) if self.by_cell else 1)


class SlopedCells(NamedTuple):
    group: Ints
    keys: Mapping[CellKey, pl.Series]
    values: Mapping[Term, Floats]
    # For each sum of `Influence.by_sum`, its slope in each cell.
    slopes: Sequence[Floats]


@dataclass(frozen=True)
class Influence:
    slopes: tuple[Slope, ...]
    # By group: the most that one more row could move the score through a count of rows. It tells
    # how rough the score is, also where no row of that kind was seen.
    step: Floats
    # By group: how far the score's curvature is expected to put it off. It adds up over classes.
    bias: Floats
    # The keys of the cells that some slopes go by.
    keys: tuple[CellKey, ...] = ()
    # Each gives the same rows with more columns, which some sums read.
    extensions: tuple[Summary[Evaluation], ...] = ()

    def __add__(self, other: Influence) -> Influence:
        return Influence(
            self.slopes + other.slopes,
            np.maximum(self.step, other.step),
            self.bias + other.bias,
            tuple(dict.fromkeys(self.keys + other.keys)),
            tuple(dict.fromkeys(self.extensions + other.extensions)),
        )

    def times(self, factor: Floats | float) -> Influence:
        slopes = tuple(replace(slope, by_group=slope.by_group * factor) for slope in self.slopes)
        return replace(
            self, slopes=slopes, step=self.step * np.abs(factor), bias=self.bias * factor
        )

    def minus(self, baseline: Influence) -> Influence:
        """Two close models' sums would cancel, so their differences are summed in their place."""
        difference = baseline.times(-1) + self
        if len(self.slopes) != len(baseline.slopes):
            return difference
        slopes: list[Slope] = []
        for ours, theirs in zip(self.slopes, baseline.slopes, strict=True):
            slopes.append(replace(theirs, by_group=-theirs.by_group))
            gap = difference_of(ours.sum, theirs.sum)
            if gap is None or meaning_of(ours.sum) == meaning_of(theirs.sum):
                slopes.append(ours)
            else:
                slopes += [replace(ours, sum=theirs.sum), replace(ours, sum=gap)]
        return replace(difference, slopes=tuple(slopes))

    @cached_property
    def by_sum(self) -> dict[Term, list[Slope]]:
        """Without the sums whose slopes cancel, as the baseline's loss does in a difference."""
        alike: dict[object, list[Slope]] = {}
        for slope in self.slopes:
            alike.setdefault(meaning_of(slope.sum), []).append(slope)
        return {some[0].sum: some for some in alike.values() if not _cancel(some)}

    def schedule(self, evaluation: Evaluation) -> None:
        """So that the products of several influences share a pass, where they can."""
        if not (self.keys or self.extensions):
            evaluation.schedule(product.sum for product in products_of(tuple(self.by_sum)))

    def of_each_row(self, evaluation: Evaluation) -> tuple[Evaluation, Term]:
        """The rows with their groups' slopes, and each row's influence. Not for slopes by cell."""
        slopes, moved = {}, constant(0)
        for index, (summed, some) in enumerate(self.by_sum.items()):
            added, condition = summed.operands
            slopes[f"slope{index}"] = np.nan_to_num(np.sum([one.by_group for one in some], 0))
            moved += number(f"slope{index}") * where(condition, added, 0)
        return self._extended(evaluation).with_group_values(slopes), moved

    def in_cells(
        self,
        evaluation: Evaluation,
        inputs: Inputs,
        sums: Sequence[Term],
        further_keys: Sequence[CellKey] = (),
    ) -> SlopedCells:
        """Some sums, with the used rows' number and weight, in each cell that has such a row."""
        by, n_used = tuple(dict.fromkeys([*self.keys, *further_keys])), total(ONE, inputs.used)
        sums = tuple(dict.fromkeys([inputs.total_weight, n_used, *sums]))
        cells = self._extended(evaluation).cells(by, sums)
        kept = np.flatnonzero(cells.values[n_used])
        group, keys = cells.group[kept], {k: v[kept] for k, v in zip(by, cells.keys, strict=True)}
        slopes = [np.sum([one.of(group, keys) for one in some], 0) for some in self.by_sum.values()]
        return SlopedCells(group, keys, {term: cells.values[term][kept] for term in sums}, slopes)

    def _extended(self, evaluation: Evaluation) -> Evaluation:
        for extension in self.extensions:
            evaluation = evaluation.summary(extension)
        return evaluation


class Differentiable(ABC):
    """A formula of a summary that can say how each row moves it."""

    # Whether its influence needs each row's rank. In memory, the bootstrap is then the quicker.
    ranks_rows = False

    @abstractmethod
    def __call__(self, summary: Any) -> Floats: ...

    @abstractmethod
    def influence(self, request: Any, evaluation: Evaluation, row_weight: Floats) -> Influence:
        """`row_weight` is what one more row would weigh in each group."""


def sums_behind(plan: Plan, *, may_rank: bool) -> tuple[Term, ...] | None:
    """The plain sums that move a score. None if its influence cannot be derived."""
    leaves = gradient(plan.value)
    for leaf in leaves:
        if leaf.op == "summary":
            formula = leaf.args[1]
            if not isinstance(formula, Differentiable) or (formula.ranks_rows and not may_rank):
                return None
        elif leaf.op != "sum" or anchors_in([leaf]):
            return None
    return tuple(leaf for leaf in leaves if leaf.op == "sum") if leaves else None


def weight_sums(inputs: Inputs) -> tuple[Term, Term, Term]:
    """The sums of the weights, of their squares and of their cubes."""
    weight = inputs.row_weight
    return inputs.total_weight, inputs.sum(weight), total(weight * weight * weight, inputs.used)


def telling_weight(evaluation: Evaluation, inputs: Inputs) -> Floats:
    """The weight of the rows that make up most of the variance."""
    _, squares, cubes = evaluation.in_one_pass(weight_sums(inputs))
    return cubes / squares


@np.errstate(all="ignore")
def influence_of(evaluation: Evaluation, plan: Plan) -> Influence:
    """For a plan that has `sums_behind` it."""
    row_weight, nothing = telling_weight(evaluation, plan.inputs), np.zeros(evaluation.n_groups)
    value_of = Evaluator(lambda leaf: evaluate_term(evaluation, leaf))
    found = Influence((), nothing, nothing)
    for leaf, derivative in gradient(plan.value).items():
        if leaf.op == "summary":
            request, formula = leaf.args
            part = formula.influence(request, evaluation, row_weight)
        else:
            is_count = is_sum_of(leaf, plan.inputs.row_weight)
            is_of_all = meaning_of(leaf) == meaning_of(plan.inputs.total_weight)
            step = row_weight if is_count and not is_of_all else nothing
            part = Influence((Slope(leaf, nothing + 1),), step, nothing)
        # A root of a mean of squares has no derivative at 0, but then no row moves it.
        factor = value_of(derivative)
        found += part.times(np.where(~np.isfinite(factor) & (value_of(plan.value) == 0), 0, factor))
    return found


def _cancel(slopes: Sequence[Slope]) -> bool:
    if len(slopes) == 1 or any(slope.by_cell for slope in slopes):
        return False
    return not np.nan_to_num(np.sum([slope.by_group for slope in slopes], axis=0)).any()
