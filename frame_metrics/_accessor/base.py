"""What every part of the accessor shares: the frame, and the types of its results."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Generic, TypeVar

from frame_metrics._accessor.method_names import name_methods_plainly
from frame_metrics._evaluation.inputs import FEATURES, PREDICTION, TRUTH, Role
from frame_metrics._hosts.select import select
from frame_metrics._tables.models import Models, take_models

# The caller's kind of frame, and what one score of it is: a float, or a LazyFrame.
Frame = TypeVar("Frame")
Score = TypeVar("Score")


class OnFrame(Generic[Frame, Score]):
    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        name_methods_plainly(cls)

    def __init__(self, frame: Any) -> None:
        self._frame = frame

    def _models(
        self, truth: object, pred: object, by: object, weight: object, missing: str
    ) -> Models:
        return self._take({TRUTH: truth, PREDICTION: pred}, by, weight, missing)

    def _clusterings(
        self,
        features: object,
        cluster: object,
        truth: object,
        by: object,
        weight: object,
        missing: str,
    ) -> Models:
        known = {} if truth is None else {TRUTH: truth}
        return self._take({**known, PREDICTION: cluster, FEATURES: features}, by, weight, missing)

    def _take(
        self, given: Mapping[Role, object], by: object, weight: object, missing: str
    ) -> Models:
        return take_models(select(self._frame, by), given, weight, missing)
