"""Tables with a row for each label."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Literal

from frame_metrics._accessor.base import Frame, OnFrame, Score
from frame_metrics._accessor.types import (
    By,
    ColumnSpec,
    MetricsSpec,
    Missing,
    ModelsSpec,
    Threshold,
)
from frame_metrics._catalog.resolve import resolve
from frame_metrics._families.labels.tables import IN_CLASSIFICATION_REPORT


class ClassMethods(OnFrame[Frame, Score]):
    def confusion_matrix(
        self,
        truth: ColumnSpec,
        pred: ModelsSpec,
        labels: Iterable[Hashable] | None = None,
        normalize: Literal["actual", "predicted", "all"] | None = None,
        wide: bool = False,
        *,
        by: By = None,
        weight: ColumnSpec = None,
        missing: Missing = "drop",
        model: ColumnSpec = None,
    ) -> Frame:
        """The count of every pair of labels, with the same labels in every group.

        Args:
            truth: the true labels.
            pred: the predicted labels, or a list or a {name: column} mapping of several models.
                Of `fm.class_scores`, each row's top class is taken.
            labels: the labels to show, in order. Rows with any other label are left out.
                By default those that occur, or all the categories of Enums.
            normalize: give shares of each "actual" label, each "predicted" label, or of "all".
            wide: give a column for each predicted label.

        `by`, `weight`, `missing` and `model` are as in `evaluate`.

        Returns:
            `[*by, model, actual, predicted, count]`, or `[*by, model, actual, *labels]`.

        Examples:
            >>> df = pl.DataFrame({"y": ["cat", "cat", "dog"], "p": ["cat", "dog", "dog"]})
            >>> df.metrics.confusion_matrix("y", "p", wide=True).to_dicts()
            [{'actual': 'cat', 'cat': 1, 'dog': 1}, {'actual': 'dog', 'cat': 0, 'dog': 1}]
        """
        from frame_metrics._tables import classes

        models = self._models(truth, pred, by, weight, missing, model)
        return classes.confusion_matrix(models, labels, normalize, wide)

    def classification_report(
        self,
        truth: ColumnSpec,
        pred: ModelsSpec,
        *,
        metrics: MetricsSpec = IN_CLASSIFICATION_REPORT,
        threshold: Threshold = None,
        by: By = None,
        weight: ColumnSpec = None,
        missing: Missing = "drop",
        model: ColumnSpec = None,
    ) -> Frame:
        """Precision, recall, F1 and support for each class, followed by their averages.

        Args:
            truth: the true labels, or sets of tags.
            pred: the predictions, of one model or several, as in `confusion_matrix`.
            metrics: the columns: counts such as "tp", and any metrics that take `average`.
                "roc_auc" and "average_precision" need `fm.class_scores`.
            threshold: for `fm.class_scores` against tags, the score from which a tag is predicted.

        `by`, `weight`, `missing` and `model` are as in `evaluate`.

        Returns:
            `[*by, model, kind, label, *metrics, support]`. `kind` is "class", "accuracy" (the
            micro average), "macro" or "weighted". For tags, the averages are "micro", "macro",
            "weighted" and "samples".

        Examples:
            >>> df = pl.DataFrame({"y": ["cat", "cat", "dog"], "p": ["cat", "dog", "dog"]})
            >>> df.metrics.classification_report("y", "p")["precision"].round(2).to_list()
            [1.0, 0.5, 0.67, 0.75, 0.83]
        """
        from frame_metrics._tables.classification_report import classification_report

        chosen = resolve(metrics, pred)
        models = self._models(truth, pred, by, weight, missing, model)
        return classification_report(models, chosen, threshold)

    def class_distribution(
        self,
        truth: ColumnSpec,
        *,
        by: By = None,
        weight: ColumnSpec = None,
        missing: Missing = "drop",
    ) -> Frame:
        """How common each label is: `[*by, label, count, share]`, the same labels in every group.

        Examples:
            >>> pl.DataFrame({"y": [0, 0, 0, 1]}).metrics.class_distribution("y").rows()
            [(0, 3, 0.75), (1, 1, 0.25)]
        """
        from frame_metrics._tables import classes

        models = self._models(truth, truth, by, weight, missing)
        return classes.class_distribution(models)
