"""From the arguments of `explain_change` to its table."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._analysis.attribution.frames import (
    REFERENCE,
    ExplainedFrame,
    GroupScores,
    SegmentUnion,
)
from frame_metrics._analysis.attribution.parts import Parts, parts_of_ratio
from frame_metrics._analysis.attribution.reweighting import parts_by_reweighting
from frame_metrics._analysis.changes.scale import require_comparable
from frame_metrics._analysis.intervals.bootstrap import as_bootstrap, has_interval
from frame_metrics._analysis.intervals.request import Interval, intervals_for
from frame_metrics._core.arrays import Floats
from frame_metrics._core.columns import GROUP, KEPT_KEYS
from frame_metrics._core.errors import MetricsError, listing, located_in, warn
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._declaration.quotients import quotient_of
from frame_metrics._evaluation.arrangement import first_members
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import PREDICTION, TRUTH
from frame_metrics._hosts.foreign_keys import carried_keys, with_carried_keys
from frame_metrics._hosts.select import select
from frame_metrics._tables.kind import TableKind
from frame_metrics._tables.models import take_models
from frame_metrics._tables.scores import as_column
from frame_metrics._tables.skipping import Skipping

EXPLAIN_CHANGE = TableKind(
    "explain_change",
    "is_total [model n n_reference] share reference_share value reference_value mix within "
    "[within_low within_high]",
    scores=["value", "reference_value"],
    rivals=["value", "reference_value"],
    differences=["mix", "within"],
    shares=["share", "reference_share"],
    on_request=["within_low", "within_high"],
)
# The group of the reference whose keys a row shows, if the frame has no such segment.
_VANISHED = "<vanished>"


def explain_change(
    frames: tuple[object, object],
    truth: object,
    pred: object,
    metric: ChosenMetric,
    across: object,
    ci: Interval,
    by: object,
    weight: object,
    missing: str,
    per: object,
    model: object,
) -> Any:
    require_comparable([metric])
    if ci is not None:
        as_bootstrap(ci)
    if per is None and not has_interval(metric):
        ci = None
    reader = select(frames[0])
    outer = reader.expand_optional("by", by, may_be_empty=True)
    if not (inner := reader.expand_optional("across", across)):
        raise MetricsError("across names the column of the segments, and cannot be None.")

    def taken(frame: object, *, is_reference: bool) -> ExplainedFrame:
        selection = select(frame, [*outer, *inner])
        selection.split_models(model)
        models = take_models(selection, {TRUTH: truth, PREDICTION: pred}, weight, missing).per(per)
        bound = [one for (one,) in models.bound([metric])]
        intervals = intervals_for(models, [metric], ci)
        if selection.arrangement.window:
            raise MetricsError(
                "explain_change splits both frames by the same keys, which an fm.window cannot. "
                "Filter each frame to its time instead."
            )
        if selection.has_given_values:
            raise MetricsError(
                "explain_change reads every column in the reference too, so none can be a Series "
                "or an array. Add it to both frames, and pass its name."
            )
        return ExplainedFrame(models, metric, bound, intervals, len(outer), is_reference)

    current = taken(frames[0], is_reference=False)
    with located_in(REFERENCE):
        reference = taken(frames[1], is_reference=True)
    table = current.models.selection.table(partial(_table, current, reference))
    return with_carried_keys(table, len(outer) + len(inner))


def _table(current: ExplainedFrame, reference: ExplainedFrame, groups: Evaluation) -> pl.DataFrame:
    frames, selection, known = (current, reference), current.models.selection, reference.models
    with reference.named_in_errors():
        segments = groups, known.selection.groups(known.selection.evaluation_beside(groups))
    wholes = [frame.wholes(fine) for frame, fine in zip(frames, segments, strict=True)]
    # By model, and then by frame.
    of_segments, of_wholes = (
        [*zip(*map(ExplainedFrame.scored, frames, level), strict=True)]
        for level in (segments, wholes)
    )
    union = SegmentUnion.of(current, segments, wholes)
    _warn_of_gaps(frames, segments, union)
    ours, n_keys = pl.Series(union.places[0]), len(selection.keys)
    model = wholes[0].key_table[selection.model.alias].cast(pl.String) if selection.model else None
    rows_of_segments = pl.DataFrame(
        {
            GROUP: ours.replace(-1, None),
            KEPT_KEYS: np.full(len(ours), n_keys),
            _VANISHED: pl.Series(union.places[1]).set(ours >= 0, None),
            "is_total": np.zeros(len(ours), np.bool_),
        }
    )
    rows_of_wholes = pl.DataFrame({GROUP: first_members(wholes[0], groups)}).with_columns(
        pl.lit(current.n_by, pl.Int64).alias(KEPT_KEYS),
        pl.lit(None, pl.Int64).alias(_VANISHED),
        is_total=True,
    )
    if model is not None:
        rows_of_segments = rows_of_segments.with_columns(model=model.gather(union.whole))
        rows_of_wholes = rows_of_wholes.with_columns(model=model)
    tables = []
    for place, (fine, coarse) in enumerate(zip(of_segments, of_wholes, strict=True)):
        names = current.models.names
        name = {"model": pl.lit(names[place])} if names else {}
        by_segment, by_whole = _parts(union, fine, coarse)
        if by_segment:
            columns = _columns(union.by_segment, fine, by_segment)
            tables.append(rows_of_segments.with_columns(**name).hstack(columns))
        columns = _columns(union.by_whole, coarse, by_whole)
        tables.append(rows_of_wholes.with_columns(**name).hstack(columns))
    # The host then sorts by the keys, and a total must stay after a segment whose key is null.
    table = pl.concat(tables).sort("is_total", maintain_order=True)
    table = table.filter(pl.col("is_total") | (pl.col("n") + pl.col("n_reference") > 0))
    their_keys = segments[1].key_values([key.alias for key in known.selection.keys])
    vanished = table.drop_in_place(_VANISHED)
    return table.hstack(carried_keys(selection, known.selection.keys, their_keys, vanished))


def _parts(
    union: SegmentUnion, segments: Sequence[GroupScores], wholes: Sequence[GroupScores]
) -> tuple[Parts | None, Parts]:
    """Those of the segments, if the metric can be split so far, and those of the wholes."""
    frame = segments[0].frame
    if frame.models.averaging:
        _require_units_in_one_segment(segments, wholes)
    definition = None if frame.models.averaging else frame.metric.definition
    ours, theirs = (quotient_of(scores.metric, definition) for scores in segments)
    if ours and theirs:
        return parts_of_ratio(union, segments, wholes, (ours, theirs))
    return None, parts_by_reweighting(union, segments, wholes)


def _columns(align: Any, scores: Sequence[GroupScores], parts: Parts) -> list[pl.Series]:
    n: Floats = align([one.n for one in scores], 0)
    numbers = {
        **dict(zip(("share", "reference_share"), parts.shares, strict=True)),
        **dict(zip(("value", "reference_value"), align([s.value for s in scores]), strict=True)),
        "mix": parts.mix,
        "within": parts.within,
        "within_low": parts.within - parts.reaches[0],
        "within_high": parts.within + parts.reaches[1],
    }
    counts = map(pl.Series, ("n", "n_reference"), n.astype(np.int64))
    return [*counts, *(as_column(name, values + 0) for name, values in numbers.items())]


def _require_units_in_one_segment(
    segments: Sequence[GroupScores], wholes: Sequence[GroupScores]
) -> None:
    for fine, coarse in zip(segments, wholes, strict=True):
        sizes = [one.rows.rows("counting the units").length for one in (fine, coarse)]
        if sizes[0] > sizes[1]:
            with fine.frame.named_in_errors():
                raise MetricsError(
                    "a unit of per= has rows in several segments, so the segments' scores do not "
                    "make up the total. Add the keys of across= to per=, or leave per= out."
                )


def _warn_of_gaps(
    frames: Sequence[ExplainedFrame], segments: Sequence[Evaluation], union: SegmentUnion
) -> None:
    """The table has no `n_missing`, and a score also moves if a model starts to skip rows."""
    for frame, fine in zip(frames, segments, strict=True):
        name = f"{frame.metric.name} of {REFERENCE}" if frame.is_reference else frame.metric.name
        everything = frame.models.selection.arrangement.total(fine, ())
        for bound in frame.bound:
            Skipping(name, bound).warn_of_rows(everything)
    ours, theirs = union.places
    if segments[0].n_groups and not segments[1].n_groups:
        warn("the reference has no rows, so there is no change to explain.")
    if all(fine.n_groups for fine in segments) and not ((ours >= 0) & (theirs >= 0)).any():
        first, other = (listing(fine.key_values(groups=np.zeros(1, int))[0]) for fine in segments)
        warn(
            f"no segment occurs in both frames, so all of the change counts as mix. This frame has "
            f"{first}, and the reference {other}."
        )
