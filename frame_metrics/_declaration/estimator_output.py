"""What a metric needs of a fitted estimator, so that a scorer can ask for it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from frame_metrics._declaration.options import Options


@dataclass(frozen=True)
class EstimatorOutput:
    # The first of these that the estimator has is called.
    methods: tuple[str, ...]
    # Whose scores to take from a classifier, where no pos_label says so. "either" is for a metric
    # whose value is the same for both of two classes.
    of_class: Literal["positive", "either", "every"] = "positive"
    # Whether the metric may as well be meant for another method's output.
    is_guess: bool = False


def predictions(options: Options, n_classes: int) -> EstimatorOutput:
    return EstimatorOutput(("predict",))
