"""The engine for rows that stay in Spark or DuckDB."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from typing import NoReturn, Self

import narwhals.stable.v2 as nw
import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats
from frame_metrics._core.columns import GROUP, Column
from frame_metrics._core.errors import MetricsError
from frame_metrics._core.settings import settings
from frame_metrics._core.terms import ALWAYS, Term, number, present, total
from frame_metrics._engines.contract import CellKey, Cells, Pass
from frame_metrics._engines.queried import QueryEngine, cell_key_name, value_name
from frame_metrics._engines.readings import ROW_COUNT, Readings
from frame_metrics._engines.regrouping import Regrouping
from frame_metrics._engines.remote.backend import Backend, Query
from frame_metrics._engines.remote.refusals import needs_rows, refuse_infinite_times, too_many_units
from frame_metrics._engines.remote.terms import Translation, masked_once, only_in

# A table of labels is held to `max_cells` as if it were this wide, which at first allows a million
# rows: its rows are sent over a network, and the driver is often the smallest machine.
LABEL_ROW_CELLS = 200
# Where a join repeats the rows: which repeat of its row each one is, from 0.
REPEAT = "nth_repeat"
PACKED = "packed"
# The key of rows whose groups are made of finer ones. It is null for a row that lies in none.
NEW_GROUP = "new_group"


class RemoteEngine(QueryEngine):
    """Beyond the contract, it offers the steps from which families build queries."""

    family_module = "remote"
    is_remote = True

    def __init__(
        self, backend: Backend, query: Query, columns: Mapping[str, Column], keys: Sequence[str]
    ) -> None:
        super().__init__({alias: column.dtype for alias, column in columns.items()}, keys)
        self.backend = backend
        self.query = query
        self._columns = columns
        # A condition that each row of the source meets once, however often a join repeats it.
        self._once = ALWAYS
        # The keys that name units. `max_cells` limits how many units may come to the driver.
        self._units: Sequence[str] = ()

    def rows(self, purpose: str, way_out: str = "") -> NoReturn:
        raise needs_rows(self.backend, purpose, way_out)

    def with_group_values(self, values: Mapping[str, Floats]) -> Self:
        table = pl.DataFrame({GROUP: np.arange(self.n_groups), **values})
        return self.with_table(table)

    def regrouped(self, regrouping: Regrouping) -> Self:
        fine, group = regrouping.members()
        engine = self.with_table(pl.DataFrame({GROUP: fine, NEW_GROUP: group}))
        engine.keys, engine.may_have_empty_groups = (NEW_GROUP,), True
        engine._key_table = pl.DataFrame({NEW_GROUP: np.arange(regrouping.n_groups)})
        return engine

    def grouped_by(self, keys: Sequence[str]) -> Self:
        """The same rows with other keys."""
        engine = copy.copy(self)
        engine.keys, engine._key_table = tuple(keys), None
        return engine

    def split_by(self, keys: Sequence[str]) -> Self:
        engine = self.grouped_by([*self.keys, *keys])
        engine._units = keys
        return engine

    def over(self, query: Query, numbers: Sequence[str]) -> RemoteEngine:
        """An engine with these groups, on the rows of a query with some columns of floats."""
        engine = RemoteEngine(self.backend, query, {}, self.keys)
        floats = dict.fromkeys(numbers, pl.Float64())
        engine.schema = {key: self.schema[key] for key in self.keys} | floats
        engine.readings, engine.may_have_empty_groups = Readings(floats), True
        engine._key_table = self.key_table if self.keys else None
        return engine

    def with_table(self, table: pl.DataFrame, on: Sequence[str] = ()) -> Self:
        """Each row beside the rows of a small table that have its GROUP, if any, and its `on`."""
        keys = self.keys if GROUP in table.columns else ()
        if keys:
            table = table.hstack(self.key_table[table[GROUP]])
        table = table.drop(GROUP, strict=False)
        engine, shared = copy.copy(self), [*keys, *on]
        if table.select(shared).is_duplicated().any() if shared else table.height > 1:
            repeat = pl.int_range(pl.len())
            name = f"{REPEAT}{len(self.schema)}"
            table = table.with_columns((repeat.over(shared) if shared else repeat).alias(name))
            engine._once = self._once & (~present(name) | number(name).eq(0))
        engine.schema = {**table.schema, **self.schema}
        uploaded = self.backend.uploaded(table, like=self.query)
        engine.query = self.backend.joined(self.query, uploaded, shared, is_small=True)
        return engine

    @property
    def controls(self) -> dict[str, Term]:
        """Aggregates to add to the first step of a query, which must then drop no row.

        They show whether the query read the same rows as the call's first pass. `collected` looks
        for them, and spends one more scan on a query that has none.
        """
        terms = enumerate(self.readings.controls())
        return only_in(self._once, {f"control{index}": term for index, term in terms})

    @property
    def summed_controls(self) -> dict[str, Term]:
        """Aggregates that carry the controls through a later step of the query."""
        return {name: total(number(name), ALWAYS) for name in self.controls}

    def reduced(
        self,
        by: Mapping[str, CellKey],
        aggregates: Mapping[str, Term],
        query: Query | None = None,
        refused: Term | None = None,
        *,
        is_final: bool = False,
    ) -> Query:
        """Aggregates of these rows, or of a query made from them, by group and further keys.

        Rows that meet the condition `refused` get null for their labels, as in `Pass`. Many
        aggregates of a final step, which only the driver reads, come as the struct PACKED.
        """
        aggregates = masked_once(aggregates)
        terms = [key for key in by.values() if isinstance(key, Term)] + list(aggregates.values())
        if refused is not None:
            terms.append(refused)
        found = Translation(
            self.backend, self.query if query is None else query, self.schema, terms
        )
        cell_keys = {}
        for name, key in by.items():
            cell_keys[name] = found[key] if isinstance(key, Term) else self._label(key)
            if isinstance(key, str) and refused is not None:
                cell_keys[name] = nw.when(~found[refused].fill_null(False)).then(cell_keys[name])
        query = found.query.with_columns(**cell_keys) if cell_keys else found.query
        values = [found[term].alias(name) for name, term in aggregates.items()]
        if is_final and len(values) > self.backend.most_loose_columns:
            values = [nw.struct(values).alias(PACKED)]
        keys = [*self.keys, *by]
        return query.group_by(keys).agg(values) if keys else query.select(values)

    def filtered(self, query: Query, among: Term) -> Query:
        if among is ALWAYS:
            return query
        found = Translation(self.backend, query, self.schema, [among])
        return found.query.filter(found[among])

    def collected(self, query: Query, aliases: Mapping[str, str] | None = None) -> pl.DataFrame:
        """A small result, whose keys and the columns named in `aliases` have their dtypes."""
        table = self._typed_result(query, aliases)
        controls = dict(zip(self.controls, self.readings.controls(), strict=True))
        if controls.keys() <= set(table.columns):
            self.readings.confirm({term: float(table[n].sum()) for n, term in controls.items()})
        else:
            # A source that changed during the query will not have changed back for this scan.
            self.collected(self.reduced({}, self.controls))
        return table.drop(*controls, strict=False)

    def _typed_result(self, query: Query, aliases: Mapping[str, str] | None) -> pl.DataFrame:
        sources = {key: key for key in self.keys} | dict(aliases or {})
        dtypes = {name: self.schema[alias] for name, alias in sources.items()}
        table = self.backend.collected(query).cast(dtypes)  # type: ignore[arg-type]
        for name, alias in sources.items():
            if alias in self._columns:
                refuse_infinite_times(table[name], self._columns[alias])
        return table

    def numbered(self, query: Query) -> pl.DataFrame:
        """A small result, with GROUP in place of its keys. It need not hold every group."""
        table = self._in_some_group(self.collected(query))
        return table.with_columns(pl.Series(GROUP, self.number_groups(table))).drop(self.keys)

    def by_group(self, table: pl.DataFrame, name: str, absent: float) -> Floats:
        values = np.full(self.n_groups, absent, np.float64)
        values[table[GROUP].to_numpy()] = table[name].fill_null(absent).to_numpy()
        return values

    def _in_some_group(self, table: pl.DataFrame) -> pl.DataFrame:
        return table.drop_nulls(NEW_GROUP) if NEW_GROUP in self.keys else table

    def _as_cells(self, table: pl.DataFrame, request: Pass) -> Cells:
        return super()._as_cells(self._in_some_group(table), request)

    def _label(self, alias: str) -> nw.Expr:
        is_float = alias in self._columns and self.schema[alias].is_float()
        return nw.col(alias).fill_nan(None) if is_float else nw.col(alias)

    def _fetch(self, request: Pass) -> pl.DataFrame:
        cell_keys = {cell_key_name(index): key for index, key in enumerate(request.by)}
        labels = {name: key for name, key in cell_keys.items() if isinstance(key, str)}
        values = {value_name(index): term for index, term in enumerate(request.aggregates)}
        if self._once is not ALWAYS:
            controls = self.readings.controls(request.aggregates)
            values |= only_in(self._once, {n: t for n, t in values.items() if t in controls})
        values["n_rows"] = ROW_COUNT
        query = self.reduced(cell_keys, values, refused=request.refused, is_final=True)
        most = settings.max_cells // LABEL_ROW_CELLS
        table = self._typed_result(query.head(most + 1) if labels or self._units else query, labels)
        if self._units and table.height > most:
            raise too_many_units(self.backend, most)
        table = table.unnest(PACKED) if PACKED in table.columns else table
        if not self.readings.have_begun and not table["n_rows"].sum():
            self.backend.warn_if_used_up()
        if labels and table.height > most:
            named = " and ".join(str(self._columns[alias]) for alias in labels.values())
            raise MetricsError(
                f"there are over {most:,} combinations of a group and the values in {named}, too "
                f"many to bring out of {self.backend.name}. If these are ids or scores, pass the "
                "labels instead. Otherwise ask for fewer groups or larger clusters, or raise "
                f"fm.config(max_cells=...), which allows one combination for every "
                f"{LABEL_ROW_CELLS} cells."
            )
        return table
