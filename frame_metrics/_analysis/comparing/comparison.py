"""Paired differences of models from a baseline."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._analysis.comparing.paired_tests import adjusted, paired_tests
from frame_metrics._analysis.comparing.pairing import Paired, Pairing
from frame_metrics._analysis.intervals.bootstrap import Bootstrap
from frame_metrics._analysis.intervals.score_intervals import ScoreIntervals
from frame_metrics._core.columns import GROUP
from frame_metrics._core.errors import require_choice, require_flag, unknown
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._declaration.ends import warn_if_all_withheld
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._tables.models import Models
from frame_metrics._tables.scores import as_column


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
        require_choice("adjust", self.adjust, (None, "holm", "bh"))
        pairing = Pairing(self.models, self.metrics, self.pair_on, "compare")
        names = self.models.names
        if names and self.baseline is not None and str(self.baseline) not in names:
            raise unknown("model", self.baseline, names)
        intervals = ScoreIntervals(self.models, self.metrics, self.ci)

        def compute(shown: Evaluation) -> pl.DataFrame:
            paired = pairing.paired(shown, intervals.columns)
            by_metric = [self._of_metric(place, own, intervals) for place, own in enumerate(paired)]
            tables = [table for of_model in zip(*by_metric, strict=True) for table in of_model]
            table = pl.concat(tables).sort(GROUP, maintain_order=True)
            if self.adjust:
                p_values = adjusted(table["p_value"].to_numpy(), self.adjust)
                table = table.with_columns(as_column("p_adjusted", p_values))
            return table if paired[0].names else table.clear()

        return self.models.selection.table(compute)

    @np.errstate(all="ignore")
    def _of_metric(
        self, place: int, paired: Paired, intervals: ScoreIntervals
    ) -> list[pl.DataFrame]:
        """A table for each model but the baseline."""
        metric, baseline = self.metrics[place], paired.place_of(self.baseline)
        others = [model for model in range(len(paired.bound)) if model != baseline]
        policy, base = intervals.policies[place], paired.values[baseline]
        tests = paired_tests(paired, baseline, others, policy, self.ci, intervals.resampler)
        warn_if_all_withheld(
            f"the difference in {metric.name}",
            [ends for ends, _ in tests],
            [~np.isnan(paired.values[model] - base) & (paired.n > 0) for model in others],
        )
        least, greatest = metric.range
        widest = greatest - least
        unit = np.where(base != 0, np.abs(base), np.nan) if self.relative else 1
        tables = []
        for model, (ends, p_value) in zip(others, tests, strict=True):
            numbers = {
                "value": paired.values[model],
                "baseline_value": base,
                "difference": (paired.values[model] - base) / unit,
                "low": np.clip(ends.low, -widest, widest) / unit,
                "high": np.clip(ends.high, -widest, widest) / unit,
                "p_value": p_value,
            }
            heads = self._heads(paired, model, baseline, metric)
            tables.append(heads.hstack([as_column(*column) for column in numbers.items()]))
        return tables

    def _heads(
        self, paired: Paired, model: int, baseline: int, metric: ChosenMetric
    ) -> pl.DataFrame:
        names = paired.names or [""] * len(paired.bound)
        texts = {"model": names[model], "baseline": names[baseline]}
        texts |= {"metric": metric.name} if self.names_metrics else {}
        size, counts = len(paired.n), {"n": paired.n}
        if self.models.averaging:
            units = paired.evaluation.group_values(paired.bound[0].inputs.n)
            counts["n_units"] = units.astype(np.int64)
        repeated = {
            n: pl.repeat(own, size, dtype=pl.String, eager=True) for n, own in texts.items()
        }
        return pl.DataFrame({GROUP: paired.shown_as, **repeated, **counts})
