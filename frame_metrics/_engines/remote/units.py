"""A query with a row for each unit, which stays in Spark or DuckDB."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import narwhals.stable.v2 as nw

from frame_metrics._core.terms import Term, number
from frame_metrics._engines.remote.backend import Query
from frame_metrics._engines.remote.engine import RemoteEngine
from frame_metrics._engines.remote.terms import Translation


class UnitEngine(RemoteEngine):
    """Its groups are the units, and nothing that it computes is collected.

    A summary's form for it gives the summary with a term in place of each array. Those terms may be
    aggregates of a unit's rows, or columns of a query that was given to `columns_of`.
    """

    def __init__(self, groups: RemoteEngine, units: Sequence[str]) -> None:
        vars(self).update(vars(groups.split_by(units)))
        self._queries: list[Query] = []

    def columns_of(self, query: Query, names: Sequence[str]) -> dict[str, Term]:
        """Terms for some columns of a query that has the keys, and at most one row a unit."""
        aliases = {name: f"summary{len(self._queries)}_{name}" for name in names}
        columns = (nw.col(name).cast(nw.Float64).alias(alias) for name, alias in aliases.items())
        self._queries.append(query.select(*self.keys, *columns))
        return {name: number(alias) for name, alias in aliases.items()}

    def table(self, aggregates: Mapping[str, Term]) -> Query:
        """A row for each unit, with some aggregates and all the columns asked for so far."""
        table = self.reduced({}, aggregates)
        for query in self._queries:
            table = self.beside(table, query)
        return table

    def beside(self, left: Query, units: Query) -> Query:
        return self.backend.joined(left, units, self.keys, is_small=False)

    def computed(self, table: Query, values: Mapping[str, Term]) -> Query:
        """The keys of each row, and some terms of its columns."""
        found = Translation(self.backend, table, self.schema, list(values.values()))
        columns = {name: found[term].cast(nw.Float64) for name, term in values.items()}
        return found.query.with_columns(**columns).select(*self.keys, *values)
