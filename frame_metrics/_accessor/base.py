"""What every part of the accessor shares: the frame, and the types of its results."""

from __future__ import annotations

from typing import Any, Generic, TypeVar

from frame_metrics._select import select
from frame_metrics._tables.models import Models, take_models

# The caller's kind of frame, and what one score of it is: a float, or a LazyFrame.
Frame = TypeVar("Frame")
Score = TypeVar("Score")


class OnFrame(Generic[Frame, Score]):
    def __init__(self, frame: Any) -> None:
        self._frame = frame

    def _models(
        self,
        truth: object,
        pred: object,
        by: object,
        weight: object,
        missing: str,
        features: object = None,
    ) -> Models:
        return take_models(select(self._frame, by), truth, pred, weight, missing, features)
