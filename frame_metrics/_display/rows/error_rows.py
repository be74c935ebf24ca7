"""Truths and predictions cut down to what a chart can hold: a sample, or means along a column.

A table has `truth`, `pred`, `x` and the ends of the bands. If there are bands, `widest` names the
model's widest one, and `held` is the share of the group's rows that lie in it.
"""

from __future__ import annotations

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Ints
from frame_metrics._core.columns import GROUP, Column
from frame_metrics._core.times.reading import as_times, is_text
from frame_metrics._core.times.zones import zone_of
from frame_metrics._display.reading.columns import as_position
from frame_metrics._display.reading.spacing import in_order_of_time
from frame_metrics._display.reading.table import Table
from frame_metrics._display.rows.bands import Bands
from frame_metrics._display.rows.sampling import budget, drawn, finite_checks, numbers, reduced
from frame_metrics._engines.factorize import factorize
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.checks import require_numbers
from frame_metrics._evaluation.evaluation import Check
from frame_metrics._evaluation.inputs import PREDICTION, Inputs
from frame_metrics._families.forecasts.forecast import InOrder
from frame_metrics._tables.models import Models

MOST_STEPS = 400
MOST_LARGEST = 50
# More bars than these in a panel would run together.
MOST_BARS = 100


def sample(models: Models, x: Column | None, bands: Bands) -> Table:
    """Random rows (`is_drawn`) and the largest errors (`is_largest`), with their group's `n`."""

    def reduce(rows: Rows, inputs: Inputs, used: Ints) -> pl.DataFrame:
        most = budget(rows, len(models.inputs) * (1 + len(bands.every)))
        most = min(most, MOST_BARS) if bands.every else most
        n_largest = min(max(most // 20, 1), MOST_LARGEST)
        every = _values(rows, inputs, x, bands, used).with_columns(row=used)
        every = every.with_columns(n=pl.len().over(GROUP).cast(pl.Int64))
        is_whole = pl.col("n") <= most
        is_drawn = pl.col("row").is_in(drawn(rows, used, models, most - n_largest)["row"].implode())
        largest = _largest(every.filter(~is_whole), n_largest)
        every = every.with_columns(
            is_largest=pl.col("row").is_in(largest.implode()), is_drawn=is_whole | is_drawn
        )
        kept = every.filter(pl.col("is_drawn") | pl.col("is_largest"))
        kept = kept.sort(GROUP, "row").drop("row", "error")
        return kept if x is None else kept.with_columns(x=as_position(kept["x"]))

    return reduced(_along(models, x), reduce, lambda inputs: _checks(inputs, bands))


def means_along(models: Models, x: Column, bands: Bands) -> Table:
    """The means at each `x`, or in bins of neighbours if it has many. `at` is their place."""

    def reduce(rows: Rows, inputs: Inputs, used: Ints) -> pl.DataFrame:
        most = min(budget(rows, len(models.inputs) * (2 + len(bands.every))), MOST_STEPS)
        codes, values = factorize(as_times(rows.columns[x.alias], x))
        steps = codes[used] if len(values) <= most else codes[used] * np.int64(most) // len(values)
        of_group = [pl.col("held", "widest").first()] if bands.every else []
        means = (
            _values(rows, inputs, x, bands, used)
            .with_columns(step=steps)
            .group_by(GROUP, "step")
            .agg(
                pl.col("truth", "pred", *bands.titles).mean(),
                pl.col("x").min(),
                *of_group,
                n=pl.len(),
            )
        )
        means = means.with_columns(x=as_position(means["x"]), at=_on_a_line(means["x"]))
        return means.sort(GROUP, "step").select(pl.exclude("step"), is_binned=len(values) > most)

    return reduced(_along(models, x), reduce, lambda inputs: _checks(inputs, bands))


def _on_a_line(x: pl.Series) -> pl.Series:
    if not zone_of(x.dtype):
        return as_position(x)
    clocks = as_position(x).dt.epoch("us")
    return in_order_of_time(clocks, clocks - x.dt.epoch("us")).cast(pl.Datetime("us"))


def _values(rows: Rows, inputs: Inputs, x: Column | None, bands: Bands, used: Ints) -> pl.DataFrame:
    """Every used row, with an `error`: how far the truth is from the line, or outside the bands."""
    outline = bands.outline(inputs)
    columns = {"truth": inputs.truth, "pred": outline.line} | dict.fromkeys(bands.titles)
    for band, ends in outline.bands.items():
        columns |= zip(bands.fields(band), ends, strict=True)
    nothing = pl.repeat(None, len(used), dtype=pl.Float64, eager=True)
    frame = pl.DataFrame(
        {GROUP: rows.group_codes[used]}
        | {
            name: numbers(rows, column, used) if column else nothing
            for name, column in columns.items()
        }
    )
    if x is not None:
        frame = frame.with_columns(x=as_times(rows.columns[x.alias], x).gather(used))
    truth, widest = pl.col("truth"), next(iter(outline.bands), None)
    low, high = map(pl.col, bands.fields(widest) if widest else ("pred", "pred"))
    frame = frame.with_columns(error=pl.max_horizontal(low - truth, truth - high))
    if not bands.every:
        return frame
    # A model without a band, beside others that have one, neither holds nor misses.
    is_missed = pl.when(widest is not None).then(pl.col("error") > 0)
    frame = frame.with_columns(is_missed=is_missed).with_columns(
        held=1 - pl.col("is_missed").mean().over(GROUP)
    )
    return frame.with_columns(widest=pl.lit(widest.name if widest else ""))


def _largest(rows: pl.DataFrame, most: int) -> pl.Series:
    """The rows of each group's largest errors. Among equals, the first."""
    error = pl.col("error")
    # Ranking is slow, so first drop the rows that are below all of the largest errors.
    likely = rows.filter(error > 0, error >= error.top_k(most).min().over(GROUP))
    return likely.filter((-error).rank("ordinal").over(GROUP) <= most)["row"]


def _along(models: Models, x: Column | None) -> Models:
    if x is None:
        return models
    if x.dtype not in (pl.Date, pl.Datetime) and not is_text(x.dtype):
        require_numbers(x, "an axis that holds no dates")
    return models.with_inputs(lambda inputs: inputs.including(x))


def _checks(inputs: Inputs, bands: Bands) -> list[Check]:
    axes = [column for column in inputs.others if column.kind == "numbers"]
    outline = bands.outline(inputs)
    if outline.line and not outline.bands:
        return finite_checks(inputs, [inputs.truth, outline.line, *axes])
    quantiles = inputs.columns_in(PREDICTION)
    checks = finite_checks(inputs, [inputs.truth, *quantiles, *axes])
    return [*checks, InOrder(quantiles, inputs.used)]
