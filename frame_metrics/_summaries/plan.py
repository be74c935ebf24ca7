"""How one metric comes about for one model, and the passes that this takes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from frame_metrics._arrays import Floats
from frame_metrics._engines.numpy_terms import Evaluator
from frame_metrics._engines.rows import Check, Rows, Summary
from frame_metrics._summaries.sample import Sample
from frame_metrics._terms import AGGREGATES, Term, constant, number, substitute, walk


@dataclass(frozen=True, eq=False)
class Plan:
    sample: Sample
    value: Term
    checks: tuple[Check, ...] = ()
    is_count: bool = False

    @property
    def all_checks(self) -> tuple[Check, ...]:
        """Those on missing values and weights, and then the metric's own."""
        return (*self.sample.checks, *self.checks)

    def announce(self, rows: Rows) -> None:
        """Put the checks and the sums on the first pass, which all plans of a call then share."""
        sums = (self.sample.n, self.sample.n_missing, *needs(self.value).sums)
        rows.expect(sums, self.all_checks)


@dataclass(frozen=True)
class Formula:
    """A function of a summary that gives one number a group, NaN for no answer."""

    summary: Summary[Any]
    function: Callable[[Any], Floats]

    def compute(self, rows: Rows) -> Floats:
        summary = rows.summary(self.summary)
        with np.errstate(all="ignore"):
            return self.function(summary)


class Needs(NamedTuple):
    summaries: tuple[Summary[Floats], ...]
    sums: tuple[Term, ...]
    # Aggregates of row terms that hold a value of their group.
    second_sums: tuple[Term, ...]


@lru_cache(maxsize=1024)
def needs(value: Term) -> Needs:
    """What a term asks of the rows, short of the careful side of a refinement."""
    terms = list(walk([value], lambda term: term.operands[: 2 if term.op == "refined" else None]))
    aggregates = [term for term in terms if term.op in AGGREGATES]
    second = tuple(term for term in aggregates if _anchors([term]))
    return Needs(
        tuple(term.args[0] for term in terms if term.op == "summary"),
        tuple(term for term in aggregates if term not in second),
        second,
    )


def run_plans(rows: Rows, plans: Sequence[Plan]) -> list[Floats]:
    """Each plan's value in each group."""
    for plan in plans:
        plan.announce(rows)
    # Sums can travel with the pass of another summary, so those go first.
    for plan in plans:
        for summary in needs(plan.value).summaries:
            rows.summary(summary)
    rows.settle()
    return [group_values(rows, plan.value) for plan in plans]


def group_values(rows: Rows, value: Term) -> Floats:
    _, sums, second_sums = needs(value)
    rows.expect(sums)
    second = rows.summary(_SecondPass(second_sums)) if second_sums else {}

    return Evaluator(partial(_resolve, rows, second))(value)


def _resolve(rows: Rows, second: dict[Term, Floats], term: Term) -> Floats:
    if term.op == "summary":
        return rows.summary(term.args[0])
    if term.op == "refined":
        quick, trusted, careful = term.operands
        return group_values(rows, quick if group_values(rows, trusted).all() else careful)
    return second[term] if term in second else rows.total(term)


@dataclass(frozen=True)
class _SecondPass:
    aggregates: tuple[Term, ...]

    def compute(self, rows: Rows) -> dict[Term, Floats]:
        anchors = {term: group_values(rows, term.args[0]) for term in _anchors(self.aggregates)}
        if rows.keys:
            aliases = {term: f"anchor{index}" for index, term in enumerate(anchors)}
            rows = rows.with_group_values({aliases[term]: anchors[term] for term in anchors})
            known = {term: number(alias) for term, alias in aliases.items()}
        else:
            known = {term: constant(values[0]) for term, values in anchors.items()}
        flat = {term: substitute(term, known) for term in self.aggregates}
        rows.expect(flat.values())
        return {term: rows.total(flat[term]) for term in self.aggregates}


def _anchors(aggregates: Sequence[Term]) -> list[Term]:
    terms = walk(aggregates, lambda term: () if term.op == "per_row" else term.operands)
    return [term for term in terms if term.op == "per_row"]
