"""Counts in Spark or DuckDB: of each unit, of lists of tags, and at an operating point."""

from __future__ import annotations

import math
import operator
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import narwhals.stable.v2 as nw
import polars as pl

from frame_metrics._core.columns import GROUP
from frame_metrics._core.errors import MetricsError
from frame_metrics._core.settings import settings
from frame_metrics._core.terms import (
    ALWAYS,
    Term,
    combine,
    greatest,
    least,
    matches,
    number,
    substitute,
    total,
    walk,
    where,
)
from frame_metrics._engines.polars_terms import is_present
from frame_metrics._engines.remote.backend import Query
from frame_metrics._engines.remote.engine import LABEL_ROW_CELLS, RemoteEngine
from frame_metrics._engines.remote.running_sums import ScoreSteps
from frame_metrics._engines.remote.units import UnitEngine
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.implementations import implements
from frame_metrics._evaluation.inputs import PREDICTION, TRUTH, Inputs
from frame_metrics._families.labels.class_counts import ClassCountsOf, ClassTotals, among
from frame_metrics._families.labels.confusion import COUNTS, TABLE, Confusion
from frame_metrics._families.labels.counts import BinaryCountsOf, CountsOf
from frame_metrics._families.labels.multi_hot import IsMultiHot
from frame_metrics._families.labels.operating_points import OperatingPoint, OperatingPointOf
from frame_metrics._families.labels.predictions import predicts
from frame_metrics._families.labels.tag_counts import STORED, Overlaps, OverlapsOf, TagTotalsOf
from frame_metrics._families.labels.tag_sets import ROLES

# Each class takes four aggregates of the query.
MOST_CLASSES = 64


@dataclass(frozen=True)
class _CountsAsSums:
    """Stands in for both `Counts` and `ClassTotals`."""

    inputs: Inputs
    labels: Sequence[Hashable]

    def binary(self, positive: Hashable, formula: Term) -> Term:
        is_actual = matches(self.inputs.truth.alias, positive)
        counts = Confusion.of_rows(self.inputs, is_actual, predicts(self.inputs, positive))
        return substitute(formula, {getattr(TABLE, n): getattr(counts, n) for n in COUNTS})

    def evaluate(self, formula: Term) -> Term:
        terms = walk([formula], lambda term: () if term.op == "sum" else term.operands)
        sums = {term: self._over_classes(term.operands[0]) for term in terms if term.op == "sum"}
        return substitute(formula, sums)

    def _over_classes(self, value: Term) -> Term:
        if_it_occurs = where(TABLE.positives + TABLE.fp > 0, value, 0)
        return combine(operator.add, [self.binary(label, if_it_occurs) for label in self.labels])


@implements(BinaryCountsOf, UnitEngine)
def binary_counts(request: BinaryCountsOf, groups: Evaluation, engine: UnitEngine) -> _CountsAsSums:
    # The groups' own counts show whether the positive label is beyond doubt.
    groups.summary(request)
    return _CountsAsSums(request.inputs, ())


@implements(ClassCountsOf, UnitEngine, when=lambda request: type(request.counts) is CountsOf)
def class_counts(
    request: ClassCountsOf, groups: Evaluation, engine: UnitEngine
) -> _CountsAsSums | None:
    assert isinstance(request.counts, CountsOf)
    labels = groups.summary(request.counts).labels.to_list()
    return _CountsAsSums(request.counts.inputs, labels) if 0 < len(labels) <= MOST_CLASSES else None


@implements(TagTotalsOf, RemoteEngine, when=lambda request: bool(request.sets.lists))
def tag_totals(request: TagTotalsOf, evaluation: Evaluation, engine: RemoteEngine) -> ClassTotals:
    """Tags that have columns are sums. For the others, a row is repeated for each that it lists."""
    sets, weight = request.sets, request.sets.inputs.row_weight
    evaluation.schedule([sets.inputs.total_weight])
    declared = [request.declared_table(evaluation)] if sets.declared else []
    evaluation.run_pending()
    lists = [column.alias for column in sets.lists.values()]
    used = engine.filtered(engine.query, sets.inputs.used)
    is_true, is_predicted = (
        number(f"tag_in_{sets.lists[role].alias}") > 0 if role in sets.lists else ~ALWAYS
        for role in ROLES
    )
    aggregates = {
        "tp": total(weight, is_true & is_predicted),
        "fp": total(weight, ~is_true),
        "fn": total(weight, ~is_predicted),
    }
    exploded = engine.backend.with_elements(used, "tag", list(dict.fromkeys(lists)))
    table = _small(engine, engine.reduced({"label": "tag"}, aggregates, query=exploded))
    table = table.filter(is_present(table["label"], table["label"].dtype))
    table = table.with_columns(sets.as_tags(table["label"]), pl.col(STORED).cast(pl.Float64))
    table = table.filter(~among(table["label"], sets.declared))
    listed = table.select(GROUP, "label", pl.col(STORED).fill_null(0))
    return request.of_table(pl.concat([*declared, listed]), evaluation)


