"""The columns that a search of slices takes from a frame."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError
from frame_metrics._evaluation.inputs import PREDICTION, TRUTH
from frame_metrics._hosts.select import select
from frame_metrics._hosts.selection import Selection
from frame_metrics._tables.models import Models, take_models


@dataclass(frozen=True)
class Arguments:
    """Those of the call that name columns."""

    truth: object
    pred: object
    features: object
    by: object
    weight: object
    missing: str
    model: object

    def take(self, frame: object, *, needs_features: bool = True) -> SliceSubject:
        selection = select(frame, self.by)
        selection.split_models(self.model)
        given = {TRUTH: self.truth, PREDICTION: self.pred}
        models = take_models(selection, given, self.weight, self.missing)
        specs = [] if self.features is None else selection.expand(self.features)
        if not specs and needs_features:
            raise MetricsError("features holds no column. Give at least one.")
        features = [_feature(selection, spec) for spec in specs]
        return SliceSubject(models, features, replace(self, features=specs))


@dataclass(frozen=True)
class SliceSubject:
    models: Models
    features: Sequence[Column]
    # With selectors of features resolved, so that another frame gives the same features.
    arguments: Arguments


def _feature(selection: Selection, spec: object) -> Column:
    # Not as a key, which a host may pass as codes: a slice is stated in the caller's values.
    feature = selection.column(spec)
    if isinstance(feature.dtype, pl.Object):
        raise MetricsError(f"{feature} holds Python objects. Convert it to slice by it.")
    if feature.dtype.is_nested():
        raise MetricsError(
            f"{feature} holds {feature.kind}, but a slice needs one plain value a row. "
            "Give its parts as separate columns."
        )
    return feature
