"""Which of the models' predicted quantiles are drawn, as a line and as bands."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np

from frame_metrics._core.columns import Column
from frame_metrics._evaluation.inputs import PREDICTION, Inputs
from frame_metrics._families.forecasts.forecast import has_quantiles
from frame_metrics._families.forecasts.quantiles import MEDIAN, SAME_QUANTILE

MOST_BANDS = 3


class Band(NamedTuple):
    """From one quantile to another."""

    low: float
    high: float

    @property
    def name(self) -> str:
        if abs(self.low + self.high - 1) <= SAME_QUANTILE:
            return f"{percent(self.high - self.low)} interval"
        return f"{percent(self.low)} to {percent(self.high)} band"


@dataclass(frozen=True)
class Outline:
    """One model's line, if it has one, and its bands, the widest first."""

    line: Column | None
    bands: dict[Band, tuple[Column, Column]]
    # The quantile that the line is, unless it is the median or a plain prediction.
    line_quantile: float | None = None

    @classmethod
    def of(cls, inputs: Inputs) -> Outline:
        if not has_quantiles(inputs):
            return cls(inputs.pred, {})
        columns = cast(dict[float, Column], dict(inputs.labelled(PREDICTION)))
        if len(columns) == 1:
            ((quantile, column),) = columns.items()
            return cls(column, {}, None if _is_median(quantile) else quantile)
        bands = {band: (columns[band.low], columns[band.high]) for band in _nested(list(columns))}
        return cls(next((columns[q] for q in columns if _is_median(q)), None), bands)


@dataclass(frozen=True)
class Bands:
    """The bands of all models in a chart. Without any, a model is drawn as a single value."""

    every: tuple[Band, ...] = ()
    # The quantiles of the models that predict just one.
    lone: tuple[float, ...] = ()

    @classmethod
    def of(cls, models: Sequence[Inputs]) -> Bands:
        outlines = [Outline.of(inputs) for inputs in models]
        every = {band for outline in outlines for band in outline.bands}
        lone = {outline.line_quantile for outline in outlines if outline.line_quantile}
        return cls(tuple(sorted(every)), tuple(sorted(lone)))

    def outline(self, inputs: Inputs) -> Outline:
        return Outline.of(inputs) if self.every or self.lone else Outline(inputs.pred, {})

    def fields(self, band: Band) -> tuple[str, str]:
        """The columns of a band's two ends in a chart's table."""
        place = self.every.index(band)
        return f"low{place}", f"high{place}"

    @property
    def titles(self) -> dict[str, str]:
        """The title of each band's two ends by their columns, the lowest quantile first."""
        ends = [end for band in self.every for end in zip(band, self.fields(band), strict=True)]
        return {field: f"{percent(quantile)} quantile" for quantile, field in sorted(ends)}


def _nested(quantiles: Sequence[float]) -> list[Band]:
    """Pairs from the outside in. One that is left over in the middle is paired with the median."""
    ends = [quantile for quantile in quantiles if not _is_median(quantile)]
    bands = [Band(ends[place], ends[-1 - place]) for place in range(len(ends) // 2)]
    if len(ends) % 2 and (median := next(filter(_is_median, quantiles), None)):
        bands.append(Band(*sorted([ends[len(ends) // 2], median])))
    if len(bands) <= MOST_BANDS:
        return bands
    return [bands[place] for place in np.arange(MOST_BANDS) * len(bands) // MOST_BANDS]


def _is_median(quantile: float) -> bool:
    return abs(quantile - MEDIAN) <= SAME_QUANTILE


def percent(share: float) -> str:
    return f"{100 * share:.5g}%"
