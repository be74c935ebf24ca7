"""A score that is one pass of sums, as native polars aggregates and a formula over them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import polars as pl

from frame_metrics._core.terms import ONE, Term, substitute, walk
from frame_metrics._engines.numpy_terms import Evaluator
from frame_metrics._engines.polars_terms import to_polars
from frame_metrics._engines.window_sums import sum_of_parts, sum_parts
from frame_metrics._engines.window_variance import variance_of_parts, variance_parts
from frame_metrics._evaluation.evaluation import Checking, first_found
from frame_metrics._evaluation.plan import Plan, is_one_pass, needs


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
    aggregates = list(dict.fromkeys([*needs(plan.value).sums, *variances, *examples]))
    parts = []
    for term in aggregates:
        if _adds_floats(term):
            value, rows = map(translate, term.operands)
            parts += sum_parts(pl.when(rows).then(value), is_signed=_is_signed(term, plan))
        elif term.op == "variance":
            value, rows = map(translate, term.operands)
            parts += variance_parts(pl.when(rows).then(value))
        else:
            parts.append(translate(term))
    results = pl.struct(part.alias(str(place)) for place, part in enumerate(parts))
    finish = partial(_checked_score, plan, aggregates, dtype)
    return results.map_batches(finish, dtype, is_elementwise=True)


def _checked_score(
    plan: Plan, aggregates: Sequence[Term], dtype: pl.DataType, results: pl.Series
) -> pl.Series:
    """Each group's score, once the examples among its results show no fault."""
    parts = (part.cast(pl.Float64).to_numpy() for part in results.struct.unnest())
    values = {}
    for term in aggregates:
        if _adds_floats(term):
            values[term] = sum_of_parts(parts, is_signed=_is_signed(term, plan))
        elif term.op == "variance":
            values[term] = variance_of_parts(parts, rounding=term.args[-1])
        else:
            values[term] = next(parts)
    for check in filter(Checking.THOSE_FOR_ANY_PART.includes, plan.all_checks):
        check.judge([first_found(values[example]) for example in check.examples], None)
    return pl.Series(Evaluator(values.__getitem__)(plan.value), nan_to_null=True).cast(dtype)


def _adds_floats(aggregate: Term) -> bool:
    """A count of rows is added up in integers, which are exact in any window."""
    return aggregate.op == "sum" and aggregate.operands[0] is not ONE


def _is_signed(aggregate: Term, plan: Plan) -> bool:
    """Whether a sum may have negative terms. One that cannot needs half the aggregates."""

    def may_be_negative(term: Term) -> bool:
        match term.op, term.args:
            case "abs", _:
                return False
            case "constant", (value,):
                return bool(value < 0)
            case "mul", (left, right) if left is right:
                return False
            case "add" | "mul" | "div", operands:
                return any(map(may_be_negative, operands))
            case "where", (_, *branches):
                return any(map(may_be_negative, branches))
        return term is not plan.inputs.row_weight

    return may_be_negative(aggregate.operands[0])
