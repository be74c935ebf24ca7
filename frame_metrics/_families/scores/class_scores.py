"""`fm.class_scores`: a column of scores for each class."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from frame_metrics._core.errors import MetricsError
from frame_metrics._core.given_labels import as_label
from frame_metrics._evaluation.inputs import ColumnsByLabel
from frame_metrics._families.labels.tags.given import as_given, by_label


class ClassScores(ColumnsByLabel):
    """What `fm.class_scores` returns: one model's columns of scores, one for each label."""

    _maker = "class_scores"
    _not_here = (
        "this needs one column of predictions. fm.class_scores(...) is for the metrics, curves "
        "and tables of a classifier. Some of them need pos_label= to pick one class."
    )

    def __init__(self, columns: Mapping[Any, Any]) -> None:
        if not isinstance(columns, Mapping) or len(columns) < 2:
            raise MetricsError(
                "class_scores takes {label: column} for at least two labels, or else a column of "
                "lists or a matrix with labels=, as in labels=clf.classes_."
            )
        labels = [as_label("a label of class_scores", label) for label in columns]
        super().__init__(dict(zip(labels, columns.values(), strict=True)))

    def __reduce__(self) -> tuple[Any, ...]:
        return class_scores, as_given(self._columns)


def class_scores(columns: Any, labels: Iterable[Any] | None = None) -> ClassScores:
    """One model's scores for several classes, so that they are not taken for several models.

    Args:
        columns: a {label: column} mapping. With `labels`, one Array or List column, a matrix as
            `predict_proba` gives it, or a list of columns.
        labels: the class of each score, in order, such as an estimator's `classes_`.

    Examples:
        >>> df = pl.DataFrame({"y": ["cat", "dog"], "p_cat": [0.8, 0.4], "p_dog": [0.2, 0.6]})
        >>> df.metrics.roc_auc("y", fm.class_scores({"cat": "p_cat", "dog": "p_dog"}))
        1.0
        >>> df = pl.DataFrame({"y": ["cat", "dog"], "proba": [[0.8, 0.2], [0.4, 0.6]]})
        >>> df.metrics.roc_auc("y", fm.class_scores("proba", labels=["cat", "dog"]))
        1.0
    """
    return ClassScores(by_label(columns, labels))


class_scores.__module__ = "frame_metrics"
