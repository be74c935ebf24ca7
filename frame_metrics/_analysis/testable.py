"""The metrics whose slices can be tested soundly, and the rows' part in each."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

import numpy as np
import polars as pl

from frame_metrics._analysis.contrasts import Contrast, Proportions, Rankings, Ratios
from frame_metrics._arrays import Floats
from frame_metrics._catalog import DEFINITIONS
from frame_metrics._catalog.definition import LABELS
from frame_metrics._catalog.label_plans import label_formula
from frame_metrics._catalog.metric import Metric
from frame_metrics._engines.memory import MemoryRows
from frame_metrics._engines.numpy_terms import Evaluator
from frame_metrics._errors import MetricsError
from frame_metrics._summaries import labels
from frame_metrics._summaries.confusion import Confusion
from frame_metrics._summaries.plan import Plan
from frame_metrics._summaries.sample import Sample
from frame_metrics._terms import AGGREGATES, Term, matches, walk, where

RANKINGS = ("roc_auc", "gini")
# Each of these rises with one ratio of two sums over the rows.
RATIOS = (
    *("me", "mae", "mse", "rmse", "msle", "rmsle", "mape", "smape", "wape", "pinball", "huber"),
    *("log_cosh", "poisson_deviance", "gamma_deviance", "tweedie_deviance"),
    *("accuracy", "precision", "recall", "specificity", "npv", "fpr", "fnr"),
    *("f1", "fbeta", "jaccard", "log_loss", "brier", "top_k_accuracy"),
)
_INSTEAD = {"regression": "mae or rmse", "labels": "recall or precision", "scores": "roc_auc"}


def require_testable(metric: Metric, samples: Sequence[Sample]) -> None:
    definition = metric._definition
    if definition not in [DEFINITIONS[name] for name in (*RATIOS, *RANKINGS)]:
        instead = _INSTEAD.get(definition.family.name, "mae, accuracy or log_loss")
        raise MetricsError(
            f"worst_slices cannot test {metric.name}: it is no mean loss, rate of errors or AUC, "
            "so a slice could stand out by its size or its mix of truths alone. "
            f"Search by {instead}, then score the slices found with evaluate."
        )
    is_averaged = (
        definition.family is LABELS and metric._options.get("average", "binary") != "binary"
    )
    if definition.name in RANKINGS and metric._options["pos_label"] is None:
        is_averaged = any(sample.classes for sample in samples)
    if is_averaged:
        raise MetricsError(
            f"worst_slices cannot test {metric.name} averaged over classes, since slices hold "
            "different classes. Search by accuracy or log_loss, or for one class with pos_label=."
        )


def contrast_for(metric: Metric, plan: Plan, rows: MemoryRows) -> Contrast | None:
    """The test for rows that are all used, or None where they give the metric no answer."""
    definition, sample = metric._definition, plan.sample
    weights = rows.floats(sample.row_weight)
    if definition.name in RANKINGS:
        positive = rows.values(labels.positive_rows(sample, metric._options["pos_label"])[0])
        if positive.all() or not positive.any():
            return None
        scores = rows.floats(sample.pred.number)
        return Rankings(positive, scores, weights if sample.weight else None)

    options = metric._options
    if definition.family is not LABELS or options["threshold"] is not None:
        values, bases = _row_parts(plan.value, rows)
    elif definition.name == "accuracy" and options["pos_label"] is None:
        values, bases = _is_correct(sample, rows) * weights, weights
    else:
        counts = _confusion(sample, options["pos_label"])
        values, bases = _row_parts(label_formula(definition, counts, options), rows)
    if not np.isfinite(values).all():
        hint = ', or use fm.metric("mape", zeros="skip")' * (definition.name == "mape")
        raise MetricsError(
            f"{metric.name} of {sample.pred} is infinite in {np.sum(~np.isfinite(values)):,} of "
            f"the rows, so slices cannot be compared. Filter those rows out{hint}."
        )
    if not bases.any():
        return None
    losses = bases - values if definition.direction == "maximize" else values
    is_share = ((bases == 0) | (bases == 1)) & ((losses == 0) | (losses == bases))
    if is_share.all():
        return Proportions(losses, bases)
    return Ratios(losses, bases, definition.direction == "zero")


def _row_parts(value: Term, rows: MemoryRows) -> tuple[Floats, Floats]:
    """What each row adds to the numerator and the denominator of a formula's outermost quotient."""
    terms = walk([value], lambda term: () if term.op in AGGREGATES else term.operands)
    *_, quotient = (term for term in terms if term.op == "div")
    of_one_row = Evaluator(lambda total: rows.floats(where(total.args[1], total.args[0], 0)))
    return of_one_row(quotient.args[0]), of_one_row(quotient.args[1])


def _confusion(sample: Sample, pos_label: Hashable) -> Confusion:
    positive, flagged = (
        column.number.eq(1) if pos_label is None else matches(column.alias, pos_label)
        for column in (sample.truth, sample.pred)
    )
    return Confusion.of_rows(sample, positive, flagged)


def _is_correct(sample: Sample, rows: MemoryRows) -> Floats:
    dtype = labels.common_dtype(sample.truth, sample.pred)
    truth, pred = (
        labels.as_labels(rows.columns[column.alias], dtype)
        for column in (sample.truth, sample.pred)
    )
    return (truth == pred).cast(pl.Float64).to_numpy()
