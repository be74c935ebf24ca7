"""One call's work on one engine: it gathers aggregates into passes, runs checks, and remembers.

Whatever is asked for with `schedule` waits for the next pass, so that all the metrics and checks of
a call share it. `run_pending` makes that pass. So may `group_values`, `cells`, `summary` and
`rows`, for a result that is not yet known, and then they raise the error of any waiting check.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import Any, ClassVar, Protocol, TypeVar

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats, Ints
from frame_metrics._core.columns import GROUP, Column
from frame_metrics._core.terms import Term, combine
from frame_metrics._engines.contract import CellKey, Cells, Engine, Pass
from frame_metrics._engines.memory import MemoryEngine
from frame_metrics._engines.regrouping import rolled_up
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.implementations import implementation

S = TypeVar("S", covariant=True)


class Summary(Hashable, Protocol[S]):
    """A request for something about the rows. Equal requests are computed once."""

    def compute(self, evaluation: Evaluation) -> S: ...


class SummaryOfRows:
    """Marks a summary that reads the rows and makes no pass. The first pass then runs before it."""


class Check:
    """A hashable rule on the rows. Its `examples` are aggregates that go with the next pass."""

    # Whether it can be judged on only some groups. The check that a label occurs at all cannot.
    holds_for_any_part: ClassVar[bool] = True
    # Whether its verdict needs more than the examples, so that `judge` must get an evaluation.
    looks_further: ClassVar[bool] = False

    @property
    def examples(self) -> tuple[Term, ...]:
        return ()

    def refused_rows(self, by: Sequence[CellKey]) -> Term | None:
        """The rows that it refuses for their value in one of these keys, as `Pass.refused`."""
        return None

    def judge(self, found: Sequence[float | None], evaluation: Evaluation | None) -> None:
        """Raise or warn if the examples show a fault. Native aggregates have no evaluation."""
        raise NotImplementedError


class Checking(Enum):
    """Which checks an evaluation runs."""

    ALL = auto()
    # polars may give a bare expression some of the groups at a time.
    THOSE_FOR_ANY_PART = auto()
    # For rows that have passed them before: a total, a slice, a resample.
    NONE = auto()

    def includes(self, check: Check) -> bool:
        if self is Checking.THOSE_FOR_ANY_PART:
            return check.holds_for_any_part
        return self is Checking.ALL


class Evaluation:
    # In a total or a subtotal: the evaluation of the groups that it pools.
    of_groups: Evaluation | None = None

    def __init__(
        self,
        engine: Engine,
        checking: Checking = Checking.ALL,
        decoders: Mapping[str, Callable[[pl.Series], Any]] | None = None,
    ) -> None:
        """`decoders` has, for each key that a host passed as codes, the way back to its values."""
        self._engine = engine
        self._checking = checking
        self._decoders = decoders or {}
        self._splits: dict[tuple[str, ...], Evaluation] = {}
        self._rows: Rows | None = None
        self._waiting_aggregates: dict[Term, None] = {}
        self._waiting_checks: dict[Check, None] = {}
        self._group_values: dict[Term, Floats] = {}
        self._cells: dict[Pass, Cells] = {}
        self._summaries: dict[Summary[Any], Any] = {}

    @classmethod
    def of_rows(cls, rows: Rows, checking: Checking = Checking.ALL) -> Evaluation:
        return cls(MemoryEngine(rows), checking)

    @property
    def engine(self) -> Engine:
        return self._engine

    @property
    def finest(self) -> Evaluation:
        """The evaluation of the groups that the engine sums, of which these groups are made."""
        return self

    @property
    def keys(self) -> tuple[str, ...]:
        return self.engine.keys

    @property
    def key_table(self) -> pl.DataFrame:
        self._find_groups()
        return self.engine.key_table

    @property
    def n_groups(self) -> int:
        self._find_groups()
        return self.engine.n_groups

    @property
    def has_coded_keys(self) -> bool:
        """Whether the key table may hold codes, so that only `key_values` gives the keys."""
        return bool(self._decoders)

    def key_values(
        self, keys: Sequence[str] | None = None, groups: Ints | None = None
    ) -> list[tuple[Any, ...]]:
        """Each group's keys as the caller knows them. Groups that are only numbered have none."""
        keys = [key for key in (self.keys if keys is None else keys) if key != GROUP]
        if not keys:
            return [()] * (self.n_groups if groups is None else len(groups))
        decoders = dict.fromkeys(self.keys, _hashable) | dict(self._decoders)
        table = self.key_table if groups is None else self.key_table[groups]
        columns = [decoders[key](table[key]) for key in keys]
        return list(zip(*columns, strict=True))

    def split_by(self, keys: tuple[str, ...]) -> Evaluation:
        """With further keys, unless it has them. The rows must have passed their checks."""
        if set(keys) <= set(self.keys):
            return self
        if keys not in self._splits:
            engine = self.engine.split_by(keys)
            self._splits[keys] = type(self)(engine, Checking.NONE, self._decoders)
        return self._splits[keys]

    def on_other_rows(self, rows: Rows) -> Evaluation:
        """For rows that are made from these, and have some of their keys."""
        return Evaluation(MemoryEngine(rows), self._checking, self._decoders)

    def in_parts(self) -> Iterator[tuple[Ints, Evaluation]] | None:
        """Some groups at a time, where their rows overlap too much to be written out at once."""
        return None

    def with_group_values(self, values: Mapping[str, Floats]) -> Evaluation:
        """For a second pass, over more columns that each hold one value a group."""
        return type(self.finest)(self.engine.with_group_values(values), Checking.NONE)

    def schedule(self, aggregates: Iterable[Term] = (), checks: Iterable[Check] = ()) -> None:
        """Have the next pass, whatever it is for, compute these aggregates and run these checks."""
        self._waiting_aggregates.update(dict.fromkeys(aggregates))
        for check in filter(self._checking.includes, checks):
            self._waiting_checks[check] = None
            self._waiting_aggregates.update(dict.fromkeys(_examples(check)))

    def run_pending(self) -> None:
        """Make the pass for what is scheduled, if anything is."""
        if self._waiting_aggregates or self._waiting_checks:
            self._make_pass(Pass((), ()))

    def check_now(self, checks: Iterable[Check]) -> None:
        self.schedule(checks=checks)
        self.run_pending()

    def group_values(self, aggregate: Term) -> Floats:
        """An aggregate's value in each group."""
        if aggregate not in self._group_values:
            self._waiting_aggregates[aggregate] = None
            self.run_pending()
        return self._group_values[aggregate]

    def in_one_pass(self, aggregates: Iterable[Term]) -> list[Floats]:
        """Several aggregates' values in each group."""
        self.schedule(listed := list(aggregates))
        return [self.group_values(term) for term in listed]

    def cells(self, by: tuple[CellKey, ...], aggregates: tuple[Term, ...]) -> Cells:
        """Aggregates for each combination of group and further keys that occurs."""
        if not by:
            values = dict(zip(aggregates, self.in_one_pass(aggregates), strict=True))
            return Cells(np.arange(self.n_groups), (), values)
        request = Pass(by, aggregates)
        if request not in self._cells:
            self._make_pass(request)
        return self._cells[request]

    def summary(self, request: Summary[S]) -> S:
        if request not in self._summaries:
            self._summaries[request] = self.finest._compute(request, self)
        result: S = self._summaries[request]
        return result

    def rows(self, purpose: str, way_out: str = "") -> Rows:
        """The rows themselves, checked, for work that no aggregate can do.

        Spark and DuckDB refuse with an error that has the purpose, and the way out if there is one.
        """
        if self._rows is None:
            self._rows = self.engine.rows(purpose, way_out)
        if self._waiting_checks:
            self.run_pending()
        return self._rows

    def labels(self, column: Column) -> list[Any]:
        """A column's distinct values, in order. It costs a pass, so it is for error messages."""
        cells = self.finest.engine.pooled().aggregate(Pass((column.alias,), ()))
        return cells.keys[0].drop_nulls().to_list()

    def _compute(self, request: Summary[S], asking: Evaluation) -> S:
        """A summary for `asking`: this evaluation, or one whose groups are made of these."""
        in_engine = implementation(request, type(self.engine))
        if in_engine is None:
            return request.compute(asking)
        self.engine.expect_rereading()
        result: S = in_engine(request, asking, asking.engine)
        self.run_pending()
        return result

    def _find_groups(self) -> None:
        """An engine that needs a pass to find them should make the scheduled one."""
        if self.keys and not self.engine.knows_groups:
            self.run_pending()

    def _make_pass(self, request: Pass) -> None:
        """Compute the request and all that is scheduled, remember it, and judge the checks."""
        checks = list(self._waiting_checks)
        scheduled = [term for term in self._waiting_aggregates if term not in self._group_values]
        self._waiting_checks, self._waiting_aggregates = {}, {}
        if request.by:
            aggregates = tuple(dict.fromkeys((*request.aggregates, *scheduled)))
            faults = [rows for c in checks if (rows := c.refused_rows(request.by)) is not None]
            refused = combine(operator.or_, faults) if faults else None
            cells = self.engine.aggregate(Pass(request.by, aggregates, refused))
            self._cells[request] = cells
            for term in scheduled:
                values = rolled_up(term, cells.values[term], cells.group, self.n_groups)
                self._group_values[term] = values
        elif scheduled:
            cells = self.engine.aggregate(Pass((), tuple(scheduled)))
            self._group_values |= {term: cells.values[term] for term in scheduled}
        for check in checks:
            check.judge([first_found(self._group_values[term]) for term in _examples(check)], self)


def first_found(examples: Floats) -> float | None:
    """One of the values of an `example` aggregate, if any row met its condition."""
    value = float(examples[0] if len(examples) == 1 else np.fmax.reduce(examples, initial=np.nan))
    return None if math.isnan(value) else value


def _hashable(values: pl.Series) -> list[Any]:
    return [*map(repr, values.to_list())] if values.dtype.is_nested() else values.to_list()


@lru_cache(maxsize=1024)
def _examples(check: Check) -> tuple[Term, ...]:
    """Building these terms anew would be a fifth of a small call."""
    return check.examples
