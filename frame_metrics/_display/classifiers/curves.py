"""The curves that a falling threshold traces: ROC, precision-recall, DET and gain.

Each takes the table of its name. What that table lacks, such as the AUC, is an optional argument.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from statistics import NormalDist
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from scipy.special import ndtri

from frame_metrics._display.classifiers.curve_lines import (
    PERCENT,
    SHARES,
    Hue,
    hover,
    once_a_line,
    share_axes,
    spaced,
)
from frame_metrics._display.drawing.canvas import Chart, alt, draw
from frame_metrics._display.drawing.encodings import DASHES, guide
from frame_metrics._display.drawing.labels import abridged
from frame_metrics._display.reading.table import Table

# Gives the table of areas for one class. For None, the positive label is the caller's.
AreasOf: TypeAlias = Callable[[Hashable], Table]

AREAS = {"roc_auc": "AUC", "average_precision": "AP"}
TOP_LEFT = "Top left is better. Dashed: chance"
_SMALL_RATES = [0.01, 0.1, 1e-4, 1e-6, 1e-3, 0.05, 0.2]
PROBIT_TICKS = [0.5, *(tick for rate in _SMALL_RATES for tick in (rate, 1 - rate))]


def roc(table: Table, areas_of: AreasOf | None = None) -> Chart:
    table = table.by_class().thinned("fpr", "tpr")
    if areas_of:
        table = _with_areas(table, areas_of, "roc_auc", "tpr")
    return _curve(
        table, "ROC curve", TOP_LEFT, ("fpr", "tpr"), guides=[guide(x=0, y=0, x2=1, y2=1)]
    )


def pr(table: Table, areas_of: AreasOf | None = None, all_flagged: Table | None = None) -> Chart:
    """`all_flagged` is the curve at a threshold below every score, where it is the base rate."""
    table = table.by_class().thinned("recall", "precision")
    if areas_of:
        table = _with_areas(table, areas_of, "average_precision", "recall")
    hue = Hue(table)
    # The table has no point at a recall of 0, so the first step needs a separate mark. For a
    # constant model it is the whole curve.
    table = table.with_columns(first_step=once_a_line(table, pl.col("precision").fill_nan(None)))
    first_step = alt.Chart().mark_rule(strokeWidth=2, aria=False)
    first_step = first_step.encode(x="recall:Q", y="first_step:Q", color=hue.colour(table))
    guides, note = [first_step.encode(x2=alt.value(0))], "Top right is better"
    if all_flagged:
        rates = all_flagged.by_class().data.select(*table.series, base_rate="precision")
        table = _joined(table, rates)
        table = table.with_columns(chance=once_a_line(table, pl.col("base_rate")))
        chance = alt.Chart().mark_rule(color="gray", strokeDash=DASHES, aria=False)
        chance = chance.encode(y="chance:Q")
        guides.append(chance.encode(color=hue.colour(table)) if hue.is_class else chance)
        note += ". Dashed: the share of positives"
    axes = ("recall", "precision")
    return _curve(table, "Precision-recall curve", note, axes, guides=guides, joins="step-before")


def det(table: Table) -> Chart:
    table, axes = table.by_class(), []
    for rate, channel in (("fpr", alt.X), ("fnr", alt.Y)):
        probits, scale, axis = _probits(table.data[rate])
        table = table.with_columns(probits.alias(f"{rate}_probit"))
        axes.append(channel(f"{rate}_probit:Q", title=SHARES[rate], scale=scale, axis=axis))
    table = table.thinned("fpr_probit", "fnr_probit")
    note = "Bottom left is better. Probit axes"
    return _curve(table, "Detection error trade-off", note, ("fpr", "fnr"), axes=axes)


def gain(table: Table) -> Chart:
    """The table starts at the highest score, and the line at no rows flagged."""
    table = table.by_class()
    starts = table.data.drop_nulls("share").unique(table.series, keep="first", maintain_order=True)
    starts = starts.with_columns(threshold=math.inf, share=0.0, gain=0.0, lift=None)
    table = replace(table, data=pl.concat([starts, table.data], how="vertical_relaxed"))
    table = table.thinned("share", "gain")
    return _curve(
        table, "Gain curve", TOP_LEFT, ("share", "gain"), guides=[guide(x=0, y=0, x2=1, y2=1)]
    )


def _curve(
    table: Table,
    title: str,
    note: str,
    shares: tuple[str, str],
    *,
    axes: Sequence[Any] = (),
    guides: Sequence[Any] = (),
    joins: Any = "linear",
) -> Chart:
    # As text, a threshold may be infinite, and keeps every digit.
    table = table.with_columns(pl.col("threshold").cast(pl.String), order=pl.int_range(pl.len()))
    hue, on_axes = Hue(table), {share: SHARES[share] for share in shares}
    base = alt.Chart().encode(*(axes or share_axes(on_axes)), color=hue.colour(table))
    titles = {"threshold": "Threshold", **AREAS, "lift": "Lift", "base_rate": "Share of positives"}
    layers = [
        base.mark_line(interpolate=joins).encode(order="order:Q"),
        *guides,
        hover(base, table, titles | on_axes, [*shares, "base_rate"]),
    ]
    return draw(table, layers, title, [note], facet_keys=hue.facet_keys)


def _with_areas(table: Table, areas_of: AreasOf, metric: str, recall: str) -> Table:
    """Adds the area, and a `legend` that gives its value, or its range over the facets."""

    def areas(label: Hashable) -> pl.DataFrame:
        found = areas_of(label)
        return found.data.rename({found.scores[metric]: metric})

    if table.classes:
        # A class that never occurs has no area, and cannot be asked for as the positive one.
        present = table.data.filter(pl.col(recall).is_not_nan())["label"].unique()
        key = table.series[-2]
        parts = [
            areas(table.classes[text]).with_columns(pl.lit(text).alias(key)) for text in present
        ]
        parts.append(table.data.clear().with_columns(pl.lit(None, pl.Float64).alias(metric)))
    else:
        parts = [areas(None)]
    table = _joined(table, pl.concat(part.select(*table.series, metric) for part in parts))
    area, hue = pl.col(metric).fill_nan(None), Hue(table).field
    low, high = (
        end.round(3).cast(pl.Decimal(4, 3)).cast(pl.String) for end in (area.min(), area.max())
    )
    span = pl.when(low == high).then(low).otherwise(pl.format("{} to {}", low, high))
    name = pl.col(hue).replace(abridged(table.distinct(hue)))
    legend = pl.format(f"{{}} {AREAS[metric]} {{}}", name, span.fill_null("undefined")).over(hue)
    return table.with_columns(legend=legend.str.strip_chars())


def _joined(table: Table, by_line: pl.DataFrame) -> Table:
    data = table.data.join(by_line, table.series, "left", maintain_order="left")
    return replace(table, data=data)


def _probits(rates: pl.Series) -> tuple[pl.Series, alt.Scale, alt.Axis]:
    """Rates as normal quantiles. Those of 0 and 1 are infinite, and are put on the edges."""
    probit = NormalDist().inv_cdf
    probits = ndtri(rates.cast(pl.Float64).to_numpy())
    # However few rates there are, the axis has some ticks.
    inner = np.append(probits[np.isfinite(probits)], [probit(0.01), probit(0.9)])
    low, high = float(inner.min() - 0.25), float(inner.max() + 0.25)
    ticks = spaced(PROBIT_TICKS, lambda rate: (probit(rate) - low) / (high - low))
    axis = alt.Axis(
        values=[probit(rate) for rate in ticks],
        labelExpr=f"format(cumulativeNormal(datum.value), '{PERCENT}')",
        labelOverlap=False,
        labelFlush=False,
    )
    scale = alt.Scale(domain=[low, high], nice=False, zero=False)
    return pl.Series(np.clip(probits, low, high), nan_to_null=True), scale, axis
