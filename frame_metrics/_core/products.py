"""Sums of the products of row terms, from which variances and skewness follow."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations_with_replacement
from typing import NamedTuple, TypeAlias

from frame_metrics._core.terms import ALWAYS, ONE, Term, total

# The factors of a value with their powers, and the parts of a condition that must all hold.
Factors: TypeAlias = frozenset[tuple[Term, int]]
Clauses: TypeAlias = frozenset[Term]


class Product(NamedTuple):
    # The places of the sums that are multiplied, row by row.
    places: tuple[int, ...]
    sum: Term


@lru_cache(maxsize=256)
def products_of(sums: tuple[Term, ...], most: int = 3) -> tuple[Product, ...]:
    """Those of up to `most` sums, but for any that is 0 as its conditions exclude each other.

    Equal products are one term. So counts of rows, which are their own squares, need no more sums.
    """
    values: dict[Factors, Term] = {}
    conditions: dict[Clauses, Term] = {}
    found: dict[tuple[int, ...], Term] = {}
    for order in range(1, most + 1):
        for places in combinations_with_replacement(range(len(sums)), order):
            if order > 1 and places[:-1] not in found:
                continue
            value, condition = sums[places[-1]].operands
            if order > 1:
                lower = found[places[:-1]].operands
                value, condition = lower[0] * value, lower[1] & condition
            clauses = clauses_of(condition)
            if not any(~clause in clauses for clause in clauses):
                value = values.setdefault(factors_of(value), value)
                found[places] = total(value, conditions.setdefault(clauses, condition))
    return tuple(Product(*product) for product in found.items())


def meaning_of(summed: Term) -> tuple[Factors, Clauses]:
    """The same for sums that differ only in the order of their factors and clauses."""
    value, condition = summed.operands
    return factors_of(value), clauses_of(condition)


def factors_of(value: Term) -> Factors:
    return frozenset(Counter(_parts(value, "mul", ONE)).items())


def clauses_of(condition: Term) -> Clauses:
    return frozenset(_parts(condition, "and", ALWAYS))


def difference_of(summed: Term, other: Term) -> Term | None:
    """The sum of two values' differences, if both are summed over the same rows."""
    (value, condition), (other_value, other_condition) = summed.operands, other.operands
    if clauses_of(condition) != clauses_of(other_condition):
        return None
    return total(value - other_value, other_condition)


def is_sum_of(summed: Term, value: Term) -> bool:
    return summed.operands[0] is value


def _parts(term: Term, op: str, neutral: Term) -> Iterator[Term]:
    waiting: Sequence[Term] = [term]
    while waiting:
        yield from (part for part in waiting if part.op != op and part is not neutral)
        waiting = [operand for part in waiting if part.op == op for operand in part.operands]
