"""The kinds of prediction that a report knows, and the metrics that suit each."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

from frame_metrics._catalog.metric import MetricSpec, metric
from frame_metrics._core.errors import MetricsError
from frame_metrics._families.forecasts.quantiles import SAME_QUANTILE, Quantiles
from frame_metrics._families.scores.class_scores import ClassScores
from frame_metrics._report.refusals import (
    refuse_bare_probabilities,
    refuse_ids_as_classes,
    refuse_numbers_as_text,
)
from frame_metrics._report.subject import Subject

TaskName: TypeAlias = Literal[
    "regression", "binary", "multiclass", "quantiles", "ranking", "clusters"
]


@dataclass(frozen=True)
class Task:
    # What the predictions are. It chooses the baseline and the charts.
    form: Literal["numbers", "scores", "probabilities", "labels", "quantiles", "lists"]
    # The first one ranks the models. No prediction may score better by it than the true answer.
    metrics: Sequence[MetricSpec]
    # The metrics that are shown for each segment and period.
    probes: Sequence[MetricSpec]
    # The metric that chooses among the models that the first one leaves level.
    tiebreak: MetricSpec | None = None


# Not mae first: it rewards the median, which for sparse counts is "always zero".
REGRESSION = Task("numbers", ["rmse", "mae", "me", "r2"], ["rmse"])
SCORES = Task("scores", ["roc_auc", "average_precision"], ["roc_auc"])
# Ranking goes first, since recalibration can mend probabilities, and cannot mend an order.
# Not brier as a probe: it is highest on the riskiest rows, even for a calibrated model.
PROBABILITIES = Task(
    "probabilities",
    ["roc_auc", "average_precision", "brier", "observed_expected"],
    ["roc_auc", "observed_expected"],
    tiebreak="brier",
)
AT_A_THRESHOLD = ["precision", "recall", "f1"]
TWO_LABELS = Task("labels", ["accuracy", *AT_A_THRESHOLD], ["accuracy"])
# Answers that are marked right or wrong, against a truth that never varies.
MARKS = Task("labels", ["accuracy"], ["accuracy"])
F1_MACRO = metric("f1", average="macro", name="f1_macro")
RANKING = Task("lists", ["ndcg", "mrr", "map_at_k"], ["ndcg"])


def task_for(name: TaskName, subject: Subject) -> Task:
    match name:
        case "regression":
            return REGRESSION
        case "binary":
            return _binary(subject)
        case "quantiles":
            return _quantiles(subject.models)
        case "ranking":
            return RANKING
    refuse_bare_probabilities(subject)
    refuse_ids_as_classes(subject)
    return _classes(subject)


def _classes(subject: Subject) -> Task:
    f1 = "f1" if "average" in subject.options else F1_MACRO
    metrics: list[MetricSpec] = ["accuracy", "balanced_accuracy", f1]
    if are_class_probabilities(subject):
        return Task("labels", ["brier", *metrics], ["brier"])
    return Task("labels", metrics, ["accuracy"])


def are_class_probabilities(subject: Subject) -> bool:
    are_scores = all(isinstance(pred, ClassScores) for pred in subject.models.values())
    return are_scores and _can_score(subject, "brier")


def _binary(subject: Subject) -> Task:
    refuse_numbers_as_text(subject, [subject.truth, *subject.models.values()])
    has_threshold = "threshold" in subject.options or "at" in subject.options
    if not has_threshold and all(_is_labels(subject, pred) for pred in subject.models.values()):
        refuse_ids_as_classes(subject)
        if len(subject.columns.labels(subject.truth) or ()) == 1:
            return MARKS
        has_positives = _can_score(subject, "precision") and not are_class_probabilities(subject)
        return TWO_LABELS if has_positives else _classes(subject)
    task = PROBABILITIES if _can_score(subject, "brier") else SCORES
    return replace(task, metrics=[*task.metrics, *AT_A_THRESHOLD]) if has_threshold else task


def _is_labels(subject: Subject, pred: object) -> bool:
    if isinstance(pred, ClassScores):
        return "pos_label" not in subject.options
    labels, classes = subject.columns.labels(pred), subject.columns.labels(subject.truth)
    is_text = subject.columns.column(pred).kind == "text"
    return is_text or (labels is not None and len({*labels, *(classes or ())}) <= 2)


def _can_score(subject: Subject, name: str) -> bool:
    try:
        subject.scores([name])
    except MetricsError:
        return False
    return True


def shared_quantiles(models: dict[str, Any]) -> list[float]:
    """The levels of the quantiles, which must be the same for every model."""
    if not all(isinstance(pred, Quantiles) for pred in models.values()):
        raise MetricsError(
            'task="quantiles" needs each model as fm.quantiles({0.1: "q10", ...}) or '
            'fm.interval("low", "high", level).'
        )
    first, *others = (list(pred._columns) for pred in models.values())
    for levels in others:
        if len(levels) != len(first) or any(
            abs(a - b) > SAME_QUANTILE for a, b in zip(levels, first, strict=True)
        ):
            raise MetricsError(
                f"one model gives the quantiles {first} and another {levels}, so their scores "
                "cannot be compared. Give the same quantiles for each."
            )
    return first


def _quantiles(models: dict[str, Any]) -> Task:
    shares = shared_quantiles(models)
    has_interval = any(a < b and abs(a + b - 1) <= SAME_QUANTILE for a in shares for b in shares)
    of_intervals = ["coverage", "winkler"] if has_interval else []
    return Task("quantiles", ["pinball", *of_intervals], ["pinball"])
