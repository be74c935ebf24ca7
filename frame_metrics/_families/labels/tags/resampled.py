"""The counts of lists of tags in many resamples, from lists that are read only once."""

from __future__ import annotations

import polars as pl

from frame_metrics._engines.contract import Pass
from frame_metrics._engines.resampled.engine import OFFSET, ResampledEngine
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.implementations import implements
from frame_metrics._families.labels.counts.classes import STORED, ClassTotals, CountedTables
from frame_metrics._families.labels.counts.resampled import drawn_totals
from frame_metrics._families.labels.tags.counts import OverlapsOf, TagTotalsOf
from frame_metrics._families.labels.tags.mentions import Mentions
from frame_metrics._families.labels.tags.sets import TagSets


@implements(TagTotalsOf, ResampledEngine, when=lambda request: bool(request.sets.lists))
def tag_totals(
    request: TagTotalsOf, evaluation: Evaluation, engine: ResampledEngine
) -> ClassTotals:
    rows, tags = engine.prepared(request, lambda: _by_tag(engine, request.sets))
    return drawn_totals(
        engine, rows, tags, evaluation.group_values(request.sets.inputs.total_weight)
    )


@implements(OverlapsOf, ResampledEngine, when=lambda request: bool(request.sets.lists))
def overlaps(request: OverlapsOf, evaluation: Evaluation, engine: ResampledEngine) -> CountedTables:
    mentions, weight = _mentions(engine, request.sets), request.sets.inputs.total_weight
    rows = engine.prepared(request, lambda: request.with_counts(engine.original, mentions))
    cells = engine.aggregate_over(rows, Pass(STORED, (weight,)))
    counts = [key.to_numpy() for key in cells.keys]
    return CountedTables(engine.n_groups, cells.group, counts, cells.values[weight])


def _mentions(engine: ResampledEngine, sets: TagSets) -> Mentions:
    return engine.prepared(sets, lambda: sets.mentions(engine.original))


def _by_tag(engine: ResampledEngine, sets: TagSets) -> tuple[Rows, pl.Series]:
    """Each row once under every tag that it has."""
    rows, mentions = engine.original, _mentions(engine, sets)
    entries = mentions.entries
    weight = rows.floats(sets.inputs.row_weight)[entries.row]
    columns = {
        "class": entries.tag,
        **{name: weight * outcome for name, outcome in zip(STORED, entries.outcomes, strict=True)},
        OFFSET: rows.columns[OFFSET].gather(entries.row),
    }
    groups = rows.group_codes[entries.row]
    return Rows.grouped(pl.DataFrame(columns).to_dict(), groups, rows.n_groups), mentions.tags
