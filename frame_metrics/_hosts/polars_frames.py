"""polars DataFrames and LazyFrames, in and out."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, cast

import polars as pl

from frame_metrics._core.arrays import Ints
from frame_metrics._core.columns import GROUP, Column, kind_of
from frame_metrics._core.errors import MetricsError, quote, unknown
from frame_metrics._engines.contract import Engine
from frame_metrics._engines.grain import Grain
from frame_metrics._engines.lazy import LazyEngine, lazy_result
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._hosts.elements import as_arrays, require_lists
from frame_metrics._hosts.given_values import as_series, of_length
from frame_metrics._hosts.lookups import in_memory, in_query
from frame_metrics._hosts.selection import Annotate, Compute, Selection


class EagerSelection(Selection):
    """Columns held in memory."""

    def __init__(self) -> None:
        super().__init__()
        self._columns: dict[str, pl.Series] = {}

    def rows(self) -> Rows:
        for lookup, taken in self._lookups.items():
            self._columns |= in_memory(lookup, taken, self._columns)
        return Rows(self._columns, self._key_aliases())

    def evaluation(self) -> Evaluation:
        return Evaluation.of_rows(self.rows())

    def _rows_to_annotate(self) -> Rows:
        return Rows(self._columns, self._keys_for_each_row())

    def _add_steps(self, time: Column, grain: Grain, alias: str) -> Column:
        steps = self._columns[time.alias].to_frame().select(grain.start_of(pl.col(time.alias)))
        return self._keep(steps.to_series(), time.name, alias)

    def _add_parts(self, together: Sequence[Column], count: int, alias: str) -> Column:
        parts = _dealt(pl.col, together, self.shown_keys, count)
        return self._keep(pl.DataFrame(self._columns).select(parts).to_series(), "part", alias)

    def _keep(self, values: pl.Series, name: Hashable, alias: str) -> Column:
        # Many methods of a Series would take a name such as "^a$" for a pattern.
        self._columns[alias] = values = values.alias(alias)
        is_text = kind_of(values.dtype) == "text"
        return Column(alias, name, values.dtype, weakref.ref(values) if is_text else None)

    def _width(self, column: Column) -> int:
        return next(iter(self._columns[column.alias].list.len().drop_nulls().head(1)), 1)

    def _elements(self, column: Column, width: int, fault: str) -> list[Column]:
        arrays = as_arrays(self._columns[column.alias], column.name, width, fault)
        if column not in self._labelled.values():
            del self._columns[column.alias]
        elements = arrays.arr.to_struct().struct.unnest()
        return [self._keep(element, column.name, self._alias()) for element in elements]


class DataFrameSelection(EagerSelection):
    def __init__(self, frame: pl.DataFrame) -> None:
        super().__init__()
        self._frame = frame

    def annotated(self, compute: Annotate, schema: pl.Schema | None = None) -> pl.DataFrame:
        return self._frame.with_columns(compute(self._rows_to_annotate()).get_columns())

    def _add_label(self, label: Hashable, alias: str) -> Column:
        values = self._frame.get_column(label, default=None) if isinstance(label, str) else None
        if values is None:
            raise unknown("column", label, self._frame.columns)
        return self._keep(values, label, alias)

    def _add_expression(self, expression: pl.Expr, alias: str) -> Column:
        return self._keep(evaluate(self._frame, expression), name_of(expression), alias)

    def _add_values(self, values: Any, name: Hashable, alias: str) -> Column:
        return self._keep(of_length(as_series(values, name), name, self._frame.height), name, alias)

    def _expand(self, expression: pl.Expr) -> list[Any]:
        return expand(self._frame.lazy(), expression)


class InputSelection(DataFrameSelection):
    """The inputs of a bare expression, under stand-in labels. Features come as one struct."""

    def __init__(self, frame: pl.DataFrame, names: Mapping[str, str], groups: Ints | None) -> None:
        super().__init__(frame)
        self._names = names
        # The stand-in label of each alias.
        self.labels: dict[str, str] = {}
        if groups is not None:
            self.apart = [self._keep(pl.Series(groups), GROUP, self._alias())]

    @property
    def has_derived_columns(self) -> bool:
        """Whether some columns are none of the expression's inputs."""
        return bool(self._lookups or self._split_lists)

    def features(self, specs: object) -> tuple[Column, ...]:
        fields = self._frame.get_column(str(specs)).struct.unnest()
        return self._flattened([self._keep(field, field.name, self._alias()) for field in fields])

    def _add_label(self, label: Hashable, alias: str) -> Column:
        self.labels[alias] = str(label)
        return self._keep(self._frame.get_column(str(label)), self._names[str(label)], alias)


