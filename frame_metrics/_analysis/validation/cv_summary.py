"""Scores of out-of-fold predictions: over the folds, and pooled."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._analysis.validation.cross_validation import Folding
from frame_metrics._core.arrays import Ints, sum_by
from frame_metrics._core.columns import GROUP
from frame_metrics._core.errors import MetricsError, quote, warn
from frame_metrics._core.terms import combine, total
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._engines.factorize import combine_codes, factorize
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.arrangement import holders
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.plan import Plan, run_plans
from frame_metrics._tables.kind import TableKind
from frame_metrics._tables.models import Models
from frame_metrics._tables.skipping import Skipping, with_known_truth

CV_SUMMARY = TableKind(
    "cv_summary",
    "[model] metric mean std [n_folds pooled]",
    labels=["model", "metric"],
    scores=["mean", "pooled"],
    rivals=["mean"],
    has_best=True,
    spreads=["std"],
)


def cv_summary(models: Models, metrics: Sequence[ChosenMetric], folding: Folding) -> Any:
    if not metrics:
        raise MetricsError("metrics is empty. Name at least one of fm.list_metrics().")
    for option in (option for metric in metrics for option in metric.frame_options):
        raise MetricsError(f"the training rows differ by fold, so cv_summary takes no {option}=.")
    bound = models.with_inputs(lambda inputs: inputs.including(folding.fold)).bound(metrics)
    plans = [[metric.plan for metric in of_model] for of_model in bound]
    everything = [plan for of_model in plans for plan in of_model]

    def compute(evaluation: Evaluation) -> pl.DataFrame:
        rows = evaluation.rows("a summary of folds")
        repeats, folds = folding.repeats(rows), rows.coded(folding.fold.alias)[0]
        of_folds = _scores(rows, everything, repeats, folds)
        of_repeats = _scores(rows, everything, repeats)
        of_models = [Skipping("cv_summary", first, folding.fold.present) for first, *_ in bound]
        if not _warn_of_skipping(rows, models, of_models, folds):
            _warn_of_unequal_rows(evaluation, models, [first for first, *_ in plans])
        groups = pl.DataFrame({GROUP: np.arange(rows.n_groups)})
        value = pl.col("value")

        def summarise(metric: ChosenMetric, plan: Plan) -> pl.DataFrame:
            spread = (
                of_folds[plan]
                .group_by(GROUP)
                .agg(mean=value.mean(), std=value.std(), n_folds=pl.len().cast(pl.Int64))
            )
            pooled = of_repeats[plan].group_by(GROUP).agg(pooled=value.mean())
            return (
                groups.with_columns(metric=pl.lit(metric.name))
                .join(spread, on=GROUP, how="left")
                .join(pooled, on=GROUP, how="left")
                .with_columns(pl.col("n_folds").fill_null(0), pl.col(pl.Float64).fill_nan(None))
            )

        tables = (pl.concat(map(summarise, metrics, of_model)) for of_model in plans)
        return models.stack([table.sort(GROUP, maintain_order=True) for table in tables])

    return models.selection.table(compute)


def _warn_of_skipping(
    rows: Rows, models: Models, of_models: Sequence[Skipping], folds: Ints
) -> bool:
    """The table has no `n_missing`. In long form, the model that skips most is named.

    A fold that no model predicts, as the first of a forward validation, shows in `n_folds`.
    """
    masks = [[*map(rows.values, skipping.conditions)] for skipping in of_models]
    if not any(is_skipped.any() for is_skipped, _ in masks):
        return False
    n_predicted = sum(np.bincount(folds, is_known & ~is_skipped) for is_skipped, is_known in masks)
    counts = np.asarray(n_predicted)[folds] > 0
    model = models.selection.model
    codes, names = rows.coded(model.alias) if model else (np.zeros_like(folds), None)
    has_warned = False
    for skipping, of_model in zip(of_models, masks, strict=True):
        skipped, known = (np.bincount(codes, mask & counts) for mask in of_model)
        worst = int(np.argmax(skipped / np.maximum(known, 1)))
        whose = "" if names is None else f" of the model {quote(names[worst])}"
        has_warned |= skipping.warn(skipped[worst], known[worst], f"rows{whose}")
    return has_warned


def _warn_of_unequal_rows(evaluation: Evaluation, models: Models, plans: Sequence[Plan]) -> None:
    """Each model is scored on the rows it predicts, and the table has no `n` to show that."""
    selection, used = models.selection, [plan.inputs.used for plan in plans]
    if selection.model:
        # Nothing pairs the rows, so each model is held against the fullest one in its group.
        keys = tuple(key.alias for key in selection.keys)
        group = holders(selection.arrangement.groups(evaluation.finest, keys), evaluation)
        counts, most = evaluation.group_values(total(1, used[0])), np.zeros(len(group))
        np.maximum.at(most, group, counts)
        codes, names = factorize(evaluation.key_table[selection.model.alias])
        scored, whole = (sum_by(codes, rows, len(names)) for rows in (counts, most[group]))
    elif len(plans) > 1:
        names, of_any = pl.Series(models.names), total(1, combine(operator.or_, used))
        terms = [of_any, *(total(1, rows) for rows in used)]
        sums = np.array([values.sum() for values in evaluation.finest.in_one_pass(terms)])
        scored, whole = sums[1:], np.full(len(plans), sums[0])
    else:
        return
    if (lacking := whole - scored).any():
        worst, others = int(np.argmax(lacking)), np.count_nonzero(lacking) - 1
        more = f", and some for {others:,} more" if others else ""
        noun = with_known_truth("rows", plans[0].inputs)
        warn(
            f"cv_summary leaves out {lacking[worst]:,.0f} of {whole[worst]:,.0f} {noun} "
            f"for the model {quote(names[worst])}{more}, though another model is scored "
            "on them. A model that skips hard rows looks better than it is. Fill in a fallback "
            "prediction, or use compare, which scores two models on the rows that they share."
        )


def _scores(rows: Rows, plans: Sequence[Plan], *keys: Ints) -> dict[Plan, pl.DataFrame]:
    """GROUP and value, for each part of a group that has rows and an answer."""
    parts = [(codes, int(codes.max(initial=0)) + 1) for codes in (rows.group_codes, *keys)]
    codes, (group, *_) = combine_codes(parts)
    cells = Evaluation.of_rows(Rows.grouped(rows.columns, codes, len(group)))

    tables = {}
    for plan, values in zip(plans, run_plans(cells, plans), strict=True):
        has_answer = (cells.group_values(plan.inputs.n) > 0) & ~np.isnan(values)
        tables[plan] = pl.DataFrame({GROUP: group[has_answer], "value": values[has_answer]})
    return tables
