"""Rows in memory as series: side by side, each in the order of time, with one step for a time."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Array, Floats, Ints
from frame_metrics._core.columns import GROUP, Column
from frame_metrics._core.errors import MetricsError, quote
from frame_metrics._core.times.clock import as_moments
from frame_metrics._core.times.reading import is_written
from frame_metrics._engines.factorize import factorize
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.inputs import TRUTH, Inputs
from frame_metrics._kernels import threads

# Filling a table with a slot for each series and time beats a sort, up to this many slots a row.
MOST_SLOTS_A_ROW = 4


@dataclass(frozen=True)
class Timelines:
    """The arrays `times`, `truth`, `weight` and `earlier` have an entry for each step."""

    # Where each series starts, and then where the last one ends. None of them is empty.
    edges: Ints
    # The group of each series.
    group: Ints
    # Times that were given as text are dates or datetimes here.
    times: pl.Series
    # NaN where no row of that time is used.
    truth: Floats
    # None where all steps weigh 1.
    weight: Floats | None
    # The step a season before each, or -1. None if counting back a season of steps finds it.
    earlier: Ints | None = None

    @cached_property
    def batches(self) -> list[slice]:
        """Ranges of whole series, each with about as many steps as stay in the cache."""
        marks = np.arange(0, len(self.truth), threads.BLOCK_ROWS)
        ends = np.unique(np.append(np.searchsorted(self.edges, marks), len(self.group)))
        return [slice(start, stop) for start, stop in pairwise(ends.tolist())]

    @cached_property
    def step_range(self) -> tuple[float, float] | None:
        """The shortest and longest step of all series. None if times cannot just be subtracted."""
        physical = self.times.to_physical()
        if is_written(self.times.dtype) or physical.dtype not in _SUBTRACTABLE:
            return None
        clock = physical.to_numpy()
        if clock.dtype.kind == "u" or clock.itemsize < 4:
            clock = clock.astype(np.int64)

        @np.errstate(invalid="ignore")
        def of_batch(batch: slice) -> tuple[float, float]:
            edges = self.edges[batch.start : batch.stop + 1]
            has_step = np.diff(edges) > 1
            if not has_step.any():
                return np.inf, -np.inf
            steps = np.diff(clock[edges[0] : edges[-1]])
            # The jumps between series are overwritten with a real step, which changes no extreme.
            real_step = steps[edges[has_step.argmax()] - edges[0]]
            steps[edges[1:-1] - edges[0] - 1] = real_step
            return steps.min(), steps.max()

        ranges = np.array([(np.inf, -np.inf), *threads.in_threads(of_batch, self.batches)])
        return ranges[:, 0].min(), ranges[:, 1].max()

    @property
    def group_of_steps(self) -> Ints:
        return np.repeat(self.group, np.diff(self.edges))

    def have_one_truth(self, merged: Ints) -> bool:
        # Separate series mostly end at the same time, so their last steps often settle it.
        last = self.edges[1:] - 1
        if not _have_one_truth(merged[self.group], self.times.gather(last), self.truth[last]):
            return False
        return _have_one_truth(merged[self.group_of_steps], self.times, self.truth)

    def ranks(self, merged: Ints) -> pl.DataFrame:
        steps = pl.DataFrame({"series": merged[self.group_of_steps], "time": self.times})
        rank = steps.select(pl.col("time").rank("dense").over("series").cast(pl.Int64))["time"]
        ends = {"first": rank.gather(self.edges[:-1]), "last": rank.gather(self.edges[1:] - 1)}
        return pl.DataFrame({GROUP: self.group, "count": np.diff(self.edges), **ends})

    def last_known_times(self) -> pl.Series:
        """For each series, the time of its last truth, or null."""
        last = self.edges[1:] - 1
        if np.isnan(self.truth[last]).any():
            known = np.append(-1, np.flatnonzero(~np.isnan(self.truth)))
            last = known[np.searchsorted(known, last, side="right") - 1]
        return at_places(self.times, np.where(last < self.edges[:-1], -1, last))

    def ends_at(self, series: Ints, cutoffs: pl.Series, *, inclusive: bool) -> Ints:
        """Where the steps up to each cutoff end, by one bisection of all their series at once."""
        low, high = self.edges[series], self.edges[series + 1]
        while (is_open := low < high).any():
            middle = np.where(is_open, (low + high) >> 1, 0)
            times = self.times.gather(middle)
            is_known = (times <= cutoffs if inclusive else times < cutoffs).to_numpy()
            low = np.where(is_open & is_known, middle + 1, low)
            high = np.where(is_open & ~is_known, middle, high)
        return low


_SUBTRACTABLE = (
    *(pl.Int8, pl.Int16, pl.Int32, pl.Int64, pl.UInt8, pl.UInt16, pl.UInt32),
    *(pl.Float32, pl.Float64),
)


def _have_one_truth(series: Ints, times: pl.Series, truth: Floats) -> bool:
    steps = pl.DataFrame({"series": series, "time": times, "truth": truth})
    ends = steps.group_by("series", "time").agg(low=pl.min("truth"), high=pl.max("truth"))
    return not (ends["low"] < ends["high"]).any()


def places_of(groups: Array, n_groups: int) -> Ints:
    """For each of all the groups, its place among `groups`, or -1."""
    places = np.full(n_groups, -1)
    places[groups] = np.arange(len(groups))
    return places


def at_places(values: pl.Series, places: Ints) -> pl.Series:
    """The values at these places, with null for the place -1."""
    return values.gather(pl.Series(places).replace(-1, None))


def repeated_time(order_by: Column, time: object, by_series: bool) -> MetricsError:
    naming = "series=" if by_series else "by= or series="
    return MetricsError(
        f"{order_by} repeats {quote(time)} with different truths, so the rows have no "
        f"order. If the frame holds several series, name them with {naming}."
    )


def lined_up(rows: Rows, inputs: Inputs, order_by: Column, by_series: bool) -> Timelines:
    """Each group as a series. Rows that are in order already are not copied.

    A time that several rows repeat weighs as much as they do together, unless `by_series`.
    """
    truth = rows.floats(inputs.truth.number)
    if (is_used := rows.mask(inputs.without(TRUTH).used)) is not None:
        truth = np.where(is_used, truth, np.nan)
    weight = rows.floats(inputs.row_weight) if inputs.weight else None
    has_time = rows.mask(order_by.present)
    if has_time is None and (runs := rows.runs()):
        as_given = Timelines(runs.edges, runs.group, rows.columns[order_by.alias], truth, weight)
        if as_given.step_range and as_given.step_range[0] > 0:
            return as_given

    time_codes, times = rows.coded(order_by.alias)
    if is_written(times.dtype):
        # Text need not sort as its times do, and two spellings may mean one time.
        recoded, times = factorize(as_moments(times, order_by))
        time_codes = recoded[time_codes]
    # A row's slot is one integer: its group in the high bits, and its time in the low ones.
    time_bits = len(times).bit_length()
    time_mask = (1 << time_bits) - 1
    slots = rows.group_codes << time_bits
    slots |= time_codes
    order = _sort(slots, rows.n_groups << time_bits)
    if has_time is not None:
        slots, order = slots[has_time[order]], order[has_time[order]]
    truth, weight = truth[order], None if weight is None else weight[order]
    del order
    if (slots[1:] == slots[:-1]).any():
        # The rows of a repeated time become one step. Their truths must agree.
        firsts = np.flatnonzero(np.diff(slots, prepend=-1))
        if not by_series:
            counted = np.where(np.isnan(truth), 0.0, 1.0 if weight is None else weight)
            weight = np.add.reduceat(counted, firsts)
        slots, highest = slots[firsts], np.fmax.reduceat(truth, firsts)
        truth = np.fmin.reduceat(truth, firsts)
        if (is_unclear := truth < highest).any():
            time = times[int(slots[is_unclear.argmax()] & time_mask)]
            raise repeated_time(order_by, time, by_series)
    edges = np.searchsorted(slots, np.arange(rows.n_groups + 1) << time_bits)
    group = np.flatnonzero(np.diff(edges))
    slots &= time_mask
    return Timelines(np.append(edges[group], len(slots)), group, times.gather(slots), truth, weight)


def _sort(values: Array, bound: int) -> Array:
    """Sort whole numbers below a bound in place, and give the row that each came from."""
    if bound <= MOST_SLOTS_A_ROW * len(values) and len(values) < 1 << 31:
        # Series that share their times fill most slots, so each row is put straight in place.
        row_in = np.full(bound, -1, np.int32)
        row_in[values] = np.arange(len(values), dtype=np.int32)
        if np.count_nonzero(is_filled := row_in >= 0) == len(values):
            values[:] = np.flatnonzero(is_filled)
            return row_in[values]
    row_bits = len(values).bit_length()
    if bound.bit_length() + row_bits > 63:
        order = np.argsort(values)
        values[:] = values[order]
        return order
    # NumPy sorts numbers several times as fast as it finds their order, so each carries its row.
    values <<= row_bits
    values |= np.arange(len(values))
    values.sort()
    order = values & ((1 << row_bits) - 1)
    values >>= row_bits
    return order