class LazySelection(Selection):
    is_lazy = True

    def __init__(self, frame: pl.LazyFrame) -> None:
        super().__init__()
        self._frame = frame
        self._schema = frame.collect_schema()
        self._expressions: dict[str, pl.Expr] = {}

    def evaluation(self) -> Evaluation:
        return Evaluation(LazyEngine(self._selected(), self._key_aliases()))

    def evaluation_of_rows(self) -> Evaluation:
        return Evaluation.of_rows(Rows(self._selected().collect().to_dict(), self._key_aliases()))

    def table(self, compute: Compute) -> pl.LazyFrame:
        def table_on(engine: Engine) -> Any:
            return self._table_of(Evaluation(engine), compute)

        return lazy_result(self._selected(), self._key_aliases(), table_on)

    def annotated(self, compute: Annotate, schema: pl.Schema | None = None) -> pl.LazyFrame:
        assert schema is not None
        keys = self._keys_for_each_row()
        selected = pl.struct(column.alias(alias) for alias, column in self._expressions.items())
        added = selected.map_batches(
            lambda batch: compute(Rows(batch.struct.unnest().to_dict(), keys)).to_struct(),
            pl.Struct(schema),
        )
        return self._frame.with_columns(added.struct.unnest())

    def _selected(self) -> pl.LazyFrame:
        # with_columns stretches a constant, such as a baseline prediction, over the rows.
        selected = self._frame.with_columns(**self._expressions).select(list(self._expressions))
        return in_query(self._lookups, selected)

    def _add_label(self, label: Hashable, alias: str) -> Column:
        if not isinstance(label, str) or label not in self._schema:
            raise unknown("column", label, self._schema)
        # By position, since pl.col would take "*" or "^a$" for a pattern.
        self._expressions[alias] = pl.nth(self._schema.names().index(label))
        return Column(alias, label, self._schema[label])

    def _add_expression(self, expression: pl.Expr, alias: str) -> Column:
        with _naming_faults(expression, self._schema.names):
            (dtype,) = self._frame.select(expression).collect_schema().dtypes()
        self._expressions[alias] = expression
        return Column(alias, name_of(expression), dtype)

    def _add_values(self, values: Any, name: Hashable, alias: str) -> Column:
        series = as_series(values, name)
        # As a literal, one value would be stretched over all the rows.
        self._expressions[alias] = pl.int_range(pl.len()).map_batches(
            lambda rows: of_length(series, name, len(rows)), series.dtype
        )
        return Column(alias, name, series.dtype)

    def _add_steps(self, time: Column, grain: Grain, alias: str) -> Column:
        self._expressions[alias] = grain.start_of(self._expressions[time.alias])
        return Column(alias, time.name, grain.dtype)

    def _add_parts(self, together: Sequence[Column], count: int, alias: str) -> Column:
        parts = _dealt(self._expressions.__getitem__, together, self.shown_keys, count)
        self._expressions[alias] = parts
        return Column(alias, "part", pl.Int64())

    def _expand(self, expression: pl.Expr) -> list[Any]:
        return expand(self._frame, expression)

    def _width(self, column: Column) -> int:
        raise MetricsError(
            f"{column} holds lists, whose length a LazyFrame does not know. "
            f"Convert it with pl.col({quote(column.name)}).list.to_array(width)."
        )

    def _elements(self, column: Column, width: int, fault: str) -> list[Column]:
        require_lists(column.name, column.dtype, width)
        assert isinstance(column.dtype, pl.List | pl.Array)
        lists, inner = self._expressions.pop(column.alias), cast(pl.DataType, column.dtype.inner)
        if isinstance(column.dtype, pl.Array):
            elements = [lists.arr.get(index) for index in range(width)]
        else:
            elements = [lists.list.get(index, null_on_oob=True) for index in range(width)]
            # Only the rows show the lengths, so the first element checks them for all.
            elements[0] = lists.map_batches(
                lambda batch: as_arrays(batch, column.name, width, fault).arr.get(0),
                inner,
                is_elementwise=True,
            )
        aliases = [self._alias() for _ in elements]
        self._expressions |= dict(zip(aliases, elements, strict=True))
        return [Column(alias, column.name, inner) for alias in aliases]


def _dealt(
    column: Callable[[str], pl.Expr], together: Sequence[Column], keys: Sequence[str], count: int
) -> pl.Expr:
    """Multiples of the golden ratio fill the parts evenly, and follow no cycle in the rows."""
    number = pl.int_range(pl.len())
    if together:
        number = pl.struct(column(key.alias).alias(key.alias) for key in together).rank("dense")
    elif keys:
        # So that a group or a model is dealt alike, whatever other rows the frame has.
        number = number.over([column(key).alias(key) for key in keys])
    return (number * ((5**0.5 - 1) / 2) * count).cast(pl.Int64) % count


def name_of(expression: pl.Expr) -> str:
    return expression.meta.output_name(raise_if_undetermined=False) or str(expression)


def evaluate(frame: pl.DataFrame, expression: pl.Expr) -> pl.Series:
    """An expression's value in each row of a frame."""
    with _naming_faults(expression, lambda: frame.columns):
        return frame.with_columns(value=expression).get_column("value")


def expand(frame: pl.LazyFrame, expression: pl.Expr) -> list[Any]:
    """The labels that a selector matches, or one expression for each output of another kind."""
    with _naming_faults(expression, frame.collect_schema().names):
        names = frame.select(expression).collect_schema().names()
    if isinstance(expression, pl.selectors.Selector) or expression.meta.is_column_selection():
        return names
    if len(names) == 1:
        return [expression]
    # Renamed, since a field called "*" would be taken for a pattern.
    fields = pl.struct(expression).struct.rename_fields([str(i) for i in range(len(names))])
    return [fields.struct.field(str(index)).alias(name) for index, name in enumerate(names)]


@contextmanager
def _naming_faults(expression: pl.Expr, columns: Callable[[], Sequence[str]]) -> Iterator[None]:
    try:
        yield
    except pl.exceptions.PolarsError as error:
        for name in expression.meta.root_names():
            if name not in columns():
                raise unknown("column", name, columns()) from None
        raise MetricsError(f"{expression} gives no column of this frame: {error}") from error
