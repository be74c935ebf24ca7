"""Lists of tags in Spark or DuckDB."""

from __future__ import annotations

import narwhals.stable.v2 as nw
import polars as pl

from frame_metrics._core.columns import GROUP
from frame_metrics._core.errors import MetricsError
from frame_metrics._core.settings import settings
from frame_metrics._core.terms import ALWAYS, number, total
from frame_metrics._engines.polars_terms import is_present
from frame_metrics._engines.remote.engine import LABEL_ROW_CELLS, RemoteEngine
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.implementations import implements
from frame_metrics._evaluation.inputs import PREDICTION, TRUTH
from frame_metrics._families.labels.counts.classes import STORED, ClassTotals, CountedTables, among
from frame_metrics._families.labels.tags.counts import OverlapsOf, TagTotalsOf
from frame_metrics._families.labels.tags.multi_hot import IsMultiHot
from frame_metrics._families.labels.tags.sets import ROLES


@implements(TagTotalsOf, RemoteEngine, when=lambda request: bool(request.sets.lists))
def tag_totals(request: TagTotalsOf, evaluation: Evaluation, engine: RemoteEngine) -> ClassTotals:
    """Tags that have a column are plain sums. Lists are exploded to one row for each tag."""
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
    query = engine.reduced({"label": "tag"}, aggregates, query=exploded)
    most = settings.max_cells // LABEL_ROW_CELLS
    table = engine.numbered(query.head(most + 1))
    if table.height > most:
        raise MetricsError(
            f"there are over {most:,} combinations of a group and a tag, too many to bring out of "
            f"{engine.backend.name}. Ask for fewer groups, or raise fm.config(max_cells=...)."
        )
    table = table.filter(is_present(table["label"], table["label"].dtype))
    table = table.with_columns(sets.as_tags(table["label"]), pl.col(STORED).cast(pl.Float64))
    table = table.filter(~among(table["label"], sets.declared))
    listed = table.select(GROUP, "label", pl.col(STORED).fill_null(0))
    return request.of_table(pl.concat([*declared, listed]), evaluation)


@implements(OverlapsOf, RemoteEngine, when=lambda request: bool(request.sets.lists))
def overlaps(request: OverlapsOf, evaluation: Evaluation, engine: RemoteEngine) -> CountedTables:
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
    weight = table["weight"].fill_null(0).to_numpy()
    return CountedTables(engine.n_groups, table[GROUP].to_numpy(), counts, weight)


@implements(IsMultiHot, RemoteEngine)
def is_multi_hot(request: IsMultiHot, evaluation: Evaluation, engine: RemoteEngine) -> bool:
    """Most calls need only the first query, which stops at a tag that is neither 0 nor 1."""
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
