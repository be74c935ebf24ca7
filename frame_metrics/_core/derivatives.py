"""The derivative of a term by one of its leaves, as another term."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache

from frame_metrics._core.terms import AGGREGATES, CONDITIONS, ONE, Term, constant, walk, where

ZERO = constant(0)
_LEAVES = frozenset({*AGGREGATES, "summary", "number"})
# For each operation on numbers: its derivatives by its operands, from its value and those operands.
_RULES: dict[str, Callable[..., Sequence[Term]]] = {
    "add": lambda value, a, b: (ONE, ONE),
    "sub": lambda value, a, b: (ONE, constant(-1)),
    "mul": lambda value, a, b: (b, a),
    "div": lambda value, a, b: (ONE / b, -value / b),
    "pow": lambda value, a, power: (power * a ** (power.args[0] - 1), ZERO),
    "abs": lambda value, a: (where(a < 0, -1, 1),),
    "sqrt": lambda value, a: (constant(0.5) / value,),
    "log": lambda value, a: (ONE / a,),
    "log1p": lambda value, a: (ONE / (a + 1),),
    "exp": lambda value, a: (value,),
    "floor": lambda value, a: (ZERO,),
    "float32": lambda value, a: (ONE,),
}


@lru_cache(maxsize=256)
def gradient(value: Term) -> dict[Term, Term]:
    """The derivative by each aggregate, summary or column that moves the value smoothly."""
    found: dict[Term, dict[Term, Term]] = {}
    for term in walk([value], _moving_operands):
        parts = [found[operand] for operand in _moving_operands(term)]
        leaves = dict.fromkeys(leaf for part in parts for leaf in part)
        found[term] = {leaf: _chained(term, [part.get(leaf) for part in parts]) for leaf in leaves}
        if term.op in _LEAVES:
            found[term] = {term: ONE}
    return found[value]


def _moving_operands(term: Term) -> Sequence[Term]:
    """A condition only chooses a branch. Both forms of a refined term are the same function."""
    if term.op in _LEAVES or term.op in CONDITIONS:
        return ()
    if term.op == "refined":
        return term.operands[:1]
    return term.operands[1:] if term.op == "where" else term.operands


def _chained(term: Term, inner: Sequence[Term | None]) -> Term:
    """From the derivatives of the term's operands, with None for one that is constant."""
    if term.op == "where":
        # Not as a sum of both branches, since the one that is not taken may be NaN.
        return where(term.operands[0], *(ZERO if part is None else part for part in inner))
    outer = [ONE] if term.op == "refined" else _RULES[term.op](term, *term.operands)
    first, *rest = (a * b for a, b in zip(outer, inner, strict=True) if b is not None)
    return sum(rest, first)
