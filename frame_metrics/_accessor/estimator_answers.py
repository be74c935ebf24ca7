"""Ask a fitted estimator for its predictions, in the form that a metric takes."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from frame_metrics._accessor.array_columns import is_sparse, lists_tags, split_columns
from frame_metrics._analysis.validation.estimators import fresh
from frame_metrics._core.errors import MetricsError, listing, quote
from frame_metrics._declaration.estimator_output import EstimatorOutput
from frame_metrics._families.labels.positive import infer_positive
from frame_metrics._families.scores.class_scores import ClassScores

SCORING_METHODS = ("predict_proba", "decision_function")
_SEVERAL_OUTPUTS = "the estimator has several outputs that are no tags, but a metric scores one."


class EstimatorAnswer(NamedTuple):
    method: str
    pred: Any
    # The label that the predictions take for positive, if any.
    pos_label: Hashable


def answer_of(
    estimator: Any,
    features: Any,
    wanted: EstimatorOutput,
    pos_label: Hashable,
    purpose: str,
    *,
    of_tags: bool,
) -> EstimatorAnswer:
    """`of_tags` says that the truth is a matrix, which an estimator's `classes_` do not show."""
    method = _first_method(estimator, wanted.methods, purpose)
    # Fitting again must not change the caller's estimator.
    answer = getattr(fresh(estimator) if method == "fit_predict" else estimator, method)(features)
    has_scores = method in SCORING_METHODS and hasattr(estimator, "classes_")
    if has_scores and of_tags:
        answer = _by_tag(answer, estimator.classes_)
    _require_complete(answer, method, purpose)
    if of_tags or not has_scores:
        return EstimatorAnswer(method, answer, pos_label)
    if method == "decision_function" and _decides_by_pairs(estimator):
        answer = _votes(np.asarray(answer), len(estimator.classes_))
    scores = _by_class(answer, estimator.classes_, method)
    if pos_label is None:
        if wanted.of_class == "every":
            return EstimatorAnswer(method, ClassScores(scores), None)
        pos_label = _positive_among(list(scores), wanted)
    if pos_label not in scores:
        raise MetricsError(
            f"the positive label {quote(pos_label)} is none of the estimator's classes, which are "
            f"{listing(scores)}. Pass one of those as pos_label=."
        )
    return EstimatorAnswer(method, scores[pos_label], pos_label)


def _first_method(estimator: object, methods: Sequence[str], purpose: str) -> str:
    for method in methods:
        if hasattr(estimator, method):
            return method
    raise MetricsError(
        f"{purpose} needs {' or '.join(methods)}, which this {type(estimator).__name__} does not "
        "have. To score another method's output, give fm.scorer a response_method=."
    )


def _require_complete(answer: Any, method: str, purpose: str) -> None:
    """Elsewhere a row without a prediction is left out, and a search would reward that."""
    if is_sparse(answer):
        return
    if isinstance(answer, list | tuple) and lists_tags(answer):
        gaps = sum(row is None for row in answer)
    else:
        gaps = max(map(_count_gaps, split_columns(method, answer)), default=0)
    if gaps:
        raise MetricsError(
            f"{method} gave NaN or None for {gaps:,} of {len(answer):,} rows, and to leave them "
            f"out of {purpose} would reward a model for skipping the hard ones. Have the "
            "estimator fall back on a default there, or drop those rows for every model."
        )


def _count_gaps(column: Any) -> int:
    if not isinstance(column, pl.Series):
        return int(column.isna().sum())
    return column.null_count() + (int(column.is_nan().sum()) if column.dtype.is_float() else 0)


def _by_tag(answer: Any, classes: Any) -> Any:
    """A forest gives a matrix for each tag, with a column for each of 0 and 1 that it has seen."""
    if not isinstance(answer, list) or np.ndim(answer[0]) != 2:
        return answer
    if any(not set(of_tag) <= {0, 1} for of_tag in classes):
        raise MetricsError(_SEVERAL_OUTPUTS)
    pairs = zip(answer, classes, strict=True)
    return np.column_stack([np.asarray(scores) @ (np.asarray(seen) == 1) for scores, seen in pairs])


def _decides_by_pairs(estimator: Any) -> bool:
    """Whether the decisions are those of an SVC with a column for each pair of its classes."""
    if hasattr(estimator, "steps"):
        return _decides_by_pairs(estimator.steps[-1][1])
    # Wrappers pass on the decisions of the estimator inside, but boosting combines them by class.
    if not hasattr(estimator, "estimator_weights_"):
        for inner in ("best_estimator_", "final_estimator_", "estimator_"):
            if hasattr(estimator, inner):
                return _decides_by_pairs(getattr(estimator, inner))
    return getattr(estimator, "decision_function_shape", None) == "ovo"


def _votes(decisions: np.ndarray, n_classes: int) -> np.ndarray:
    """The pairs that each class wins, as an SVC gives them by default. Margins break the ties."""
    if n_classes == 2:
        return decisions
    votes, margins = np.zeros((2, len(decisions), n_classes))
    for (first, second), margin in zip(combinations(range(n_classes), 2), decisions.T, strict=True):
        votes[:, first] += margin >= 0
        votes[:, second] += margin < 0
        margins[:, first] += margin
        margins[:, second] -= margin
    scores: np.ndarray = votes + margins / (3 * (np.abs(margins) + 1))
    return scores


def _by_class(answer: Any, classes: Any, method: str) -> dict[Hashable, np.ndarray]:
    if np.ndim(classes[0]):
        raise MetricsError(_SEVERAL_OUTPUTS)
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
