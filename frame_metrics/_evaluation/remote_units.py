"""Each unit's scores as a query, so that Spark or DuckDB averages them and no unit leaves it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from frame_metrics._core.terms import AGGREGATES, Term, number, substitute, walk
from frame_metrics._engines.remote.backend import Query
from frame_metrics._engines.remote.engine import RemoteEngine
from frame_metrics._engines.remote.units import UnitEngine
from frame_metrics._evaluation.evaluation import Checking, Evaluation
from frame_metrics._evaluation.implementations import implementation
from frame_metrics._evaluation.plan import anchors_in


def units_in_engine(
    groups: Evaluation, units: Sequence[str], values: Mapping[str, Term]
) -> Evaluation | None:
    """The same groups, with a row for each unit. None if a summary has no form for units."""
    engine = groups.engine
    assert isinstance(engine, RemoteEngine)
    scores = _UnitScores(groups, UnitEngine(engine, units))
    requests = (term.args[0] for term in walk(values.values()) if term.op == "summary")
    if any(scores.summary(request) is None for request in requests):
        return None
    return Evaluation(engine.over(scores.query(values), list(values)), Checking.NONE)


class _UnitScores:
    def __init__(self, groups: Evaluation, engine: UnitEngine) -> None:
        self._groups, self._engine = groups, engine
        self._summaries: dict[object, Any] = {}
        # Each under the name of its column: the aggregates of the first pass, the values of a unit
        # that its rows need, and the aggregates of the second pass, which reads those.
        self._first: dict[Term, str] = {}
        self._anchors: dict[Term, str] = {}
        self._second: dict[Term, str] = {}

    def query(self, values: Mapping[str, Term]) -> Query:
        engine, over_columns = self._engine, {n: self._over_columns(t) for n, t in values.items()}
        table = engine.table(_by_name(self._first))
        if self._second:
            rows = engine.beside(engine.query, engine.computed(table, _by_name(self._anchors)))
            table = engine.beside(table, engine.reduced({}, _by_name(self._second), query=rows))
        return engine.computed(table, over_columns)

    def summary(self, request: object) -> Any:
        """None if it has no form for units."""
        if request not in self._summaries:
            form = implementation(request, UnitEngine)
            self._summaries[request] = form and form(request, self._groups, self._engine)
        return self._summaries[request]

    def _over_columns(self, value: Term) -> Term:
        """The same value, as arithmetic on the columns of the table of units."""
        stops = (*AGGREGATES, "summary", "refined")
        terms = walk([value], lambda term: () if term.op in stops else term.operands)
        return substitute(value, {term: self._resolved(term) for term in terms if term.op in stops})

    def _resolved(self, term: Term) -> Term:
        if term.op == "summary":
            summary, formula = term.args
            return self._over_columns(formula(self.summary(summary)))
        if term.op == "refined":
            # Among so many units, some are sure to need the careful form.
            return self._over_columns(term.operands[2])
        anchors = {
            anchor: _column(self._anchors, "anchor", self._over_columns(anchor.args[0]))
            for anchor in anchors_in([term])
        }
        if anchors:
            return _column(self._second, "second", substitute(term, anchors))
        return _column(self._first, "first", term)


def _column(known: dict[Term, str], prefix: str, term: Term) -> Term:
    return number(known.setdefault(term, f"{prefix}{len(known)}"))


def _by_name(known: Mapping[Term, str]) -> dict[str, Term]:
    return {name: term for term, name in known.items()}
