"""What every part of the accessor shares: the frame, and the types of its results."""

from __future__ import annotations

from collections.abc import Mapping
from types import FunctionType
from typing import Any, Generic, TypeVar

from frame_metrics._accessor.pointers import with_pointers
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
        give_methods_pointers(cls)

    def __init__(self, frame: Any) -> None:
        self._frame = frame

    def _models(
        self,
        truth: object,
        pred: object,
        by: object,
        weight: object,
        missing: str,
        model: object = None,
    ) -> Models:
        return self._take({TRUTH: truth, PREDICTION: pred}, by, weight, missing, model)

    def _clusterings(
        self,
        features: object,
        cluster: object,
        truth: object,
        by: object,
        weight: object,
        missing: str,
        model: object = None,
    ) -> Models:
        given = {TRUTH: truth, PREDICTION: cluster, FEATURES: features}
        return self._take(given, by, weight, missing, model)

    def _take(
        self, given: Mapping[Role, object], by: object, weight: object, missing: str, model: object
    ) -> Models:
        selection = select(self._frame, by)
        selection.split_models(model)
        return take_models(selection, given, weight, missing)


def give_methods_pointers(kind: type) -> None:
    for name, member in list(vars(kind).items()):
        if not name.startswith("_") and isinstance(member, FunctionType):
            setattr(kind, name, with_pointers(member))


def name_methods_plainly(kind: type, prefix: str = "") -> None:
    """Keep private classes out of errors for a wrong argument, which show the qualified name."""
    for name, member in vars(kind).items():
        is_public = not name.startswith("_") or name == "__call__"
        while is_public and isinstance(member, FunctionType):
            member.__qualname__ = prefix + name
            # Under a decorator, it is the inner function that refuses the argument.
            member = getattr(member, "__wrapped__", None)
