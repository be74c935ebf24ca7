"""Ask a fitted estimator for its predictions, in the form that a metric takes."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from frame_metrics._analysis.validation.estimators import fresh
from frame_metrics._core.errors import MetricsError, listing, quote
from frame_metrics._declaration.estimator_output import EstimatorOutput
from frame_metrics._families.labels.rules import infer_positive
from frame_metrics._families.scores.class_scores import ClassScores

SCORING_METHODS = ("predict_proba", "decision_function")


def answer_of(
    estimator: Any, features: Any, wanted: EstimatorOutput, pos_label: Hashable, purpose: str
) -> tuple[Any, Hashable]:
    """The predictions, and the label that they take for positive, if any."""
    method = _first_method(estimator, wanted.methods, purpose)
    # Fitting again must not change the caller's estimator.
    answer = getattr(fresh(estimator) if method == "fit_predict" else estimator, method)(features)
    if method not in SCORING_METHODS or not hasattr(estimator, "classes_"):
        return answer, pos_label
    scores = _by_class(answer, estimator.classes_, method)
    if pos_label is None:
        if wanted.of_class == "every":
            return ClassScores(scores), None
        pos_label = _positive_among(list(scores), wanted)
    if pos_label not in scores:
        raise MetricsError(
            f"the positive label {quote(pos_label)} is none of the estimator's classes, which are "
            f"{listing(scores)}. Pass one of those as pos_label=."
        )
    return scores[pos_label], pos_label


def _first_method(estimator: object, methods: Sequence[str], purpose: str) -> str:
    for method in methods:
        if hasattr(estimator, method):
            return method
    raise MetricsError(
        f"{purpose} needs {' or '.join(methods)}, which this {type(estimator).__name__} does not "
        "have. To score another method's output, give fm.scorer a response_method=."
    )


def _by_class(answer: Any, classes: Any, method: str) -> dict[Hashable, np.ndarray]:
    if np.ndim(classes[0]):
        raise MetricsError("the estimator has several outputs, but a metric scores one.")
    scores, labels = np.asarray(answer), np.asarray(classes).tolist()
    if len(labels) == 2 and scores.shape[1:] in ((), (1,)):
        # One column is that of the second class.
        scores = np.column_stack([1 - scores if method == "predict_proba" else -scores, scores])
    if scores.shape[1:] != (len(labels),):
        raise MetricsError(
            f"{method} gave the shape {scores.shape}, not a column for each of the "
            f"{len(labels)} classes."
        )
    return dict(zip(labels, scores.T, strict=True))


def _positive_among(labels: Sequence[Hashable], wanted: EstimatorOutput) -> Hashable:
    if wanted.of_class == "either" and len(labels) == 2:
        return labels[1]
    infer_positive(labels, "the estimator's classes_")
    return 1
