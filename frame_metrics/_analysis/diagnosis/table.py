"""The table of the faults of each model in each group."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import polars as pl

from frame_metrics._analysis.comparing.pairing import Pairing, pairs_rows
from frame_metrics._analysis.diagnosis.dependence import Dependence
from frame_metrics._analysis.diagnosis.faults import faults_of
from frame_metrics._analysis.diagnosis.limits import (
    FEWEST_ROWS,
    has_enough_rows,
    refuse_truth_as_feature,
    require_errors_in_range,
    warn_of_blind_spots,
)
from frame_metrics._analysis.diagnosis.model import ModelRows
from frame_metrics._analysis.diagnosis.scan import Search
from frame_metrics._analysis.intervals.bootstrap import Bootstrap, as_bootstrap
from frame_metrics._analysis.intervals.resampler import Resampler
from frame_metrics._analysis.slices.conditions import codes_among, conditions_of
from frame_metrics._analysis.slices.grids import Grid, grids_of, require_feasible
from frame_metrics._analysis.slices.sides import each_group
from frame_metrics._analysis.slices.subject import SliceSubject
from frame_metrics._analysis.slices.testing import slice_test
from frame_metrics._core.arrays import Ints
from frame_metrics._core.columns import GROUP, Column
from frame_metrics._core.errors import MetricsError, require_count
from frame_metrics._core.progress import track
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import PREDICTION, ColumnSet
from frame_metrics._evaluation.plan import run_plans
from frame_metrics._families.forecasts.forecast import has_quantiles
from frame_metrics._tables.copies import WITH_CLUSTERS, refuse_copies
from frame_metrics._tables.models import Models

SCHEMA = pl.Schema(
    {
        GROUP: pl.Int64(),
        **dict.fromkeys(("model", "kind", "slice"), pl.String()),
        "n": pl.Int64(),
        **dict.fromkeys(("observed", "expected"), pl.Float64()),
        "other": pl.String(),
        **dict.fromkeys(("gain", "p_value"), pl.Float64()),
    }
)
# The most sums that a check keeps for a cell of a grid.
SUMS_A_CELL = 13


def default_loss(models: Models, threshold: object, pos_label: object) -> str:
    """By the forms and the dtypes of the predictions: one that suits all, in whichever order."""
    if all(map(has_quantiles, models.inputs)):
        return "pinball"
    given = [inputs.given(PREDICTION) for inputs in models.inputs if not has_quantiles(inputs)]
    dtypes = [pred.dtype for pred in given if isinstance(pred, Column) and pred.dtype != pl.Null]
    numbers = [dtype for dtype in dtypes if dtype != pl.Boolean]
    if threshold is not None or not all(dtype.is_numeric() for dtype in numbers):
        return "accuracy"
    if any(isinstance(pred, ColumnSet) for pred in given):
        return "brier"
    if pos_label is None and models.inputs[0].truth.kind != "text":
        return "accuracy" if dtypes and not numbers else "mse"
    return "accuracy" if all(dtype.is_integer() for dtype in numbers) else "brier"


@dataclass(frozen=True)
class Diagnosis:
    subject: SliceSubject
    metric: ChosenMetric
    depth: int
    min_rows: int
    top: int
    ci: float | Bootstrap
    pair_on: object

    def result(self) -> Any:
        models, selection = self.subject.models, self.subject.models.selection
        self._require_arguments()
        bound = [model for (model,) in models.bound([self.metric])]
        for model in bound:
            slice_test(self.metric).require_testable(model, self.metric.name)
        resampler = Resampler(selection, as_bootstrap(self.ci), len(bound))
        refuse_copies(models, WITH_CLUSTERS, resampler.columns)
        pairing = None
        if pairs_rows(self.pair_on, selection.model):
            pairing = Pairing(models, [self.metric], self.pair_on, "diagnose", is_tested=True)

        def compute(shown: Evaluation) -> pl.DataFrame:
            shown.rows("a search for faults")
            # Scoring all rows runs the metric's checks.
            run_plans(shown, [model.plan for model in bound])
            if pairing is None:
                table = self._table(shown, models.names or [None], bound, resampler)
                return table if models.names else table.drop("model")
            layout = pairing.layout(shown, resampler.columns)
            (paired,) = layout.by_metric
            assert isinstance(paired, Sequence)
            table = self._table(layout.groups, layout.names, paired, resampler)
            return table.with_columns(layout.shown_as.gather(table[GROUP]).alias(GROUP))

        return selection.table(compute)

    def _require_arguments(self) -> None:
        for argument in ("depth", "min_rows", "top"):
            require_count(argument, getattr(self, argument))
        if self.ci is None:
            raise MetricsError(
                "ci cannot be None, since diagnose shows only what is beyond chance. Pass how "
                "sure a fault must be, such as 0.95."
            )
        refuse_truth_as_feature(self.subject)
        if self.metric.definition.aim is None:
            raise MetricsError(
                f"diagnose cannot use {self.metric.name}: it needs a loss that is least for the "
                "true mean, quantile, probability, order or class. Pass mse or a deviance, mae or "
                "pinball, brier or log_loss, roc_auc, or accuracy. To find the rows with the worst "
                "score, use worst_slices."
            )

    def _table(
        self,
        groups: Evaluation,
        names: Sequence[str | None],
        bound: Sequence[BoundMetric],
        resampler: Resampler,
    ) -> pl.DataFrame:
        all_rows = resampler.rows(groups)
        searched = [
            (group, rows, conditions_of(self.subject.features, rows, self.min_rows))
            for group, rows in each_group(all_rows, bound, FEWEST_ROWS)
        ]
        for _, _, features in searched:
            require_feasible(features, self.depth, len(searched))
        found, units, n_searches = [], [], len(searched) * len(bound)
        for group, rows, features in track(searched, len(searched), "diagnose"):
            models = [
                ModelRows.of(n, self.metric, m, rows) for n, m in zip(names, bound, strict=True)
            ]
            models = [*filter(has_enough_rows, models)]
            for model in models:
                require_errors_in_range(model)
            grids = grids_of(features, self.depth, SUMS_A_CELL)
            grids += [[codes] for codes in codes_among(features, rows, self.min_rows)]
            for model, search in self._searches(models, grids, resampler, n_searches):
                units.append((model.name, search.dependence.count if search.dependence else None))
                rivals = [rival for rival in models if rival is not model]
                for text, n, fault in faults_of(model, rivals, search, self.top):
                    shown = fault.observed, fault.expected, fault.other, fault.gain, fault.p_value
                    found.append((group, model.name, fault.kind, text, n, *shown))
        if all_rows.length:
            warn_of_blind_spots(names, units)
        return pl.DataFrame(found, SCHEMA, orient="row").fill_nan(None)

    def _searches(
        self,
        models: Sequence[ModelRows],
        grids: Sequence[Grid],
        resampler: Resampler,
        n_searches: int,
    ) -> Iterator[tuple[ModelRows, Search]]:
        """Models mostly have the same rows, and then share their bins and their clusters."""
        chance = 1 - as_bootstrap(self.ci).level
        for _, with_same_rows in groupby(models, lambda model: model.places.tobytes()):
            first, *others = with_same_rows
            dependence = _dependence(first, resampler)
            search = Search(
                _among(grids, first.places), self.min_rows, chance, n_searches, dependence
            )
            yield from ((model, search) for model in (first, *others))


def _dependence(model: ModelRows, resampler: Resampler) -> Dependence | None:
    if not resampler.columns:
        return None
    units = resampler.units(model.rows, model.bound.plan.inputs)
    return Dependence(units.place, int(units.count[0]), resampler.fits_blocks)


def _among(grids: Sequence[Grid], places: Ints) -> Sequence[Grid]:
    """The grids of the rows at these rising places."""
    features = {feature for grid in grids for feature in grid}
    if all(len(feature.bins) == len(places) for feature in features):
        return grids
    narrowed = {feature: replace(feature, bins=feature.bins[places]) for feature in features}
    return [[narrowed[feature] for feature in grid] for grid in grids]
