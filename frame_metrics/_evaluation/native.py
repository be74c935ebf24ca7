"""A score that is one pass of sums, as native polars aggregates and a formula over them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial

import polars as pl

from frame_metrics._core.arrays import Floats
from frame_metrics._core.terms import ONE, Term, substitute, walk
from frame_metrics._engines.numpy_terms import Evaluator
from frame_metrics._engines.polars_terms import to_polars
from frame_metrics._engines.window_sums import sum_of_parts, sum_parts
from frame_metrics._engines.window_variance import variance_of_parts, variance_parts
from frame_metrics._evaluation.evaluation import Checking, first_found
from frame_metrics._evaluation.plan import Plan, is_one_pass, needs

# Gives an aggregate's values, by consuming the results of its parts.
Assembler = Callable[[Iterator[Floats]], Floats]


def runs_natively(plan: Plan) -> bool:
    """Whether native aggregates are enough for a plan's value and for its checks."""
    looks_further = any(check.looks_further for check in plan.all_checks)
    return is_one_pass(_with_variances(plan.value)) and not looks_further


def _with_variances(value: Term) -> Term:
    """Each plain variance becomes one "variance" term, which `window_variance` computes."""
    refined = (term for term in walk([value]) if term.op == "refined")
    return substitute(value, {t: Term("variance", *t.args[-1]) for t in refined if t.args[-1]})


def aggregated_score(
    plan: Plan,
    columns: Mapping[str, pl.Expr],
    schema: Mapping[str, pl.DataType],
    dtype: pl.DataType,
) -> pl.Expr:
    """`columns` and `schema` have the expression and the dtype behind each alias."""
    translate = partial(to_polars, schema=schema, column=columns.__getitem__)
    examples = [example for check in plan.all_checks for example in check.examples]
    plan = replace(plan, value=_with_variances(plan.value))
    variances = [term for term in walk([plan.value]) if term.op == "variance"]
    parts: list[pl.Expr] = []
    assemblers: dict[Term, Assembler] = {}
    for term in dict.fromkeys([*needs(plan.value).sums, *variances, *examples]):
        value, rows = term.operands
        if term.op == "variance":
            parts += variance_parts(pl.when(translate(rows)).then(translate(value)))
            assemblers[term] = partial(variance_of_parts, rounding=term.args[-1])
        elif term.op == "sum" and value is not ONE:
            is_signed = _may_be_negative(value, plan.inputs.row_weight)
            parts += sum_parts(pl.when(translate(rows)).then(translate(value)), is_signed=is_signed)
            assemblers[term] = partial(sum_of_parts, is_signed=is_signed)
        else:
            # Extremes, and counts, which are added up in integers, are exact in any window.
            parts.append(translate(term))
            assemblers[term] = next
    results = pl.struct(part.alias(str(place)) for place, part in enumerate(parts))
    finish = partial(_checked_score, plan, assemblers, dtype)
    return results.map_batches(finish, dtype, is_elementwise=True)


def _checked_score(
    plan: Plan, assemblers: Mapping[Term, Assembler], dtype: pl.DataType, results: pl.Series
) -> pl.Series:
    """Each group's score, once the examples among its results show no fault."""
    parts = (part.cast(pl.Float64).to_numpy() for part in results.struct.unnest())
    values = {term: assemble(parts) for term, assemble in assemblers.items()}
    for check in filter(Checking.THOSE_FOR_ANY_PART.includes, plan.all_checks):
        check.judge([first_found(values[example]) for example in check.examples], None)
    return pl.Series(Evaluator(values.__getitem__)(plan.value), nan_to_null=True).cast(dtype)


def _may_be_negative(term: Term, weight: Term) -> bool:
    """A sum of values that cannot be negative needs half the aggregates."""
    match term.op, term.args:
        case "abs", _:
            return False
        case "constant", (value,):
            return bool(value < 0)
        case "mul", (left, right) if left is right:
            return False
        case "add" | "mul" | "div", operands:
            return any(_may_be_negative(operand, weight) for operand in operands)
        case "where", (_, *branches):
            return any(_may_be_negative(branch, weight) for branch in branches)
    return term is not weight
