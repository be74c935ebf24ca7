"""Fresh copies of the caller's estimators, and their answers as columns."""

from __future__ import annotations

import copy
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError, listing, quote
from frame_metrics._families.labels.positive import infer_positive, require_occurring
from frame_metrics._families.labels.rules import require_same_kind


def require_estimators(estimators: object, method: str) -> None:
    if not isinstance(estimators, Mapping) or not estimators:
        raise MetricsError('name each estimator, as in {"forest": RandomForestRegressor()}.')
    for name, estimator in estimators.items():
        if not isinstance(name, str):
            raise MetricsError(f"an estimator's name must be text, not {name!r}.")
        try:
            made = fresh(estimator)
        except TypeError as error:
            raise MetricsError(
                f"the estimator {quote(name)} cannot be made anew ({error}). Pass an object with "
                f"fit and {method}, or a function of no arguments that makes one."
            ) from error
        require_method(name, made, "fit")
        if not _may_gain_by_fitting(made, method):
            require_method(name, made, method)
        if getattr(made, "warm_start", False) and _is_fitted(made):
            raise MetricsError(
                f"the estimator {quote(name)} is fitted and would start from what it has seen. "
                "Pass an unfitted one, or a function that makes one."
            )


def require_method(name: str, estimator: object, method: str) -> None:
    try:
        getattr(estimator, method)
    except AttributeError as error:
        raise MetricsError(f"the estimator {quote(name)} has no method {method}.") from error


def _may_gain_by_fitting(estimator: object, method: str) -> bool:
    """A stack or a search shows a method only once it knows the model that will answer.

    In scikit-learn's style its class then declares the method, or passes on any name. Of an object
    in another style nothing is known.
    """
    kind = type(estimator)
    return hasattr(kind, method) or hasattr(kind, "__getattr__") or not hasattr(kind, "get_params")


def fresh(estimator: Any) -> Any:
    """A copy that has seen no data, as far as the estimator tells how to make one."""
    is_function = callable(estimator) and not hasattr(estimator, "fit")
    return estimator() if isinstance(estimator, type) or is_function else _clone(estimator)


def _clone(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_clone, value))
    if isinstance(value, type):
        return value
    if hasattr(value, "__sklearn_clone__"):
        return value.__sklearn_clone__()
    if hasattr(value, "get_params"):
        parameters = value.get_params(deep=False)
        return type(value)(**{name: _clone(given) for name, given in parameters.items()})
    return copy.deepcopy(value)


def _is_fitted(estimator: object) -> bool:
    attributes = getattr(estimator, "__dict__", {})
    return any(name.endswith("_") and value is not None for name, value in attributes.items())


def as_target(truth: Column, values: pl.Series) -> pl.Series:
    """The truth in a dtype that NumPy has."""
    if truth.kind == "text":
        return values.cast(pl.String)
    if values.dtype.is_decimal():
        return values.cast(pl.Float64)
    if not isinstance(values.dtype, pl.Int128 | pl.UInt128):
        return values
    narrow = values.cast(pl.Int64, strict=False)
    if narrow.null_count() > values.null_count():
        raise MetricsError(
            f"{truth} holds integers too large for NumPy. Cast it to floats, or labels to text."
        )
    return narrow


def probability_columns(
    name: str, truth: Column, seen: Sequence[Any], pos_label: Hashable
) -> dict[str, Any]:
    """The label whose probability each new column holds."""
    if pos_label is not None:
        require_same_kind(truth, pos_label, "pos_label")
        require_occurring(truth, pos_label, seen)
        return {name: pos_label}
    if len(seen) <= 2:
        infer_positive(seen, str(truth))
        return {name: 1}
    return {f"{name}_{_as_text(label)}": label for label in seen}


def _as_text(label: object) -> str:
    # A gap in a pandas column turns the label 1 into 1.0.
    return str(int(label) if isinstance(label, float) and label.is_integer() else label)


def predictions(name: str, model: Any, features: Any) -> pl.DataFrame:
    answer = np.asarray(model.predict(features))
    _require_shape(name, "predict", answer.shape, (len(features),), (len(features), 1))
    values = pl.Series(name, answer.ravel().tolist() if answer.dtype == object else answer.ravel())
    return (values.fill_nan(None) if values.dtype.is_float() else values).to_frame()


def probabilities(
    name: str, model: Any, features: Any, trained_on: pl.Series, columns: Mapping[str, Any]
) -> pl.DataFrame:
    """A class that the model never saw has probability 0."""
    known = np.asarray(getattr(model, "classes_", trained_on.unique().sort())).tolist()
    answer = np.asarray(model.predict_proba(features), np.float64)
    if len(known) == 2 and answer.shape in ((len(features),), (len(features), 1)):
        answer = np.column_stack([1 - answer, answer])
    _require_shape(name, "predict_proba", answer.shape, (len(features), len(known)))
    if not set(known) <= set(trained_on.unique()):
        raise MetricsError(
            f"the estimator {quote(name)} has the classes {listing(known)}, which are not the "
            "labels that it was fitted on."
        )
    of_label, never = dict(zip(known, answer.T, strict=True)), np.zeros(len(features))
    table = {column: of_label.get(label, never) for column, label in columns.items()}
    return pl.DataFrame(table, nan_to_null=True)


def _require_shape(name: str, method: str, shape: tuple[int, ...], *fit: tuple[int, ...]) -> None:
    if shape not in fit:
        raise MetricsError(
            f"{method} of the estimator {quote(name)} gave the shape {shape}, not {fit[0]}."
        )
