"""From the arguments of `drift` to its table."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._analysis.drift.categories import CategoryReference
from frame_metrics._analysis.drift.ordered import OrderedReference
from frame_metrics._analysis.drift.psi import Pairing
from frame_metrics._analysis.drift.scales import Scale, common_scale
from frame_metrics._analysis.drift.segments import segments_of
from frame_metrics._analysis.drift.sides import Side
from frame_metrics._core.arrays import Floats, Ints
from frame_metrics._core.columns import GROUP, Column
from frame_metrics._core.errors import MetricsError, require_count
from frame_metrics._core.settings import require_room
from frame_metrics._engines.dry_run import DryRunEngine
from frame_metrics._evaluation.checks import require_numbers
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.window import Window
from frame_metrics._hosts.given_values import holds_values
from frame_metrics._hosts.select import select
from frame_metrics._hosts.selection import Selection
from frame_metrics._kernels.threads import in_threads
from frame_metrics._tables.scores import as_column

MEASURES = ("psi", "distance", "p_value")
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
) -> Any:
    require_count("bins", bins, 2)
    if bins > MOST_BINS:
        raise MetricsError(f"bins must be at most {MOST_BINS:,}, not {bins:,}.")
    selection = select(frame)
    specs, shared_keys = selection.expand(columns), _keys(selection, "within", within)
    if not specs:
        raise MetricsError("columns holds no column. Give at least one.")
    if any(isinstance(key, Window) for key in shared_keys):
        raise MetricsError("fm.window splits this frame alone. Pass it in by=, not in within=.")
    if any(map(holds_values, [*specs, *shared_keys, weight])):
        raise MetricsError(
            "drift reads columns, within= and weight= in the reference too, so none can be a "
            "Series or an array. Add it to both frames, and pass its name."
        )
    selection.group_by([*shared_keys, *_keys(selection, "by", by)])
    own = _Taken.of(selection, specs, weight)
    with _naming_the_reference():
        known = _Taken.of(select(reference, shared_keys), specs, weight)
    scales = [*map(common_scale, own.columns, known.columns)]
    return selection.table(_Drift(own, known, scales, int(bins)).table)


def _keys(selection: Selection, argument: str, given: object) -> list[Any]:
    keys = [] if given is None else selection.expand(given)
    if not keys and given is not None and (isinstance(given, pl.Expr) or len(given)):  # type: ignore[arg-type]
        raise MetricsError(f"{argument}={given} matches no column.")
    return keys


@contextmanager
def _naming_the_reference() -> Iterator[None]:
    try:
        yield
    except MetricsError as error:
        raise MetricsError(f"in the reference, {error}") from None


@dataclass(frozen=True)
class _Taken:
    """The columns taken from one of the two frames."""

    selection: Selection
    columns: Sequence[Column]
    weight: Column | None
    is_remote: bool

    @classmethod
    def of(cls, selection: Selection, specs: Sequence[object], weight: object) -> _Taken:
        columns = [selection.column(spec) for spec in specs]
        weights = None if weight is None else selection.column(weight)
        if weights:
            require_numbers(weights, "a weight")
        return cls(selection, columns, weights, selection.evaluation().engine.is_remote)


@dataclass(frozen=True)
class _Drift:
    own: _Taken
    known: _Taken
    scales: Sequence[Scale]
    bins: int

    def table(self, groups: Evaluation) -> pl.DataFrame:
        side = Side(groups, self.own.columns, self.scales, self.own.weight)
        totals = side.totals()
        require_room(
            groups.n_groups * len(totals), RESULT_WIDTH, "ask for fewer groups or columns."
        )
        with _naming_the_reference():
            reference = self._reference(is_dry_run=isinstance(groups.finest.engine, DryRunEngine))
            of_segments = reference.totals()
            if not self.known.is_remote:
                reference.hold_rows()
        within = self.own.selection.keys[: len(self.known.selection.keys)]
        segment = segments_of(groups, reference.evaluation, within)
        pairings = [
            Pairing(segment, own, known.of(segment))
            for own, known in zip(totals, of_segments, strict=True)
        ]
        measures = self._measures(side, reference, pairings)
        tables = map(_rows_of_column, self.own.columns, pairings, measures)
        return pl.concat(tables).sort(GROUP, maintain_order=True)

    def _reference(self, *, is_dry_run: bool) -> Side:
        """A dry run of the frame reads no row of the reference either."""
        evaluation = self.known.selection.evaluation()
        if is_dry_run:
            evaluation = Evaluation(DryRunEngine(evaluation.engine.schema, evaluation.keys))
        evaluation.engine.expect_rereading()
        return Side(evaluation, self.known.columns, self.scales, self.known.weight)

    def _measures(self, side: Side, reference: Side, pairings: Sequence[Pairing]) -> Floats:
        """By column, measure and group."""
        size = side.evaluation.n_groups
        found = np.full((len(pairings), len(MEASURES), size), np.nan)
        summarised: Callable[[int], OrderedReference | CategoryReference]
        summarised = partial(self._summarised, reference)
        parts = None if self.own.is_remote else side.evaluation.in_parts()
        if parts is not None:
            # Otherwise each summary is used once, and keeping them all would only cost memory.
            summarised = cache(summarised)

        @np.errstate(divide="ignore", invalid="ignore")
        def measure(part: Side, groups: Ints, index: int) -> None:
            whole = pairings[index]
            pairing = Pairing(
                whole.segment[groups], whole.own.of(groups), whole.reference.of(groups)
            )
            found[index][:, groups] = summarised(index).compare(part.values(index), pairing)

        # Rows in memory can be sorted side by side, but an evaluation makes one pass at a time.
        in_memory = not (self.own.is_remote or self.known.is_remote)
        at_once = [i for i, scale in enumerate(self.scales) if scale.is_ordered and in_memory]
        for groups, evaluation in parts or [(np.arange(size), side.evaluation)]:
            part = side.on(evaluation)
            if not self.own.is_remote:
                part.hold_rows()
            in_threads(partial(measure, part, groups), at_once, "drift")
            for index in sorted({*range(len(pairings))} - {*at_once}):
                measure(part, groups, index)
        return found

    def _summarised(self, reference: Side, index: int) -> OrderedReference | CategoryReference:
        with _naming_the_reference():
            values = reference.values(index)
        # With an empty one, for the groups whose keys the reference lacks.
        n_segments = reference.evaluation.n_groups + 1
        if self.scales[index].is_ordered:
            return OrderedReference(values, n_segments, self.bins)
        return CategoryReference(values, n_segments)


@np.errstate(invalid="ignore")
def _rows_of_column(column: Column, pairing: Pairing, measures: Floats) -> pl.DataFrame:
    own, reference, size = pairing.own, pairing.reference, len(pairing.segment)
    stability, distance, p_value = measures
    has_values = (own.present > 0) & (reference.present > 0)
    return pl.DataFrame(
        [
            pl.Series(GROUP, np.arange(size)),
            pl.repeat(str(column.name), size, eager=True).alias("column"),
            pl.Series("n", own.n.astype(np.int64)),
            pl.Series("n_reference", reference.n.astype(np.int64)),
            as_column("psi", stability),
            as_column("distance", np.where(has_values, distance, np.nan)),
            as_column("p_value", np.where(has_values, p_value, np.nan)),
            as_column("missing_share", own.missing / own.weight),
            as_column("reference_missing_share", reference.missing / reference.weight),
        ]
    )
