"""Infer a report's task from its columns, where they leave no doubt."""

from __future__ import annotations

from frame_metrics._core.errors import MetricsError
from frame_metrics._families.forecasts.quantiles import Quantiles
from frame_metrics._families.scores.class_scores import ClassScores
from frame_metrics._report.refusals import refuse_bare_probabilities, refuse_numbers_as_text
from frame_metrics._report.subject import Subject
from frame_metrics._report.tasks import TaskName

# A truth with at most this many distinct whole numbers may be grades of relevance.
MOST_GRADES = 11


def inferred_task(subject: Subject) -> TaskName:
    models, options = list(subject.models.values()), subject.options
    if subject.truth is None or "noise" in options:
        return "clusters"
    if any(isinstance(pred, Quantiles) for pred in models):
        return "quantiles"
    refuse_numbers_as_text(subject, [subject.truth, *models])
    if {"threshold", "at", "pos_label"} & options.keys():
        return "binary"
    if any(isinstance(pred, ClassScores) for pred in models):
        return "multiclass"
    classes = subject.columns.labels(subject.truth)
    if classes is None:
        return "regression"
    has_units = "per" in subject.shared
    if subject.columns.column(subject.truth).kind == "text":
        return _of_text(subject, len(classes))
    if set(classes) <= {0, 1} or set(classes) <= {-1, 1}:
        if has_units:
            raise _doubt("the truth's two values may be classes or relevances", "binary", "ranking")
        if not all(_may_be_of_two_classes(subject, pred) for pred in models):
            raise _doubt("the predictions may be scores or clusters", "binary", "clusters")
        return "binary"
    if has_units and len(classes) <= MOST_GRADES:
        raise _doubt("the truth's few whole numbers may be relevances", "regression", "ranking")
    if len(classes) > 2:
        refuse_bare_probabilities(subject, ' If they predict amounts, pass task="regression".')
    if len(classes) > 2 and any(subject.columns.labels(pred) is None for pred in models):
        return "regression"
    second: TaskName = "binary" if len(classes) == 2 else "multiclass"
    raise _doubt("the truth's whole numbers may be amounts or classes", "regression", second)


def _of_text(subject: Subject, n_classes: int) -> TaskName:
    models = subject.models.values()
    if all(subject.columns.column(pred).kind == "text" for pred in models):
        return "binary" if n_classes == 2 else "multiclass"
    if n_classes == 2 and all(subject.columns.labels(pred) is None for pred in models):
        return "binary"
    refuse_bare_probabilities(subject)
    raise _doubt("the truth is text and the predictions are not", "clusters", "binary")


def _may_be_of_two_classes(subject: Subject, pred: object) -> bool:
    labels = subject.columns.labels(pred)
    return labels is None or len(labels) <= 2


def _doubt(reason: str, *tasks: TaskName) -> MetricsError:
    choices = " or ".join(f'task="{task}"' for task in tasks)
    return MetricsError(f"the columns do not show the task: {reason}. Pass {choices}.")
