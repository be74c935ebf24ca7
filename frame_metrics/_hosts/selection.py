"""What every host offers: the columns of one call in, and its result out."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Sequence
from typing import Any, TypeAlias, TypeGuard

import polars as pl

from frame_metrics._core.columns import GROUP, KEPT_KEYS, Column
from frame_metrics._core.errors import MetricsError, quote
from frame_metrics._core.times.zones import zone_of
from frame_metrics._engines.dry_run import DryRunEngine
from frame_metrics._engines.grain import Grain
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.arrangement import Arrangement
from frame_metrics._evaluation.cutting import Cutting
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import ColumnSet, Role
from frame_metrics._evaluation.window import Window
from frame_metrics._hosts.elements import Element, Lists, wrong_length
from frame_metrics._hosts.given_values import holds_values
from frame_metrics._hosts.lookups import Lookup

# Computes a result whose first column is GROUP. The host puts the keys in its place.
Compute: TypeAlias = Callable[[Evaluation], pl.DataFrame]
# Computes new columns with one value for each row.
Annotate: TypeAlias = Callable[[Rows], pl.DataFrame]


class Selection(ABC):
    """The columns that one call takes from the caller's frame, gathered one by one."""

    is_lazy = False
    is_remote = False

    def __init__(self) -> None:
        self.keys: list[Column] = []
        self._labelled: dict[tuple[type, Hashable], Column] = {}
        self._count = 0
        # Whether some column was given as a Series or an array, which no second frame can have.
        self.has_given_values = False
        # In long form, the column that names each row's model.
        self.model: Column | None = None
        # The keys of the units that are scored apart and then averaged.
        self.units: list[Column] = []
        # Keys by which the engine sums too, though no result shows them.
        self.finer: list[Column] = []
        # The plain keys and units as the caller gave them, by alias, to group another frame alike.
        self.key_specs: dict[str, object] = {}
        self._window: tuple[str, Cutting] | None = None
        # Hidden keys, such as the groups of a bare expression, which must not share a lookup.
        self.apart: list[Column] = []
        # What the metrics of the call have prepared for each other, such as a second frame.
        self.shared: dict[Hashable, Any] = {}
        self._lookups: dict[Lookup, dict[str, Column]] = {}
        self._split_lists: dict[Lists, list[Column]] = {}

    @abstractmethod
    def _add_label(self, label: Hashable, alias: str) -> Column: ...

    @abstractmethod
    def _add_expression(self, expression: pl.Expr, alias: str) -> Column: ...

    @abstractmethod
    def _add_values(self, values: Any, name: Hashable, alias: str) -> Column:
        """A Series or an array, with a value for each row."""

    @abstractmethod
    def _add_steps(self, time: Column, grain: Grain, alias: str) -> Column:
        """The start of the step in which each time lies."""

    @abstractmethod
    def _add_parts(self, together: Sequence[Column], count: int, alias: str) -> Column:
        """A number below `count` for each row, as if at random, but the same in every reading."""

    @abstractmethod
    def _expand(self, expression: pl.Expr) -> list[Any]:
        """The labels or single expressions that a selector or a pattern stands for."""

    @abstractmethod
    def _width(self, column: Column) -> int:
        """The length of one of a column's lists, which the schema does not tell."""

    @abstractmethod
    def _elements(self, column: Column, width: int, fault: str) -> list[Column]:
        """The elements of lists of this length. `fault` words the error, with {} for another."""

    @abstractmethod
    def evaluation(self) -> Evaluation:
        """A new evaluation of the columns taken so far, in the finest groups of the call."""

    @abstractmethod
    def annotated(self, compute: Annotate, schema: pl.Schema | None = None) -> Any:
        """The caller's rows with more columns. A LazyFrame must be told their `schema`."""

    def groups(self, finest: Evaluation | None = None) -> Evaluation:
        """An evaluation in the groups that the result shows. By default it is a new one."""
        return self.arrangement.groups(finest or self.evaluation(), self.shown_keys)

    def result(self, groups: Evaluation, table: pl.DataFrame) -> Any:
        """A table as a frame of the caller's kind, with the keys in place of its column GROUP."""
        # Here `drop` and `gather` would each plan a query, which is much of a small call.
        values = table.clone()
        group = values.drop_in_place(GROUP).cast(pl.get_index_type())
        kept = values.drop_in_place(KEPT_KEYS) if KEPT_KEYS in values.columns else None
        keys = [
            groups.key_table.get_column(key.alias)[
                group if kept is None else group.set(kept <= place, None)
            ]
            for place, key in enumerate(self.keys)
        ]
        if self.model and "model" not in values.columns:
            names = groups.key_table[self.model.alias][group].cast(pl.String).alias("model")
            marks_of_totals = zip(values.columns, ("is_total", "level"), strict=False)
            values.insert_column(sum(name == mark for name, mark in marks_of_totals), names)
        labels = [spec for spec in self.key_specs.values() if isinstance(spec, str)]
        refuse_clashes([key.name for key in self.keys], values.columns, labels)
        return self._frame_of(keys, values)

    def table(self, compute: Compute) -> Any:
        """The result of a computation on the groups. A query first tries it on no rows."""
        return self._table_of(self.evaluation(), compute)

    def evaluation_of_rows(self) -> Evaluation:
        """As `evaluation`, for work that will ask for the rows. A query is then run only once."""
        return self.evaluation()

    def evaluation_beside(self, groups: Evaluation) -> Evaluation:
        """As `evaluation`, for a call's second frame. A dry run of the first reads neither."""
        found = self.evaluation()
        if isinstance(groups.finest.engine, DryRunEngine):
            found = Evaluation(DryRunEngine(found.engine.schema, found.keys))
        found.engine.expect_rereading()
        return found

    def looked_up(self, lookup: Lookup, name: str, description: str) -> Column:
        """Take a column of floats that the frame does not have. A lookup runs once for all."""
        taken = self._lookups.setdefault(lookup, {})
        if name not in taken:
            taken[name] = Column(self._alias(), name, pl.Float64(), description=description)
        return taken[name]

    def column(self, spec: object) -> Column:
        """Take one column, given by label, as a polars expression, or as its values."""
        if isinstance(spec, Element):
            return self._split(spec.lists)[spec.index]
        if not isinstance(spec, str) and holds_values(spec):
            name, self.has_given_values = getattr(spec, "name", None), True
            return self._add_values(spec, "array" if name in (None, "") else name, self._alias())
        if isinstance(spec, Window):
            raise MetricsError(
                "fm.window is a key for by= alone. Here, truncate the times instead, as with "
                'pl.col("time").dt.truncate("1w").'
            )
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
            is_several = isinstance(spec, list | dict)
            way_out = "Only one belongs here." if is_several else "Make it a Series or an array."
            raise MetricsError(
                "a column is given by its label, as a polars expression or as its values, not as "
                f"{type(spec).__name__}. {way_out}"
            )
        if (type(spec), spec) not in self._labelled:
            self._labelled[type(spec), spec] = self._add_label(spec, self._alias())
        return self._labelled[type(spec), spec]

    def _split(self, lists: Lists) -> list[Column]:
        if lists not in self._split_lists:
            # Under a new alias, so that the host can drop it once it is split.
            shared, self._labelled = self._labelled, {}
            column = self.column(lists.spec)
            self._labelled = shared
            self._split_lists[lists] = self._elements(
                column, lists.width, wrong_length(lists.width)
            )
        return self._split_lists[lists]

    def expand(self, specs: object) -> list[Any]:
        """One spec for each column in a label, an expression, a selector or a list of them."""
        return [
            single
            for spec in (specs if self.is_list(specs) else [specs])  # type: ignore[attr-defined]
            for single in (self._expand(spec) if _is_many(spec) else [spec])
        ]

    def expand_optional(
        self, argument: str, given: Any, *, may_be_empty: bool = False
    ) -> list[Any]:
        """As `expand`, with no specs for None. A selector that matches nothing is a mistake."""
        specs = [] if given is None else self.expand(given)
        if not specs and given is not None:
            is_empty_list = not isinstance(given, pl.Expr) and len(given) == 0
            if not (may_be_empty and is_empty_list):
                raise MetricsError(f"{argument}={given} matches no column.")
        return specs

    def is_list(self, specs: object) -> bool:
        return isinstance(specs, list | tuple)

    def features(self, specs: object) -> tuple[Column, ...]:
        return self._flattened([self.column(spec) for spec in self.expand(specs)])

    def _flattened(self, columns: Sequence[Column]) -> tuple[Column, ...]:
        elements = {column: self._unnest(column) for column in dict.fromkeys(columns)}
        if not any(elements.values()):
            raise MetricsError("features holds no column. Give at least one.")
        return tuple(feature for column in columns for feature in elements[column])

    def _unnest(self, column: Column) -> list[Column]:
        """The elements of a column of embeddings, or else the column itself."""
        if not isinstance(column.dtype, pl.Array | pl.List):
            return [column]
        width = column.dtype.size if isinstance(column.dtype, pl.Array) else self._width(column)
        fault = f"holds lists of different lengths, such as {width} and {{}}."
        return self._elements(column, width, f"{fault} Every embedding needs the same length.")

    def key(self, spec: object) -> Column:
        """Take a column to group by. A host may pass it as codes."""
        return _sortable(self.column(spec))

    def time(self, spec: object) -> Column:
        """Take the times of a series, with the distances between them."""
        return _sortable(self.column(spec))

    def time_key(self, spec: object) -> Column:
        """Take a key whose order is that of time. Text stays text, so that it can be checked."""
        return self.key(spec)

    def axis(self, spec: object) -> Column:
        """Take a column to draw along."""
        return self.column(spec)

    def group_by(self, by: object) -> None:
        self.keys = [
            self._window_key(spec) if isinstance(spec, Window) else self._plain_key(spec)
            for spec in self.expand_optional("by", by, may_be_empty=True)
        ]

    def group_by_window(self, window: Window) -> None:
        """Add a last key, for a call that also asks how much of each window has rows."""
        self.keys.append(self._window_key(window, is_fine=True))

    def split_models(self, model: object) -> None:
        """Say that the frame is in long form. The models are a further key, after the others."""
        if model is not None:
            self.model = self._apart(self.column(model))

    def split_units(self, keys: object) -> None:
        self.units = [self._plain_key(spec) for spec in self.expand(keys)]
        if not self.units:
            raise MetricsError(f"per={keys} matches no column.")

    def split_steps(self, window: Window) -> tuple[Column, Cutting]:
        """Sum by the steps of a window too, for a call that puts them together itself."""
        steps, cutting = self._steps_of(window)
        self.finer.append(steps)
        return steps, cutting

    def split_times(self, time: object) -> Column:
        """Sum by each distinct time too."""
        self.finer.append(self._apart(self.time(time)))
        return self.finer[-1]

    def split_parts(self, count: int, together: Sequence[Column]) -> Column:
        """Sum by random parts of the rows too. Rows that agree in `together` share their part."""
        self.finer.append(self._add_parts(together, count, self._alias()))
        return self.finer[-1]

    @property
    def is_query(self) -> bool:
        """Whether the rows are yet to be read, from a LazyFrame, Spark or DuckDB."""
        return self.is_lazy or self.is_remote

    @property
    def arrangement(self) -> Arrangement:
        return Arrangement(self._window, self.model.alias if self.model else None)

    @property
    def shown_keys(self) -> tuple[str, ...]:
        """The aliases of the keys that tell the groups of a result apart."""
        return tuple(key.alias for key in (*self.keys, *([self.model] if self.model else [])))

    def _plain_key(self, spec: object) -> Column:
        key = self._apart(self.key(spec))
        self.key_specs[key.alias] = spec
        return key

    def _apart(self, key: Column) -> Column:
        """The key, under a new alias if its column is a key already, as in by="id", per="id"."""
        if key.alias not in (*self.shown_keys, *self.key_specs):
            return key
        return self._add_label(key.name, self._alias())

    def _window_key(self, window: Window, *, is_fine: bool = False) -> Column:
        if self._window:
            raise MetricsError("by= takes one fm.window. Truncate the other column instead.")
        steps, cutting = self._steps_of(window, is_fine=is_fine)
        self._window = steps.alias, cutting
        return steps

    def _steps_of(self, window: Window, *, is_fine: bool = False) -> tuple[Column, Cutting]:
        time, zone = self._window_time(window.time)
        cutting = Cutting(time, window.schedule, zone, is_fine)
        return self._add_steps(time, cutting.grain, self._alias()), cutting

    def _window_time(self, spec: object) -> tuple[Column, str | None]:
        """With the zone whose calendar the windows follow, if polars has it."""
        time = self.time(spec)
        return time, zone_of(time.dtype)

    def columns_in(self, role: Role, spec: object) -> Column | ColumnSet:
        """Take what the caller gave for one role of one model."""
        if role.is_many:
            return ColumnSet(tuple(enumerate(self.features(spec))))
        if role.takes_labelled(spec):
            labelled = tuple((label, self.column(given)) for label, given in spec._columns.items())
            return ColumnSet(labelled, type(spec))
        return self.column(spec)

    def _alias(self) -> str:
        self._count += 1
        return f"c{self._count}"

    def _key_aliases(self) -> list[str]:
        """The engine's keys, whose groups are the finest that the call needs."""
        return [*self.shown_keys, *(key.alias for key in (*self.finer, *self.units))]

    def _keys_for_each_row(self) -> list[str]:
        if self._window:
            raise MetricsError(
                "this call gives each row one value, and a row can lie in several windows. "
                'Truncate the times instead, as with by=pl.col("time").dt.truncate("1w").'
            )
        return self._key_aliases()

    def _table_of(self, finest: Evaluation, compute: Compute) -> Any:
        groups = self.groups(finest)
        return self.result(groups, compute(groups))

    def _frame_of(self, keys: Sequence[pl.Series], values: pl.DataFrame) -> Any:
        """The caller's kind of frame, with the keys first and under the caller's names."""
        for place, (key_values, key) in enumerate(zip(keys, self.keys, strict=True)):
            values.insert_column(place, key_values.alias(str(key.name)))
        return values


def _sortable(column: Column) -> Column:
    if isinstance(column.dtype, pl.Object):
        raise MetricsError(f"{column} holds Python objects. Convert it to group or sort by it.")
    return column


def refuse_clashes(
    keys: Sequence[Hashable], outputs: Sequence[str], labels: Collection[Hashable] = ()
) -> None:
    """`labels` are the keys that were given by label, for which the way to rename differs."""
    for name, count in Counter([*keys, *outputs]).items():
        if count > 1:
            renamed = quote(f"{name}_key")
            way_out = f"add .rename({renamed}) to a Series, or .alias({renamed}) to an expression"
            if name in outputs and name in labels:
                way_out = f"write by=pl.col({quote(name)}).alias({renamed})"
            clash = "a column of the result" if name in outputs else "another key"
            raise MetricsError(
                f"the key {quote(name)} has the same name as {clash}. To rename it, {way_out}."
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
