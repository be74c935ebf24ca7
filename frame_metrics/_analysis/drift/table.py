"""From the arguments of `drift` to its table."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._analysis.drift.categories import CategoryReference
from frame_metrics._analysis.drift.measures import SegmentPairs, measures
from frame_metrics._analysis.drift.ordered import OrderedReference
from frame_metrics._analysis.drift.scales import (
    CommonScale,
    common_scale,
    holds_codes,
    scale_of_values,
)
from frame_metrics._analysis.drift.segments import Segments
from frame_metrics._analysis.drift.sides import ColumnTotals, FrameSide, require_no_counts
from frame_metrics._core.arrays import Floats, Ints
from frame_metrics._core.columns import GROUP, Column
from frame_metrics._core.errors import MetricsError, located_in, require_choice, require_count
from frame_metrics._core.p_values import ADJUSTMENTS, adjusted
from frame_metrics._core.settings import require_room
from frame_metrics._evaluation.checks import require_numbers
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.window import Window
from frame_metrics._hosts.foreign_keys import carried_keys, with_carried_keys
from frame_metrics._hosts.given_values import holds_values
from frame_metrics._hosts.select import select
from frame_metrics._hosts.selection import Selection
from frame_metrics._kernels.threads import in_threads
from frame_metrics._tables.scores import as_column

MEASURES = ("psi", "distance", "p_value")
ROW = "<row>"
RESULT_WIDTH = 8
MOST_BINS = 1_000_000


def drift(
    frame: object,
    columns: object,
    reference: object,
    bins: int,
    by: object,
    within: object,
    weight: object,
    adjust: str | None,
) -> Any:
    require_choice("adjust", adjust, (None, *ADJUSTMENTS))
    require_count("bins", bins, 2)
    if bins > MOST_BINS:
        raise MetricsError(f"bins must be at most {MOST_BINS:,}, not {bins:,}.")
    selection = select(frame)
    specs = selection.expand(columns)
    shared_keys = selection.expand_optional("within", within, may_be_empty=True)
    if not specs:
        raise MetricsError("columns holds no column. Give at least one.")
    if any(isinstance(key, Window) for key in shared_keys):
        raise MetricsError("fm.window splits this frame alone. Pass it in by=, not in within=.")
    if any(map(holds_values, [*specs, *shared_keys, weight])):
        raise MetricsError(
            "drift reads columns, within= and weight= in the reference too, so none can be a "
            "Series or an array. Add it to both frames, and pass its name."
        )
    selection.group_by([*shared_keys, *selection.expand_optional("by", by, may_be_empty=True)])
    current = _Taken.of(selection, specs, weight)
    with located_in("the reference"):
        known = _Taken.of(select(reference, shared_keys), specs, weight)
    scales = [
        common_scale(*sides, are_codes=holds_codes(frame, spec) or holds_codes(reference, spec))
        for spec, *sides in zip(specs, current.columns, known.columns, strict=True)
    ]
    table = selection.table(_Drift(current, known, scales, int(bins), adjust).table)
    return with_carried_keys(table, len(shared_keys)) if shared_keys else table


@dataclass(frozen=True)
class _Taken:
    """The columns taken from one of the two frames."""

    selection: Selection
    columns: Sequence[Column]
    weight: Column | None

    @classmethod
    def of(cls, selection: Selection, specs: Sequence[object], weight: object) -> _Taken:
        columns = [selection.column(spec) for spec in specs]
        weights = None if weight is None else selection.column(weight)
        if weights:
            require_numbers(weights, "a weight")
        return cls(selection, columns, weights)


@dataclass(frozen=True)
class _Drift:
    current: _Taken
    known: _Taken
    scales: Sequence[CommonScale | None]
    bins: int
    adjust: str | None

    def table(self, groups: Evaluation) -> pl.DataFrame:
        side = FrameSide(groups, self.current.columns, self.current.weight)
        totals = side.totals()
        self._require_room(groups.n_groups)
        with located_in("the reference"):
            known = self.known.selection.evaluation_beside(groups)
            reference = FrameSide(known, self.known.columns, self.known.weight)
            of_segments = reference.totals()
        scales = [
            self._scale(index, side, reference)
            if totals[index].present.any() and of_segments[index].present.any()
            else scale
            for index, scale in enumerate(self.scales)
        ]
        require_no_counts((side, reference), (totals[0], of_segments[0]), scales)
        shared = self.known.selection.keys
        within = self.current.selection.keys[: len(shared)]
        segments = Segments(groups, known, within)
        pairs_by_column = _paired(segments.met, totals, of_segments)
        found = replace(self, scales=scales)._measures(side, reference, pairs_by_column)

        rows = segments.rows(self._require_room)
        totals = [of_column.of(rows.group) for of_column in totals]
        pairs_by_column = _paired(rows.segment, totals, of_segments)
        found = np.insert(found, groups.n_groups, np.nan, -1).take(rows.group, -1)
        tables = map(_rows_of_column, self.current.columns, pairs_by_column, found)
        table = pl.concat(tables).sort(ROW, maintain_order=True)
        row = table.drop_in_place(ROW)
        if self.adjust:
            p_values = adjusted(table["p_value"].to_numpy(), self.adjust)
            place = table.get_column_index("p_value") + 1
            table.insert_column(place, as_column("p_adjusted", p_values))
        keys = carried_keys(
            self.current.selection, shared, segments.keys, rows.vanished.gather(row)
        )
        return pl.DataFrame([rows.shown_group.gather(row).alias(GROUP), *table, *keys])

    def _require_room(self, n_groups: int) -> None:
        require_room(n_groups * len(self.scales), RESULT_WIDTH, "ask for fewer groups or columns.")

    def _scale(self, index: int, side: FrameSide, reference: FrameSide) -> CommonScale:
        """For a column with values on both sides. An empty one may have any dtype."""

        def known_texts() -> pl.Series:
            with located_in("the reference"):
                return reference.texts(index)

        columns = self.current.columns[index], self.known.columns[index]
        return scale_of_values(
            *columns, self.scales[index], partial(side.texts, index), known_texts
        )

    def _measures(
        self, side: FrameSide, reference: FrameSide, pairs_by_column: Sequence[SegmentPairs]
    ) -> Floats:
        """By column, measure and group."""
        size = side.evaluation.n_groups
        found = np.full((len(pairs_by_column), len(MEASURES), size), np.nan)
        summarised: Callable[[int], OrderedReference | CategoryReference]
        summarised = partial(self._summarised, reference)
        is_remote = self.current.selection.is_remote
        is_reference_remote = self.known.selection.is_remote
        parts = None if is_remote else side.evaluation.in_parts()
        if parts is not None:
            # Every part needs each column's summary. With one part, a cache would waste memory.
            summarised = cache(summarised)

        @np.errstate(divide="ignore", invalid="ignore")
        def measure(part: FrameSide, groups: Ints, index: int) -> None:
            pairs, shift = pairs_by_column[index].of(groups), None
            if scale := self.scales[index]:
                shift = summarised(index).compare(part.values(index, scale), pairs)
            found[index][:, groups] = measures(pairs, shift)

        ordered = [i for i, scale in enumerate(self.scales) if scale and scale.is_ordered]
        if ordered and not is_reference_remote:
            with located_in("the reference"):
                reference.hold_rows()
        # Rows in memory can be sorted side by side, but an evaluation makes one pass at a time.
        at_once = [] if is_remote or is_reference_remote else ordered
        for groups, evaluation in parts or [(np.arange(size), side.evaluation)]:
            part = side.on(evaluation)
            if ordered and not is_remote:
                part.hold_rows()
            in_threads(partial(measure, part, groups), at_once, "drift")
            for index in sorted({*range(len(pairs_by_column))} - {*at_once}):
                measure(part, groups, index)
        return found

    def _summarised(self, reference: FrameSide, index: int) -> OrderedReference | CategoryReference:
        scale = self.scales[index]
        assert scale is not None
        with located_in("the reference"):
            values = reference.values(index, scale)
        # One more segment, without rows, is for the groups whose keys the reference lacks.
        n_segments = reference.evaluation.n_groups + 1
        if scale.is_ordered:
            return OrderedReference(values, n_segments, self.bins, scale.rounding)
        return CategoryReference(values, n_segments)


def _paired(
    segment: Ints, totals: Sequence[ColumnTotals], of_segments: Sequence[ColumnTotals]
) -> list[SegmentPairs]:
    sides = zip(totals, of_segments, strict=True)
    return [SegmentPairs(segment, current, known.of(segment)) for current, known in sides]


@np.errstate(invalid="ignore")
def _rows_of_column(column: Column, pairs: SegmentPairs, found: Floats) -> pl.DataFrame:
    current, reference, size = pairs.current, pairs.reference, len(pairs.segment)
    return pl.DataFrame(
        [
            pl.Series(ROW, np.arange(size)),
            pl.repeat(str(column.name), size, eager=True).alias("column"),
            pl.Series("n", current.n.astype(np.int64)),
            pl.Series("n_reference", reference.n.astype(np.int64)),
            *map(as_column, MEASURES, found),
            as_column("missing_share", current.missing[0] / current.whole[0]),
            as_column("reference_missing_share", reference.missing[0] / reference.whole[0]),
        ]
    )
