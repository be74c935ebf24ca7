"""How one metric comes about for one model, and the passes that this takes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, is_dataclass
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from frame_metrics._core.arrays import Floats, Ints
from frame_metrics._core.terms import (
    AGGREGATES,
    Term,
    constant,
    number,
    substitute_all,
    summarized,
    walk,
    where,
)
from frame_metrics._engines.dry_run import DryRunEngine
from frame_metrics._engines.numpy_terms import Evaluator
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Check, Checking, Evaluation, Summary, SummaryOfRows
from frame_metrics._evaluation.inputs import Inputs


@dataclass(frozen=True, eq=False)
class Plan:
    """The term that gives a metric's value in each group, and the rules that it relies on."""

    inputs: Inputs
    value: Term
    checks: tuple[Check, ...] = ()
    # What each group counts for in an average over units, where `weight` does not weigh its rows.
    unit_weight: Term | None = None
    # What else rows need in order to be scored, and why they may lack it, for a warning.
    also_needs: str | None = None

    @property
    def all_checks(self) -> tuple[Check, ...]:
        """The checks of missing values and weights, and then the metric's."""
        return (*self.inputs.checks, *self.checks)

    def schedule(self, evaluation: Evaluation) -> None:
        """Put the checks and the sums on the first pass, which all plans of a call then share."""
        sums = (self.inputs.n, self.inputs.n_missing, *needs(self.value).sums)
        evaluation.schedule(sums, self.all_checks)


class Needs(NamedTuple):
    summaries: tuple[Summary[Any], ...]
    sums: tuple[Term, ...]
    # Aggregates that need a second pass, since each row uses a value of its group, like the mean.
    second_sums: tuple[Term, ...]


@lru_cache(maxsize=1024)
def needs(value: Term) -> Needs:
    """What a term is certain to ask of the rows."""
    terms = list(walk([value], _certain_operands))
    aggregates = [term for term in terms if term.op in AGGREGATES]
    second = tuple(term for term in aggregates if anchors_in([term]))
    return Needs(
        tuple(term.args[0] for term in terms if term.op == "summary"),
        tuple(term for term in aggregates if term not in second),
        second,
    )


def _certain_operands(term: Term) -> Sequence[Term]:
    if term.op == "refined":
        # Its careful form is computed only if the quick one turns out not to be trusted.
        quick, trusted, _ = term.operands
        return quick, trusted
    return term.operands


def run_plans(evaluation: Evaluation, plans: Sequence[Plan]) -> list[Floats]:
    """Each plan's value in each group: one pass for all sums and checks, then the formulas."""
    for plan in plans:
        plan.schedule(evaluation)
    for summary in (summary for plan in plans for summary in needs(plan.value).summaries):
        if _may_carry_sums(evaluation, summary):
            evaluation.summary(summary)
    evaluation.run_pending()
    return [evaluate_term(evaluation, plan.value) for plan in plans]


def _may_carry_sums(evaluation: Evaluation, summary: Summary[Any]) -> bool:
    """A summary that makes a pass goes first, so that the sums and checks share that pass."""
    if isinstance(summary, SummaryOfRows) and not evaluation.finest.engine.is_remote:
        return False
    return _parts_for(evaluation, summarized(summary)) is None


def evaluate_term(evaluation: Evaluation, value: Term) -> Floats:
    """A term's value in each group, with whatever passes and summaries that takes."""
    if (parts := _parts_for(evaluation, value)) is not None:
        # Every group that no part holds is empty.
        empty = Evaluation(DryRunEngine(evaluation.finest.engine.schema, ()), Checking.NONE)
        values = np.full(evaluation.n_groups, evaluate_term(empty, value)[0])
        for groups, part in parts:
            values[groups] = evaluate_term(part, value)
        return values
    _, sums, second_sums = needs(value)
    evaluation.schedule(sums)
    second = evaluation.summary(_SecondPass(second_sums)) if second_sums else {}
    return Evaluator(partial(_resolve, evaluation, second))(value)


def _parts_for(evaluation: Evaluation, value: Term) -> Iterator[tuple[Ints, Evaluation]] | None:
    """The groups a few at a time, if the term needs their rows and those overlap much."""
    summaries, _, second_sums = needs(value)
    if not (summaries or second_sums) or (parts := evaluation.in_parts()) is None:
        return None
    dry_run = DryRunEngine(evaluation.finest.engine.schema, evaluation.keys)
    for summary in summaries:
        Evaluation(dry_run, Checking.NONE).summary(summary)
    return parts if second_sums or dry_run.reasons_for_rows else None


def is_one_pass(value: Term) -> bool:
    """Whether a term is arithmetic on aggregates of the rows, and needs nothing more."""
    return not any(term.op in ("summary", "per_row") for term in walk([value]))


def terms_in(part: object) -> Iterator[Term]:
    """Every term in a value, with those that its summaries are asked about."""
    if isinstance(part, Term):
        for term in walk([part]):
            yield from terms_in(term.args[0]) if term.op == "summary" else (term,)
    elif is_dataclass(part):
        for field in fields(part):
            yield from terms_in(getattr(part, field.name))


def of_each_row(rows: Rows, value: Term) -> Floats:
    """What a term over sums would be if each row were scored alone."""

    def sum_of_one_row(total: Term) -> Floats:
        added, condition = total.operands
        return rows.floats(where(condition, added, 0))

    return np.broadcast_to(Evaluator(sum_of_one_row)(value), rows.length)


def _resolve(evaluation: Evaluation, second: dict[Term, Floats], term: Term) -> Any:
    if term.op == "summary":
        summary, formula = term.args
        return formula(evaluation.summary(summary))
    if term.op == "refined":
        quick, trusted, careful = term.operands
        return evaluate_term(
            evaluation, quick if evaluate_term(evaluation, trusted).all() else careful
        )
    return second[term] if term in second else evaluation.group_values(term)


@dataclass(frozen=True)
class _SecondPass:
    """Aggregates of terms that hold a value of their group, its anchor, such as its mean."""

    aggregates: tuple[Term, ...]

    def compute(self, evaluation: Evaluation) -> dict[Term, Floats]:
        columns, flat = _anchors_as_columns(evaluation, self.aggregates)
        if evaluation.keys:
            evaluation = evaluation.with_group_values(columns)
        else:
            known = {number(alias): constant(values[0]) for alias, values in columns.items()}
            flat = substitute_all(flat, known)
        return dict(zip(self.aggregates, evaluation.in_one_pass(flat), strict=True))


def anchors_in(terms: Sequence[Term]) -> list[Term]:
    parts = walk(terms, lambda term: () if term.op == "per_row" else term.operands)
    return [part for part in parts if part.op == "per_row"]


def with_fixed_anchors(rows: Rows, values: Sequence[Term]) -> tuple[Rows, Sequence[Term]]:
    """The terms, reading from new columns what a second pass would take from their group."""
    columns, flat = _anchors_as_columns(Evaluation.of_rows(rows, Checking.NONE), values)
    return rows.with_group_values(columns), flat


def _anchors_as_columns(
    evaluation: Evaluation, terms: Sequence[Term]
) -> tuple[dict[str, Floats], Sequence[Term]]:
    """Each anchor's value in each group, by alias, and the terms as they read those aliases."""
    aliases = {anchor: f"anchor{index}" for index, anchor in enumerate(anchors_in(terms))}
    columns = {alias: evaluate_term(evaluation, term.args[0]) for term, alias in aliases.items()}
    return columns, substitute_all(terms, {term: number(alias) for term, alias in aliases.items()})
