"""Splits, folds and cross-validation."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import Any, Literal

from frame_metrics._accessor.base import Frame, OnFrame, Score
from frame_metrics._accessor.types import (
    Average,
    By,
    ColumnSpec,
    FeaturesSpec,
    MetricsSpec,
    Missing,
    ModelsSpec,
)
from frame_metrics._catalog.resolve import resolve
from frame_metrics._core.errors import MetricsError, warn_of_no_effect
from frame_metrics._evaluation.inputs import TRUTH, Inputs
from frame_metrics._hosts.select import select


class SplitMethods(OnFrame[Frame, Score]):
    def split(
        self,
        test_size: float = 0.25,
        stratify: By = None,
        group: By = None,
        seed: int = 0,
        *,
        shuffle: bool = True,
        order_by: By = None,
    ) -> tuple[Frame, Frame]:
        """A `(train, test)` pair of frames, each in the order of the input.

        Args:
            test_size: the test set's share of the rows, or as an int their number.
            shuffle: if False, or with `order_by`, the last rows are the test set.

        The other arguments are as in `folds`.

        Examples:
            >>> train, test = pl.DataFrame({"day": [3, 4, 1, 2]}).metrics.split(order_by="day")
            >>> train["day"].to_list(), test["day"].to_list()
            ([3, 1, 2], [4])
        """
        from frame_metrics._analysis.validation.splits import Design, split

        return split(Design.of(self._frame, shuffle, stratify, group, order_by, seed), test_size)

    def folds(
        self,
        k: int = 5,
        shuffle: bool = True,
        stratify: By = None,
        group: By = None,
        order_by: By = None,
        repeats: int = 1,
        seed: int = 0,
    ) -> Frame:
        """The input rows with a column `fold`, numbered from 0.

        Args:
            k: how many folds.
            shuffle: if False, folds are blocks of consecutive rows.
            stratify: a key or several, whose values each fold gets in the same proportions.
            group: a key or several, such as a customer, whose rows stay in one fold.
            order_by: folds are blocks in this order, never shuffled. Equal values stay together.
            repeats: stack so many copies of the rows, shuffled apart and numbered in `repeat`.
            seed: fixes the folds, alike for pandas and polars.

        Examples:
            >>> df = pl.DataFrame({"day": [9, 1, 1, 5, 5, 9]})
            >>> df.metrics.folds(3, order_by="day")["fold"].to_list()
            [2, 0, 0, 1, 1, 2]
        """
        from frame_metrics._analysis.validation.splits import Design, folds

        design = Design.of(self._frame, shuffle, stratify, group, order_by, seed)
        return folds(design, k, repeats)

    def cross_validate(
        self,
        estimators: Mapping[str, Any],
        features: FeaturesSpec,
        truth: ColumnSpec,
        fold: ColumnSpec = "fold",
        method: Literal["predict", "predict_proba"] = "predict",
        forward: bool = False,
        *,
        weight: ColumnSpec = None,
        missing: Missing = "drop",
        pos_label: Hashable = None,
    ) -> Frame:
        """The input rows with each estimator's out-of-fold predictions, under its name.

        Args:
            estimators: by name, objects with `fit` and `method`, or functions that make them.
                Each fold fits a fresh copy.
            features: the columns that estimators get, as a frame of the caller's kind.
            truth: what they learn to predict.
            fold: the column of folds. Each repeat in an integer column `repeat` is run apart.
            method: "predict_proba" gives the probability of the positive label, or with three or
                more classes a column `<name>_<label>` for each.
            forward: train on earlier folds only. The first fold then has null predictions.
            weight: a column to pass to `fit` as `sample_weight`.
            missing: with "drop", a row with no truth is predicted but not trained on, and missing
                features go to the estimator as they are. "raise" refuses both.
            pos_label: the positive label. Inferred for Boolean, {0, 1} and {-1, 1}.

        Examples:
            >>> class Mean:
            ...     def fit(self, features, truth):
            ...         self.mean = truth.mean()
            ...     def predict(self, features):
            ...         return [self.mean] * len(features)
            >>> df = pl.DataFrame({"x": [0, 0, 0], "y": [1, 3, 8], "fold": [0, 0, 1]})
            >>> df.metrics.cross_validate({"mean": Mean()}, ["x"], "y")["mean"].to_list()
            [8.0, 8.0, 2.0]
        """
        from frame_metrics._analysis.validation.cross_validation import Folding, cross_validate

        selection = select(self._frame)
        if selection.is_lazy:
            raise MetricsError(
                "cross_validate fits models on rows in memory. Call collect() first."
            )
        if pos_label is not None and method == "predict":
            warn_of_no_effect("pos_label", 'only method="predict_proba" has a positive label')
        weights = None if weight is None else selection.column(weight)
        inputs = Inputs(((TRUTH, selection.column(truth)),), weight=weights, missing=missing)
        folding = Folding.of(self._frame, selection, fold)
        return cross_validate(
            self._frame,
            selection,
            estimators,
            features,
            inputs,
            folding,
            method,
            forward,
            pos_label,
        )

    def cv_summary(
        self,
        truth: ColumnSpec,
        pred: ModelsSpec,
        metrics: MetricsSpec,
        fold: ColumnSpec = "fold",
        *,
        by: By = None,
        weight: ColumnSpec = None,
        missing: Missing = "drop",
        threshold: float | ColumnSpec = None,
        pos_label: Hashable = None,
        average: Average | None = None,
        model: ColumnSpec = None,
    ) -> Frame:
        """Each metric's mean and sample standard deviation over folds, beside its pooled score.

        The arguments are as in `evaluate` and `cross_validate`.

        Returns:
            `[*by, model, metric, mean, std, n_folds, pooled]`. `n_folds` counts the folds of all
            repeats that have an answer. `pooled` scores all rows of a repeat together, and is
            the mean over repeats.

        Examples:
            >>> df = pl.DataFrame({"fold": [0, 1, 2, 2], "y": [0, 0, 0, 0], "p": [1, 2, 3, 3]})
            >>> df.metrics.cv_summary("y", "p", ["mae"]).rows()
            [('mae', 2.0, 1.0, 3, 2.25)]
        """
        from frame_metrics._analysis.validation.cross_validation import Folding
        from frame_metrics._analysis.validation.cv_summary import cv_summary

        chosen = resolve(metrics, pred, threshold=threshold, pos_label=pos_label, average=average)
        models = self._models(truth, pred, by, weight, missing, model)
        folding = Folding.of(self._frame, models.selection, fold)
        return cv_summary(models, chosen, folding)
