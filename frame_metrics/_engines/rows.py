"""What every engine offers: a call's rows, aggregated by group."""

from __future__ import annotations

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Protocol, Self, TypeAlias, TypeVar

import numpy as np
import polars as pl

from frame_metrics._arrays import Floats, Ints, sum_by
from frame_metrics._columns import Column
from frame_metrics._engines.factorize import combine_codes, factorize
from frame_metrics._terms import Term

if TYPE_CHECKING:
    from frame_metrics._engines.memory import MemoryRows

S = TypeVar("S", covariant=True)
# A further key within the groups: a column's alias, or a term such as a bin.
CellKey: TypeAlias = str | Term


class Summary(Protocol[S]):
    """A hashable request for something about the rows. Equal requests are computed once."""

    def compute(self, rows: Rows) -> S: ...


class Check(Protocol):
    """A rule on the rows. Its `example` aggregates travel with the first pass over them."""

    def __hash__(self) -> int: ...

    @property
    def examples(self) -> tuple[Term, ...]: ...

    def judge(self, found: Sequence[float | None], rows: Rows | None) -> None:
        """Raise if the examples show a fault. A bare expression has no `rows` to look into."""


@dataclass(frozen=True)
class Cells:
    """Aggregates for each combination of group and further keys that occurs, in sorted order."""

    group: Ints
    keys: Sequence[pl.Series]
    values: Mapping[Term, Floats]


class Rows(ABC):
    """The columns that a call uses, under their aliases, in groups numbered in key order."""

    # Whether these are all of the caller's rows. A bare expression may be given some groups only.
    is_whole = True
    # Whether this is a run on no rows, made to learn the schema of a lazy result.
    is_rehearsal = False

    def __init__(self, schema: Mapping[str, pl.DataType], keys: Sequence[str]) -> None:
        self.schema = schema
        self.keys = tuple(keys)
        # For keys that a host passed as codes: the values that they stand for.
        self.decoders: Mapping[str, Callable[[pl.Series], Any]] = {}
        self.unpooled: Self | None = None
        self._forget()

    def _forget(self) -> None:
        self._expected: dict[Term, None] = {}
        self._checks: dict[Check, None] = {}
        self._totals: dict[Term, Floats] = {}
        self._cells: dict[tuple[Any, ...], Cells] = {}
        self._summaries: dict[Summary[Any], Any] = {}

    @abstractmethod
    def _aggregate(self, by: tuple[CellKey, ...], aggregates: tuple[Term, ...]) -> Cells:
        """Make one pass. Every group is in the result, even if no row meets a condition."""

    @property
    @abstractmethod
    def key_table(self) -> pl.DataFrame:
        """A row of keys for each group."""

    @abstractmethod
    def with_group_values(self, values: Mapping[str, Floats]) -> Self:
        """These rows with more columns, each holding one value a group."""

    @abstractmethod
    def in_memory(self, purpose: str) -> MemoryRows:
        """The rows themselves, checked, for work that no aggregate can do."""

    @property
    def n_groups(self) -> int:
        return self.key_table.height if self.keys else 1

    def key_values(self) -> list[tuple[Any, ...]]:
        """Each group's keys as the caller knows them."""
        columns = [
            self.decoders[key.name](key) if key.name in self.decoders else _hashable(key)
            for key in (self.key_table if self.keys else ())
        ]
        return list(zip(*columns, strict=True)) if self.keys else [()]

    def fresh(self) -> Self:
        """The same rows and groups, with nothing remembered about them."""
        rows = copy.copy(self)
        rows._forget()
        return rows

    def pooled(self) -> Self:
        """All rows as one group. What the groups have already summed is added up, not reread."""
        rows = self.fresh()
        rows.keys, rows.unpooled = (), self
        return rows

    def expect(self, aggregates: Iterable[Term] = (), checks: Iterable[Check] = ()) -> None:
        """Have the next pass, whatever it is for, compute these aggregates and run these checks."""
        self._expected.update(dict.fromkeys(aggregates))
        if self.unpooled is None:
            for check in checks:
                self._checks[check] = None
                self._expected.update(dict.fromkeys(_examples(check)))

    def settle(self) -> None:
        """Make the pass for what is expected, if anything is."""
        if self._expected or self._checks:
            self.cells((), ())

    def total(self, aggregate: Term) -> Floats:
        """An aggregate's value in each group."""
        if aggregate not in self._totals:
            self._expected[aggregate] = None
            self.settle()
        return self._totals[aggregate]

    def cells(self, by: tuple[CellKey, ...], aggregates: tuple[Term, ...]) -> Cells:
        if (by, aggregates) in self._cells:
            return self._cells[by, aggregates]
        riders, checks = self._take_expected(), self._checks
        self._checks = {}
        if self.unpooled and (grouped := self.unpooled._cells.get((by, aggregates))):
            cells = _pool(grouped, aggregates)
            self.expect(riders)
        elif by or riders:
            cells = self._aggregate(by, tuple(dict.fromkeys((*aggregates, *riders))))
            for term in riders:
                values = cells.values[term]
                self._totals[term] = (
                    _roll_up(term, values, cells.group, self.n_groups) if by else values
                )
        else:
            cells = Cells(np.arange(self.n_groups), (), {})
        if by:
            self._cells[by, aggregates] = cells
        for check in checks:
            found = [first_found(self._totals[term]) for term in _examples(check)]
            check.judge(found, self)
        return cells

    def _take_expected(self) -> list[Term]:
        """The expected aggregates that need a pass."""
        expected, self._expected = self._expected, {}
        if self.unpooled:
            for term in expected.keys() & self.unpooled._totals.keys():
                values = self.unpooled._totals[term]
                self._totals[term] = _roll_up(term, values, np.zeros(len(values), np.int64), 1)
        return [term for term in expected if term not in self._totals]

    def summary(self, request: Summary[S]) -> S:
        if request not in self._summaries:
            self._summaries[request] = request.compute(self)
        result: S = self._summaries[request]
        return result

    def labels(self, column: Column) -> list[Any]:
        """A column's distinct values, in order. It costs a pass, so it is for error messages."""
        rows = self.fresh().pooled()
        return rows._aggregate((column.alias,), ()).keys[0].drop_nulls().to_list()


def _hashable(values: pl.Series) -> list[Any]:
    return [*map(repr, values.to_list())] if values.dtype.is_nested() else values.to_list()


@lru_cache(maxsize=1024)
def _examples(check: Check) -> tuple[Term, ...]:
    """Building these terms anew would be a fifth of a small call."""
    return check.examples


def first_found(examples: Floats) -> float | None:
    value = float(examples[0] if len(examples) == 1 else np.fmax.reduce(examples, initial=np.nan))
    return None if value != value else value


def _roll_up(aggregate: Term, values: Floats, codes: Ints, size: int) -> Floats:
    if aggregate.op == "example":
        return values
    if aggregate.op == "sum":
        return sum_by(codes, values, size)
    extremes = np.full(size, np.nan)
    (np.fmin if aggregate.op == "min" else np.fmax).at(extremes, codes, values)
    return extremes


def _pool(cells: Cells, aggregates: Sequence[Term]) -> Cells:
    coded = [factorize(key) for key in cells.keys]
    codes, members = combine_codes([(codes, len(uniques)) for codes, uniques in coded])
    size = len(members[0])
    return Cells(
        np.zeros(size, np.int64),
        [uniques.gather(member) for (_, uniques), member in zip(coded, members, strict=True)],
        {term: _roll_up(term, cells.values[term], codes, size) for term in aggregates},
    )
