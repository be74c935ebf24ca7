"""What every host offers: the columns of one call in, and its result out."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeAlias, TypeGuard

import polars as pl

from frame_metrics._core.columns import GROUP, Column
from frame_metrics._core.errors import MetricsError, quote
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import PREDICTION, ColumnsByLabel, ColumnSet, Role

# Computes a result whose first column is GROUP. The host puts the keys in its place.
Compute: TypeAlias = Callable[[Evaluation], pl.DataFrame]
# Computes new columns with one value for each row.
Annotate: TypeAlias = Callable[[Rows], pl.DataFrame]


class Selection(ABC):
    """The columns that one call takes from the caller's frame, gathered one by one."""

    is_lazy = False

    def __init__(self) -> None:
        self.keys: list[Column] = []
        self._labelled: dict[tuple[type, Hashable], Column] = {}
        self._count = 0
        # The keys as the caller gave them, to group another frame alike.
        self.by: object = None

    @abstractmethod
    def _add_label(self, label: Hashable, alias: str) -> Column: ...

    @abstractmethod
    def _add_expression(self, expression: pl.Expr, alias: str) -> Column: ...

    @abstractmethod
    def _expand(self, expression: pl.Expr) -> list[Any]:
        """The labels or single expressions that a selector or a pattern stands for."""

    @abstractmethod
    def _unnest(self, column: Column) -> list[Column]:
        """The elements of a column of embeddings."""

    @abstractmethod
    def evaluation(self) -> Evaluation:
        """A new evaluation of the columns taken so far."""

    @abstractmethod
    def table(self, compute: Compute) -> Any:
        """The result as a frame of the caller's kind, keys first."""

    @abstractmethod
    def annotated(self, compute: Annotate, schema: pl.Schema | None = None) -> Any:
        """The caller's rows with more columns. A LazyFrame must be told their `schema`."""

    def column(self, spec: object) -> Column:
        """Take one column, given by label or as a polars expression."""
        if isinstance(spec, pl.Expr):
            expanded = self.expand(spec)
            if len(expanded) != 1:
                raise MetricsError(
                    f"{spec} stands for {len(expanded)} columns where one belongs. "
                    "Name one column, or give several models as a list."
                )
            if isinstance(expanded[0], pl.Expr):
                return self._add_expression(expanded[0], self._alias())
            spec = expanded[0]
        if spec is None or not is_hashable(spec):
            raise no_column(spec)
        if (type(spec), spec) not in self._labelled:
            self._labelled[type(spec), spec] = self._add_label(spec, self._alias())
        return self._labelled[type(spec), spec]

    def expand(self, specs: object) -> list[Any]:
        """One spec for each column in a label, an expression, a selector or a list of them."""
        return [
            single
            for spec in (specs if self.is_list(specs) else [specs])  # type: ignore[attr-defined]
            for single in (self._expand(spec) if _is_many(spec) else [spec])
        ]

    def is_list(self, specs: object) -> bool:
        return isinstance(specs, list | tuple)

    def features(self, specs: object) -> tuple[Column, ...]:
        return self._flattened([self.column(spec) for spec in self.expand(specs)])

    def _flattened(self, columns: Sequence[Column]) -> tuple[Column, ...]:
        if not columns:
            raise MetricsError("features holds no column. Give at least one.")
        return tuple(
            feature
            for column in columns
            for feature in (
                self._unnest(column) if isinstance(column.dtype, pl.Array | pl.List) else [column]
            )
        )

    def key(self, spec: object) -> Column:
        """Take a column to group by. A host may pass it as codes."""
        return self.ordering(spec)

    def ordering(self, spec: object) -> Column:
        """Take a column that puts rows in order."""
        column = self.column(spec)
        if isinstance(column.dtype, pl.Object):
            raise MetricsError(f"{column} holds Python objects. Convert it to group or sort by it.")
        return column

    def time(self, spec: object) -> Column:
        """Take the times of a series, with the distances between them."""
        return self.ordering(spec)

    def time_key(self, spec: object) -> Column:
        """Take a key whose order is that of time. Text stays text, so that it can be checked."""
        return self.key(spec)

    def axis(self, spec: object) -> Column:
        """Take a column to draw along."""
        return self.column(spec)

    def group_by(self, by: object) -> None:
        self.by = by
        specs = [] if by is None else self.expand(by)
        if not specs and by is not None and (isinstance(by, pl.Expr) or len(by)):  # type: ignore[arg-type]
            raise MetricsError(f"by={by} matches no column.")
        self.keys = [self.key(spec) for spec in specs]

    def columns_in(self, role: Role, spec: object) -> Column | ColumnSet:
        """Take what the caller gave for one role of one model."""
        if role.is_many:
            return ColumnSet(tuple(enumerate(self.features(spec))))
        if isinstance(spec, ColumnsByLabel) and role == PREDICTION:
            labelled = tuple((label, self.column(own)) for label, own in spec._columns.items())
            return ColumnSet(labelled, type(spec))
        return self.column(spec)

    def _alias(self) -> str:
        self._count += 1
        return f"c{self._count}"

    def _key_aliases(self) -> list[str]:
        return [key.alias for key in self.keys]

    def _split_keys(
        self, evaluation: Evaluation, result: pl.DataFrame
    ) -> tuple[list[pl.Series], pl.DataFrame]:
        """Each result row's keys, and the rest of it."""
        # Here `drop` and `gather` would each plan a query, which is much of a small call.
        values = result.clone()
        groups = values.drop_in_place(GROUP).cast(pl.get_index_type())
        refuse_clashes([key.name for key in self.keys], values.columns)
        return [evaluation.key_table.get_column(key.alias)[groups] for key in self.keys], values

    def _with_keys(self, compute: Compute) -> Compute:
        """The computation, giving a polars frame under the caller's key names."""

        def keyed(evaluation: Evaluation) -> pl.DataFrame:
            keys, values = self._split_keys(evaluation, compute(evaluation))
            for place, (own, key) in enumerate(zip(keys, self.keys, strict=True)):
                values.insert_column(place, own.alias(str(key.name)))
            return values

        return keyed


def refuse_clashes(keys: Sequence[Hashable], outputs: Sequence[str]) -> None:
    for name, count in Counter([*keys, *outputs]).items():
        if count > 1:
            clash = "a column of the result" if name in outputs else "another key"
            raise MetricsError(
                f"the key {quote(name)} has the same name as {clash}. Rename it, for example with "
                f'by=pl.col({quote(name)}).alias("{name}_key").'
            )


def no_column(spec: object) -> MetricsError:
    is_several = isinstance(spec, list | dict)
    way_out = "Only one belongs here." if is_several else "Put the values in the frame first."
    return MetricsError(
        "a column is given by its label or as a polars expression, not as "
        f"{type(spec).__name__}. {way_out}"
    )


def is_hashable(spec: object) -> TypeGuard[Hashable]:
    try:
        hash(spec)
    except TypeError:
        return False
    return True


def _is_many(spec: object) -> bool:
    return isinstance(spec, pl.Expr) and (
        isinstance(spec, pl.selectors.Selector) or spec.meta.has_multiple_outputs()
    )
