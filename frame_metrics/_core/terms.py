"""Terms: the small arithmetic language in which every formula is written, once.

A term is a tree. Its leaves read a row's columns, its inner nodes do Float64 arithmetic, and its
aggregates turn rows into one number a group. Every engine evaluates the same tree.
"""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias
from weakref import WeakValueDictionary

Operand: TypeAlias = "Term | float"

COLUMN_LEAVES = frozenset({"number", "present", "matches", "contains"})
AGGREGATES = frozenset({"sum", "min", "max", "example"})
CONDITIONS = frozenset(
    {"present", "matches", "contains", "is_number", "always", "eq", "lt", "le", "and", "or", "not"}
)

_interned: WeakValueDictionary[tuple[Any, ...], Term] = WeakValueDictionary()
_interning = threading.Lock()


class Term:
    """One node. Equal trees are the same object, so metrics share their common parts for free."""

    __slots__ = ("__weakref__", "args", "op", "operands")
    op: str
    args: tuple[Any, ...]
    operands: tuple[Term, ...]

    def __new__(cls, op: str, *args: Hashable) -> Term:
        with _interning:
            term = _interned.get((op, *args))
            if term is None:
                term = _interned[op, *args] = super().__new__(cls)
                term.op, term.args = op, args
                term.operands = tuple(arg for arg in args if isinstance(arg, Term))
        return term

    def __reduce__(self) -> tuple[Any, ...]:
        # NaN equals no copy of itself, so only `constant` can find that term again.
        return (constant, self.args) if self.op == "constant" else (Term, (self.op, *self.args))

    def __repr__(self) -> str:
        return f"{self.op}({', '.join(map(repr, self.args))})"

    def __bool__(self) -> bool:
        raise TypeError("a term has no truth value; use where(), & and |")

    def __add__(self, other: Operand) -> Term:
        return Term("add", self, as_term(other))

    def __sub__(self, other: Operand) -> Term:
        return Term("sub", self, as_term(other))

    def __rsub__(self, other: float) -> Term:
        return constant(other) - self

    def __mul__(self, other: Operand) -> Term:
        factor = as_term(other)
        if self is ONE or factor is ONE:
            return factor if self is ONE else self
        return Term("mul", self, factor)

    __radd__ = __add__
    __rmul__ = __mul__

    def __truediv__(self, other: Operand) -> Term:
        return Term("div", self, as_term(other))

    def __pow__(self, power: float) -> Term:
        if power in (0, 1, 2):
            return (ONE, self, self * self)[int(power)]
        return Term("pow", self, constant(power))

    def __neg__(self) -> Term:
        return 0 - self

    def __abs__(self) -> Term:
        return Term("abs", self)

    def __lt__(self, other: Operand) -> Term:
        return Term("lt", self, as_term(other))

    def __le__(self, other: Operand) -> Term:
        return Term("le", self, as_term(other))

    def __gt__(self, other: Operand) -> Term:
        return as_term(other) < self

    def __ge__(self, other: Operand) -> Term:
        return as_term(other) <= self

    def __and__(self, other: Term) -> Term:
        if self is ALWAYS or other is ALWAYS:
            return other if self is ALWAYS else self
        return Term("and", self, other)

    def __or__(self, other: Term) -> Term:
        return Term("or", self, other)

    def __invert__(self) -> Term:
        return Term("not", self)

    def eq(self, other: Operand) -> Term:
        return Term("eq", self, as_term(other))

    def sqrt(self) -> Term:
        return Term("sqrt", self)

    def log(self) -> Term:
        return Term("log", self)

    def log1p(self) -> Term:
        return Term("log1p", self)

    def exp(self) -> Term:
        return Term("exp", self)

    def floor(self) -> Term:
        return Term("floor", self)

    def as_float32(self) -> Term:
        """Rounded to the nearest Float32, and still a Float64."""
        return Term("float32", self)

    def is_infinite(self) -> Term:
        return abs(self).eq(math.inf)

    def clip(self, low: float, high: float) -> Term:
        return where(self < low, low, where(self > high, high, self))

    def bin(self, edges: Sequence[float]) -> Term:
        """How many of the rising `edges` are at most this value. For use as a key of cells."""
        return Term("bin", self, tuple(edges))


