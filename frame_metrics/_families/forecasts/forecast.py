"""One model's forecast in a group, as the formulas of this family read it."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import cast

from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError, listing, warn
from frame_metrics._core.terms import Term, combine, example, summarized
from frame_metrics._declaration.aims import TrueQuantiles
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Check, Evaluation
from frame_metrics._evaluation.inputs import PREDICTION, ColumnSet, Inputs
from frame_metrics._families.forecasts.quantiles import MEDIAN, Quantiles, column_at
from frame_metrics._families.forecasts.scales.binding import SCALE
from frame_metrics._families.forecasts.scales.group_scales import GroupScale, ScaledErrorOf
from frame_metrics._families.regression.losses import pinball_loss
from frame_metrics._families.regression.sums import Sums


def has_quantiles(inputs: Inputs) -> bool:
    given = inputs.given(PREDICTION)
    return isinstance(given, ColumnSet) and given.kind is Quantiles


class Forecast(Sums):
    @cached_property
    def quantiles(self) -> dict[float, Column]:
        """The columns by quantile, lowest first. Reading this adds the check that none cross."""
        if not has_quantiles(self.inputs):
            raise MetricsError(
                f"{self.purpose} needs to know which quantiles were predicted. Pass "
                'fm.quantiles({0.1: "low", 0.9: "high"}) or fm.interval("low", "high", level=0.8).'
            )
        columns = cast(dict[float, Column], dict(self.inputs.labelled(PREDICTION)))
        self.checks.append(InOrder(tuple(columns.values()), self.inputs.used))
        return columns

    def pinball_loss(self, quantile: float = MEDIAN) -> Term:
        """A row's mean loss over its quantiles. A single column is taken to aim at `quantile`."""
        if not has_quantiles(self.inputs):
            return pinball_loss(self.error, quantile)
        losses = [pinball_loss(self.truth - pred.number, q) for q, pred in self.quantiles.items()]
        return combine(operator.add, losses) / len(losses)

    def interval(self, level: float | None) -> tuple[Term, Term, float]:
        """The central interval at a level, or else the widest: its ends, and each tail's share."""
        columns = self.quantiles
        lower = [quantile for quantile in columns if quantile < MEDIAN]
        for tail in lower if level is None else [(1 - level) / 2]:
            low, high = column_at(columns, tail), column_at(columns, 1 - tail)
            if low and high:
                return low.number, high.number, tail
        needed = "a quantile q together with 1 − q"
        if level is not None:
            needed = f"the quantiles {(1 - level) / 2:g} and {(1 + level) / 2:g} for level={level}"
        raise MetricsError(
            f"{self.purpose} needs {needed}, but the prediction has {listing(columns)}. "
            "Add those that are lacking, or choose a level that it has."
        )


def at_the_quantiles(metric: BoundMetric, rows: Rows) -> TrueQuantiles:
    inputs = metric.inputs
    if has_quantiles(inputs):
        columns = Forecast(inputs, metric.name).quantiles
    else:
        columns = {metric.options.get("quantile", MEDIAN): inputs.pred}
    return TrueQuantiles(rows.floats(inputs.truth.number), columns)


class ScaledForecast(Forecast):
    """A forecast whose losses are divided by a scale: the mean error of the naive forecast."""

    def __init__(self, metric: BoundMetric) -> None:
        super().__init__(metric.inputs, metric.name)
        self._scale: Column | GroupScale = metric.options[SCALE]

    def scaled_mean(self, loss: Term) -> Term:
        if isinstance(self._scale, Column):
            return self.mean(loss / self._scale.number)
        return summarized(ScaledErrorOf(self.inputs, loss, self._scale))


@dataclass(frozen=True)
class InOrder(Check):
    """In every used row, each quantile should be at most the next."""

    columns: tuple[Column, ...]
    used: Term

    @property
    def examples(self) -> tuple[Term, ...]:
        return tuple(
            example(1, (low.number > high.number) & self.used)
            for low, high in pairwise(self.columns)
        )

    def judge(self, found: Sequence[float | None], evaluation: Evaluation | None) -> None:
        for (low, high), value in zip(pairwise(self.columns), found, strict=True):
            if value is not None:
                warn(
                    f"the quantiles cross: in some rows {low} is above {high}. They are scored "
                    "as given. Check that each column has the right quantile, or sort each row's."
                )
                return
