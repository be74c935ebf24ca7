"""What each metric that a user writes declares."""

from __future__ import annotations

from collections.abc import Callable
from math import inf
from typing import Any

from frame_metrics._declaration.definition import Definition, Direction, Kind
from frame_metrics._declaration.intervals import Resample
from frame_metrics._declaration.slices import NoSlices


def custom_definition(
    name: str, kind: Kind, function: Callable[..., Any], direction: Direction
) -> Definition:
    return Definition(
        name,
        kind,
        function,
        keywords={},
        direction=direction,
        range=(-inf, inf),
        formula="",
        interval=Resample(),
        slices=NoSlices(instead="mae, accuracy or log_loss"),
    )
