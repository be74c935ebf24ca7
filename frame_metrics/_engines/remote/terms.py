"""Translate terms into narwhals expressions.

No operation may fail on any row, since an engine is free to evaluate it on rows that a condition
excludes. narwhals already guards division, roots and logarithms.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence

import narwhals.stable.v2 as nw
import polars as pl

from frame_metrics._core.columns import kind_of
from frame_metrics._core.spellings import OtherSpellings
from frame_metrics._core.terms import ALWAYS, ONE, Term, substitute, total, walk
from frame_metrics._engines.polars_terms import COMMON_FUNCTIONS
from frame_metrics._engines.readings import ROW_COUNT
from frame_metrics._engines.remote.backend import Backend, Query, as_text
from frame_metrics._engines.shared_terms import counted_by_its_opposite, stages_of_columns

# From these sizes on, every Float64 is whole, and every one rounds to an infinite Float32.
ALL_WHOLE = 2.0**52
FLOAT32_OVERFLOW = 2.0**128 - 2.0**103
_CARRYING_NULL = {"add", "sub", "mul", "abs"}


def largest_of(values: Sequence[Term]) -> Term:
    """The greatest of several numbers in a row. Only this file can translate the term."""
    return Term("largest", *values)


def only_in(rows: Term, aggregates: Mapping[str, Term]) -> dict[str, Term]:
    """Sums and extremes, of only those of their rows that meet a further condition."""
    return {
        name: Term(term.op, term.operands[0], term.operands[1] & rows)
        for name, term in aggregates.items()
    }


def masked_once(aggregates: Mapping[str, Term]) -> dict[str, Term]:
    """Apply a condition that several aggregates share once, to a column, and not in each of them.

    SQL's arithmetic carries a null through, and its aggregates skip one. So `sum(y − p)` over some
    rows is `sum(masked − p)` over all, where `masked` is y in those rows and null in the others.
    Only this file can translate "masked", and an aggregate with no condition.
    """
    sharing = defaultdict(list)
    for name, term in aggregates.items():
        if term.op in ("sum", "min", "max") and term.operands[1] is not ALWAYS:
            sharing[_carrier(term.operands[0]), term.operands[1]].append(name)
    rewritten = dict(aggregates)
    for (column, rows), names in sharing.items():
        if column is not None and len(names) > 1:
            masked = {column: Term("masked", column, rows)}
            for name in names:
                term = aggregates[name]
                rewritten[name] = Term(term.op, substitute(term.operands[0], masked))
    return rewritten


def _carrier(value: Term) -> Term | None:
    """The first column whose null would make the value null."""
    carrying = walk([value], lambda term: term.operands if term.op in _CARRYING_NULL else ())
    return next((term for term in carrying if term.op == "number"), None)


def _log1p(value: nw.Expr) -> nw.Expr:
    """The quotient makes up for what 1 + value rounds away."""
    rounded = value + 1.0
    corrected = rounded.log() * (value / (rounded - 1.0))
    return nw.when((rounded == 1.0) | (value == math.inf)).then(value).otherwise(corrected)


def _floor(value: nw.Expr) -> nw.Expr:
    # Spark's floor is an Int64.
    return nw.when(value.abs() < ALL_WHOLE).then(value.floor().cast(nw.Float64)).otherwise(value)


def _float32(value: nw.Expr) -> nw.Expr:
    narrowed = value.cast(nw.Float32).cast(nw.Float64)
    return nw.when(value.abs() < FLOAT32_OVERFLOW).then(narrowed).otherwise(value * math.inf)


def _masked(value: nw.Expr, rows: nw.Expr | None = None) -> nw.Expr:
    return value if rows is None else nw.when(rows).then(value)


def _extreme(value: nw.Expr, rows: nw.Expr | None = None) -> nw.Expr:
    return _masked(value, ~value.is_nan() if rows is None else rows & ~value.is_nan())


_FUNCTIONS: dict[str, Callable[..., nw.Expr]] = COMMON_FUNCTIONS | {
    "log1p": _log1p,
    "largest": nw.max_horizontal,
    "floor": _floor,
    "float32": _float32,
    "where": lambda condition, then, otherwise: nw.when(condition).then(then).otherwise(otherwise),
    "always": lambda: nw.lit(True),
    "masked": _masked,
    "sum": lambda *operands: _masked(*operands).sum(),
    "min": lambda *operands: _extreme(*operands).min(),
    "max": lambda *operands: _extreme(*operands).max(),
    "example": lambda value, rows: _extreme(value, rows).max(),
}
_COMPARISONS = {"eq", "lt", "le"}
_EXTREMES = {"min", "max", "example"}
# These write their operands out more than once.
_REPEATING = {*_COMPARISONS, *_EXTREMES, "div", "sqrt", "log", "log1p", "floor", "float32"}


class Translation:
    """The expressions of some terms, and the query on which they hold."""

    def __init__(
        self,
        backend: Backend,
        query: Query,
        schema: Mapping[str, pl.DataType],
        roots: Sequence[Term],
    ) -> None:
        self._backend, self._schema = backend, schema
        self._expressions: dict[Term, nw.Expr] = {}
        self.query = query
        # narwhals will not aggregate a condition that reads no column.
        for stage in stages_of_columns(roots, _REPEATING, required=("bin", "always")):
            self._add_columns(stage)

    def __getitem__(self, term: Term) -> nw.Expr:
        if term not in self._expressions:
            self._expressions[term] = self._translate(term)
        return self._expressions[term]

    def _add_columns(self, terms: Sequence[Term]) -> None:
        # Columns are only ever added, so their count gives names that are free.
        taken = len(self.query.columns)
        names = {term: f"part{taken + index}" for index, term in enumerate(terms)}
        if len(terms) > self._backend.most_loose_columns and all(t.op != "bin" for t in terms):
            self._add_struct(f"parts{taken}", names)
            return
        columns: dict[str, nw.Expr] = {}
        for term, name in names.items():
            if term.op == "bin":
                columns |= {name: nw.lit(0, nw.Int64), f"{name}_of": self[term.args[0]]}
            else:
                columns[name] = self[term]
        self.query = self.query.with_columns(**columns)
        for term, name in names.items():
            self._expressions[term] = nw.col(name)
            if term.op == "bin":
                self._search(name, term.args[1])

    def _add_struct(self, column: str, fields: Mapping[Term, str]) -> None:
        packed = nw.struct([self[term].alias(name) for term, name in fields.items()])
        self.query = self.query.with_columns(packed.alias(column))
        for term, name in fields.items():
            self._expressions[term] = nw.col(column).struct.field(name)

    def _search(self, place: str, edges: Sequence[float]) -> None:
        """Bisect. Both engines put NaN above infinity, which makes it the padding."""
        depth = len(edges).bit_length()
        padded = [*map(repr, map(float, edges)), *["NaN"] * (2**depth - 1 - len(edges))]
        listed = ",".join(padded)
        for power in reversed(range(depth)):
            self.query = self._backend.with_step(self.query, place, 2**power, listed, f"{place}_of")
        is_number = ~nw.col(f"{place}_of").is_nan()
        self.query = self.query.with_columns(nw.when(is_number).then(nw.col(place)).alias(place))

    def _translate(self, term: Term) -> nw.Expr:
        match term.op, term.args:
            case "constant", (value,):
                return nw.lit(value, nw.Float64)
            case "number", (alias,):
                return nw.col(alias).cast(nw.Float64)
            case "present", (alias,):
                is_given = ~nw.col(alias).is_null()
                is_float = self._schema[alias].is_float()
                return is_given & ~nw.col(alias).is_nan() if is_float else is_given
            case "matches", (alias, label):
                return _is_label(alias, self._schema[alias], label).fill_null(False)
            case "contains", (alias, label):
                element = self._backend.as_element(label, self._schema[alias])
                return nw.col(alias).list.contains(element).fill_null(False)
            case "sum", _ if term is ROW_COUNT:
                return nw.len().cast(nw.Float64)
            case "sum", (value, rows) if value is ONE:
                # Counting is quicker than adding, and rows left out share the count of the rest.
                if (others := counted_by_its_opposite(rows)) is not None:
                    return nw.len().cast(nw.Float64) - self[total(1, others)]
                return nw.when(self[rows]).then(1).count().cast(nw.Float64)
            case op, (left, right) if op in _COMPARISONS:
                holds = _FUNCTIONS[op](self[left], self[right])
                # Both engines take NaN for the greatest number, and for equal to itself.
                is_known = right.op == "constant" and not math.isnan(right.args[0])
                return holds if is_known else holds & ~self[right].is_nan()
        return _FUNCTIONS[term.op](*(self[operand] for operand in term.operands))


def _is_label(alias: str, dtype: pl.DataType, label: Hashable) -> nw.Expr:
    values = nw.col(as_text(alias) if isinstance(dtype, pl.Enum) else alias)
    if isinstance(dtype, pl.Null):
        return ~values.is_null()
    if isinstance(label, OtherSpellings):
        # The first character spares most rows the regular expression, which is far slower.
        may_be = (values < nw.lit("!")) | (values > nw.lit("~"))
        for initial in label.initials:
            may_be |= values.str.starts_with(initial)
        may_be &= values != nw.lit(label.label)
        return nw.when(may_be).then(values.str.contains(label.pattern))
    if kind_of(dtype) == "text":
        return values == nw.lit(str(label))
    if isinstance(label, int) and (dtype.is_integer() or dtype.is_decimal()):
        return values == int(label)
    if isinstance(label, int | float):
        return values.cast(nw.Float64) == float(label)
    return values == nw.lit(label)  # type: ignore[arg-type]
