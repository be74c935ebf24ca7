"""Paired differences of models from a baseline."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._analysis.comparing.paired_tests import differences_from_first
from frame_metrics._analysis.comparing.pairing import Layout, Paired, Pairing
from frame_metrics._analysis.intervals.bootstrap import Bootstrap
from frame_metrics._analysis.intervals.score_intervals import ScoreIntervals
from frame_metrics._core.columns import GROUP
from frame_metrics._core.errors import require_choice, require_flag
from frame_metrics._core.p_values import ADJUSTMENTS, adjusted
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._declaration.ends import warn_if_all_withheld
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._tables.kind import TableKind
from frame_metrics._tables.models import Models
from frame_metrics._tables.scores import as_column

COMPARE = TableKind(
    "compare",
    "model baseline [metric] n [n_units] value baseline_value difference "
    "[low high p_value p_adjusted]",
    labels=["model", "baseline", "metric"],
    scores=["value", "baseline_value"],
    rivals=["value", "baseline_value"],
    has_best=True,
    differences=["difference"],
    p_values=["p_value", "p_adjusted"],
    estimate="difference",
)


@dataclass(frozen=True)
class Comparison:
    models: Models
    metrics: Sequence[ChosenMetric]
    baseline: Hashable
    ci: float | Bootstrap
    pair_on: object
    relative: bool
    adjust: str | None
    # Whether the metrics came as a list, and so get a column.
    names_metrics: bool

    def result(self) -> Any:
        require_flag("relative", self.relative)
        require_choice("adjust", self.adjust, (None, *ADJUSTMENTS))
        pairing = Pairing(self.models, self.metrics, self.pair_on, "compare", is_tested=True)
        intervals = ScoreIntervals(self.models, self.metrics, self.ci)

        def compute(shown: Evaluation) -> pl.DataFrame:
            layout = pairing.layout(shown, intervals.columns)
            found = layout.against(layout.place_of(self.baseline))
            by_metric = [
                self._of_metric(metric, layout, lineups, intervals)
                for metric, lineups in zip(self.metrics, found, strict=True)
            ]
            tables = [table for of_model in zip(*by_metric, strict=True) for table in of_model]
            table = pl.concat(tables).sort(GROUP, maintain_order=True)
            if self.adjust:
                p_values = adjusted(table["p_value"].to_numpy(), self.adjust)
                table = table.with_columns(as_column("p_adjusted", p_values))
            table = table if self.names_metrics else table.drop("metric")
            return table if layout.names else table.clear()

        return self.models.selection.table(compute)

    def _of_metric(
        self,
        metric: ChosenMetric,
        layout: Layout,
        lineups: Sequence[Paired],
        intervals: ScoreIntervals,
    ) -> list[pl.DataFrame]:
        """A table for each model but the baseline."""
        groups, names = pl.DataFrame({GROUP: layout.shown_as}), layout.names or ["", ""]
        tables, all_ends, answered = {}, [], []
        for paired in lineups:
            found = differences_from_first(paired, metric, intervals, relative=self.relative)
            counts = {"n": paired.n}
            if self.models.averaging:
                units = paired.evaluation.group_values(paired.bound[0].inputs.n)
                counts["n_units"] = units.astype(np.int64)
            for model, (difference, test) in enumerate(found, start=1):
                place = paired.places[model]
                numbers = {
                    "value": paired.values[model],
                    "baseline_value": paired.values[0],
                    "difference": difference,
                    "low": test.low,
                    "high": test.high,
                    "p_value": test.p_value,
                }
                tables[place] = groups.with_columns(
                    model=pl.lit(names[place]),
                    baseline=pl.lit(names[paired.places[0]]),
                    metric=pl.lit(metric.name),
                ).hstack([as_column(*column) for column in [*counts.items(), *numbers.items()]])
                answered.append(~np.isnan(difference) & (paired.n > 0))
                all_ends.append(test)
        warn_if_all_withheld(f"the difference in {metric.name}", all_ends, answered)
        return [tables[place] for place in sorted(tables)]