@implements(IsMultiHot, RemoteEngine)
def is_multi_hot(request: IsMultiHot, evaluation: Evaluation, engine: RemoteEngine) -> bool:
    """For lists of tags, the first query ends at the first tag that is neither 0 nor 1."""
    backend, lists = engine.backend, nw.col(request.lists.alias)
    query, tag = engine.query.select(lists), nw.col("tag").cast(nw.Float64)
    tags = backend.with_elements(query, "tag", [request.lists.alias]).select(tag)
    if backend.collected(tags.filter((tag != 0) & (tag != 1) & ~tag.is_nan()).head(1)).height:
        return False
    # Spark fails on reading past the end of a list.
    pairs = nw.when(lists.list.len() == 2)
    places = query.select(
        length=lists.list.len(),
        first=pairs.then(lists.list.get(0)),
        second=pairs.then(lists.list.get(1)),
    )
    extremes = places.select(
        shortest=nw.col("length").min(),
        longest=nw.col("length").max(),
        first=nw.col("first").max(),
        second=nw.col("second").min(),
    )
    return request.verdict(*backend.collected(extremes).row(0))


@implements(OverlapsOf, RemoteEngine, when=lambda request: bool(request.sets.lists))
def overlaps(request: OverlapsOf, evaluation: Evaluation, engine: RemoteEngine) -> Overlaps:
    sets, query, known = request.sets, engine.query, {}
    evaluation.run_pending()
    sides = {"tp": ROLES, "positives": (TRUTH, TRUTH), "flagged": (PREDICTION, PREDICTION)}
    for name, roles in sides.items():
        if request.labels is None and all(role in sets.lists for role in roles):
            first, second = (sets.lists[role].alias for role in roles)
            query = engine.backend.with_shared_count(query, f"row_{name}", first, second)
            known[name] = number(f"row_{name}")
    keys = dict(zip(STORED, request.row_counts(known), strict=True))
    aggregates = {"weight": sets.inputs.total_weight, **engine.controls}
    table = engine.numbered(engine.reduced(keys, aggregates, query=query))
    counts = [table[name].to_numpy() for name in STORED]
    return Overlaps(table[GROUP].to_numpy(), counts, table["weight"].fill_null(0).to_numpy())


@implements(OperatingPointOf, RemoteEngine)
def operating_point(
    request: OperatingPointOf, evaluation: Evaluation, engine: RemoteEngine
) -> OperatingPoint:
    """The counts only rise or only fall with the threshold, so the chosen ones are extremes."""
    inputs, target, sides = request.inputs, request.target, ("hits", "misses")
    evaluation.schedule(request.sides)
    sizes = evaluation.group_values(inputs.n)
    amounts = dict(zip(sides, request.sides, strict=True))
    steps = ScoreSteps(engine, request.score, inputs.used, sizes, amounts)
    hits, misses, tp, fp, fn, tn, positives, negatives = (
        number(f"{side}{way}") for way in ("", "_above", "_below", "_total") for side in sides
    )
    cumulated = steps.cumulated(above=sides, below=sides)
    met = (hits + misses > 0) & target.is_met(tp, fp, positives, negatives)
    above, below = (least, greatest) if target.takes_highest else (greatest, least)
    extremes = above(tp, met), above(fp, met), below(fn, met), below(tn, met)
    aggregates = dict(zip(COUNTS, extremes, strict=True)) | engine.summed_controls
    table = engine.numbered(engine.reduced({}, aggregates, query=cumulated))
    found = [engine.by_group(table, name, math.nan) for name in COUNTS]
    return OperatingPoint.of(target, found, [*map(evaluation.group_values, request.sides)])


def _small(engine: RemoteEngine, query: Query) -> pl.DataFrame:
    most = settings.max_cells // LABEL_ROW_CELLS
    table = engine.numbered(query.head(most + 1))
    if table.height > most:
        raise MetricsError(
            f"there are over {most:,} combinations of a group and a tag, too many to bring out of "
            f"{engine.backend.name}. Ask for fewer groups, or raise fm.config(max_cells=...)."
        )
    return table
