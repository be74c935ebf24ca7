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

# A table with a slot for each series and time is quicker than a sort, if it is no sparser.
MOST_SLOTS_A_ROW = 4


@dataclass(frozen=True)
class Timelines:
    # Where each series starts, and then where the last one ends. None of them is empty.
    edges: Ints
    group: Ints
    # Text has been read.
    times: pl.Series
    # NaN where no row of that time is used.
    truth: Floats
    # None where all steps weigh 1.
    weight: Floats | None
    # The step a season before each, or -1. None where that is always a season of steps back.
    earlier: Ints | None = None

    @cached_property
    def batches(self) -> list[slice]:
        """Ranges of whole series, each with about as many steps as stay in the cache."""
        marks = np.arange(0, len(self.truth), threads.BLOCK_ROWS)
        ends = np.unique(np.append(np.searchsorted(self.edges, marks), len(self.group)))
        return [slice(start, stop) for start, stop in pairwise(ends.tolist())]

    @cached_property
    def step_range(self) -> tuple[float, float] | None:
        """The shortest and longest step of all series, if times are held as plain numbers."""
        physical = self.times.to_physical()
        if is_written(self.times.dtype) or physical.dtype not in _SUBTRACTABLE:
            return None
        clock = physical.to_numpy()
        if clock.dtype.kind == "u" or clock.itemsize < 4:
            clock = clock.astype(np.int64)

        @np.errstate(invalid="ignore")
        def of_batch(batch: slice) -> tuple[float, float]:
            edges = self.edges[batch.start : batch.stop + 1]
            if edges[-1] - edges[0] == len(edges) - 1:
                return np.inf, -np.inf
            steps = np.diff(clock[edges[0] : edges[-1]])
            # From one series to the next is no step. A copy of a real one changes no extreme.
            real = edges[np.argmax(np.diff(edges) > 1)] - edges[0]
            steps[edges[1:-1] - edges[0] - 1] = steps[real]
            return steps.min(), steps.max()

        ranges = np.array([(np.inf, -np.inf), *threads.in_threads(of_batch, self.batches)])
        return ranges[:, 0].min(), ranges[:, 1].max()

    @property
    def group_of_steps(self) -> Ints:
        return np.repeat(self.group, np.diff(self.edges))

    def have_one_truth(self, merged: Ints) -> bool:
        # Separate series mostly end together, so their last steps alone tell them apart.
        last = self.edges[1:] - 1
        return _have_one_truth(
            merged[self.group], self.times.gather(last), self.truth[last]
        ) and _have_one_truth(merged[self.group_of_steps], self.times, self.truth)

    def ranks(self, merged: Ints) -> pl.DataFrame:
        steps = pl.DataFrame({"series": merged[self.group_of_steps], "time": self.times})
        rank = steps.select(pl.col("time").rank("dense").over("series").cast(pl.Int64))["time"]
        ends = {"first": rank.gather(self.edges[:-1]), "last": rank.gather(self.edges[1:] - 1)}
        return pl.DataFrame({GROUP: self.group, "count": np.diff(self.edges), **ends})

    def places(self, n_groups: int) -> Ints:
        """Each group's place among the series, or -1."""
        places = np.full(n_groups, -1)
        places[self.group] = np.arange(len(self.group))
        return places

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


def at_places(values: pl.Series, places: Ints) -> pl.Series:
    """Null for the place -1."""
    return values.gather(pl.Series(places).replace(-1, None))


def repeated_time(order_by: Column, time: object, by_series: bool) -> MetricsError:
    naming = "series=" if by_series else "by= or series="
    return MetricsError(
        f"{order_by} repeats {quote(time)} with different truths, so the rows have no "
        f"order. If the frame holds several series, name them with {naming}."
    )


def lined_up(rows: Rows, inputs: Inputs, order_by: Column, by_series: bool) -> Timelines:
    """Rows that are in order already are not copied. `by_series` is that of `NaiveErrorsOf`."""
    truth = rows.floats(inputs.truth.number)
    if (is_used := rows.mask(inputs.without(TRUTH).used)) is not None:
        truth = np.where(is_used, truth, np.nan)
    weight = rows.floats(inputs.row_weight) if inputs.weight else None
    has_time = rows.mask(order_by.present)
    if has_time is None and (runs := rows.runs()):
        as_given = Timelines(runs.edges, runs.group, rows.columns[order_by.alias], truth, weight)
        if as_given.step_range and as_given.step_range[0] > 0:
            return as_given

    ticks, times = rows.coded(order_by.alias)
    if is_written(times.dtype):
        in_time, times = factorize(as_moments(times, order_by))
        ticks = in_time[ticks]
    tick_bits = len(times).bit_length()
    slots = rows.group_codes << tick_bits
    slots |= ticks
    order = _sort(slots, rows.n_groups << tick_bits)
    if has_time is not None:
        slots, order = slots[has_time[order]], order[has_time[order]]
    truth, weight = truth[order], None if weight is None else weight[order]
    del order
    if (slots[1:] == slots[:-1]).any():
        firsts = np.flatnonzero(np.diff(slots, prepend=-1))
        if not by_series:
            counted = np.where(np.isnan(truth), 0.0, 1.0 if weight is None else weight)
            weight = np.add.reduceat(counted, firsts)
        slots, highest = slots[firsts], np.fmax.reduceat(truth, firsts)
        truth = np.fmin.reduceat(truth, firsts)
        if (is_unclear := truth < highest).any():
            time = times[int(slots[is_unclear.argmax()] & ((1 << tick_bits) - 1))]
            raise repeated_time(order_by, time, by_series)
    edges = np.searchsorted(slots, np.arange(rows.n_groups + 1) << tick_bits)
    group = np.flatnonzero(np.diff(edges))
    slots &= (1 << tick_bits) - 1
    return Timelines(np.append(edges[group], len(slots)), group, times.gather(slots), truth, weight)


def _sort(values: Array, bound: int) -> Array:
    """Sort whole numbers below a bound in place, and give the row that each came from."""
    if bound <= MOST_SLOTS_A_ROW * len(values) and len(values) < 1 << 31:
        # Series that share their times fill most slots, and each row can go straight to its own.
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
