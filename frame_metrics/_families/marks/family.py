"""The argument of the metrics of marks, and how they are planned."""

from __future__ import annotations

from frame_metrics._declaration.definition import Kind
from frame_metrics._declaration.family import Argument, Example, Family
from frame_metrics._evaluation.inputs import PREDICTION
from frame_metrics._families.regression.family import regression_metric

FAMILY = Family(
    "marks",
    (Argument("score", PREDICTION, "ModelsSpec", "each row's mark, as a number or a Boolean."),),
    example=Example({"ok": [True, True, False, True]}, ("ok",)),
    title="Marks",
    notes=(
        "`score` holds marks, ratings or rewards that were already given, so there is no truth. "
        "Pass `None` for it to calls such as `evaluate` and `compare`."
    ),
)

# Functions of `Sums`, in which the marks are the prediction.
mark_metric = Kind(FAMILY, regression_metric.planner)