def constant(value: float) -> Term:
    return Term("constant", math.nan if math.isnan(value) else float(value))


def as_term(value: Operand) -> Term:
    return value if isinstance(value, Term) else constant(value)


ONE = constant(1)
NO_ANSWER = constant(math.nan)
ALWAYS = Term("always")


def number(column: str) -> Term:
    """A column as Float64. Its value in a row where it is missing is not to be used."""
    return Term("number", column)


def present(column: str) -> Term:
    """Whether a column of any dtype is neither null nor NaN."""
    return Term("present", column)


def matches(column: str, label: Hashable) -> Term:
    """Whether a column of any dtype equals a label of the same kind. False where it is missing."""
    return Term("matches", column, label)


def contains(column: str, label: Hashable) -> Term:
    """Whether a column of lists holds a label of the same kind. False where it is missing."""
    return Term("contains", column, label)


def where(condition: Term, then: Operand, otherwise: Operand) -> Term:
    return Term("where", condition, as_term(then), as_term(otherwise))


def ratio(numerator: Operand, denominator: Term) -> Term:
    """A quotient that has no answer where the denominator is zero."""
    return where(denominator.eq(0), NO_ANSWER, as_term(numerator) / denominator)


def combine(operation: Callable[[Term, Term], Term], terms: Sequence[Term]) -> Term:
    """Reduce by halves, so that a thousand columns make a shallow tree."""
    if len(terms) == 1:
        return terms[0]
    half = len(terms) // 2
    return operation(combine(operation, terms[:half]), combine(operation, terms[half:]))


def total(value: Operand, among: Term) -> Term:
    """The group's sum over the rows that meet a condition, 0 if none does."""
    return Term("sum", as_term(value), among)


def least(value: Term, among: Term) -> Term:
    return Term("min", value, among)


def greatest(value: Term, among: Term) -> Term:
    return Term("max", value, among)


def example(value: Operand, among: Term) -> Term:
    """The value in any one row, of any group, that meets a condition. For checks."""
    return Term("example", as_term(value), among)


def per_row(value: Term) -> Term:
    """A group's value, such as its mean, for use in each of its rows. It costs a second pass."""
    return Term("per_row", value)


class Variance(NamedTuple):
    """The unweighted variance of a value, among the rows that meet a condition."""

    value: Term
    among: Term
    # Values that differ by no more than this share of their size have none.
    rounding: float


def refined(quick: Term, trusted: Term, careful: Term, same_as: Variance | None = None) -> Term:
    """`quick` if it is `trusted` in every group, else `careful`, which may cost another pass.

    Where there is no second pass, as in a bare expression, `same_as` can take the place of both.
    """
    return Term("refined", quick, trusted, careful, same_as)


def _unchanged(values: Any) -> Any:
    return values


def summarized(summary: Hashable, formula: Callable[[Any], Any] = _unchanged) -> Term:
    """One number a group from a summary that is no sum: a formula of it, or the summary itself."""
    return Term("summary", summary, formula)


def walk(
    roots: Iterable[Term], children: Callable[[Term], Iterable[Term]] = lambda term: term.operands
) -> Iterator[Term]:
    """Each node once, operands first."""
    seen: set[Term] = set()

    def visit(term: Term) -> Iterator[Term]:
        if term not in seen:
            seen.add(term)
            for child in children(term):
                yield from visit(child)
            yield term

    for root in roots:
        yield from visit(root)


def substitute(root: Term, replacements: dict[Term, Term]) -> Term:
    return substitute_all([root], replacements)[0]


def substitute_all(roots: Sequence[Term], replacements: dict[Term, Term]) -> tuple[Term, ...]:
    """In one walk, however much the roots share."""
    rebuilt = dict(replacements)
    for term in walk(roots, lambda term: () if term in replacements else term.operands):
        if term not in rebuilt:
            args = (rebuilt[arg] if isinstance(arg, Term) else arg for arg in term.args)
            rebuilt[term] = Term(term.op, *args)
    return tuple(rebuilt[root] for root in roots)
