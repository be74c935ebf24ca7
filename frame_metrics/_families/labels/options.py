"""The options of label metrics, some of which other families and the tables take too."""

from __future__ import annotations

import math
from collections.abc import Hashable
from dataclasses import replace
from numbers import Real

from frame_metrics._core.errors import MetricsError, require_choice
from frame_metrics._core.given_labels import as_distinct_labels
from frame_metrics._declaration.options import (
    ColumnOption,
    Option,
    choice,
    label_option,
    require_positive,
)


def _require_threshold(name: str, value: object) -> None:
    if isinstance(value, list | tuple):
        raise MetricsError(
            "threshold takes one number or a column. For several, use threshold_table."
        )
    if isinstance(value, Real) and math.isnan(value):
        raise MetricsError("threshold is NaN. Give a number or a column.")


def _require_average(name: str, value: object) -> None:
    if value is None:
        raise MetricsError(
            "a metric is one number. For each class's own, use classification_report."
        )
    require_choice(name, value, _AVERAGES)


def _as_grades(name: str, value: object) -> tuple[Hashable, ...] | None:
    if isinstance(value, set | frozenset):
        raise MetricsError("labels is a set, which has no order. List the grades, lowest first.")
    return None if value is None else as_distinct_labels(value)


_AVERAGES = ("binary", "macro", "micro", "weighted")

THRESHOLD = ColumnOption(
    "threshold",
    "float | ColumnSpec | None",
    "a number or a column. With it, `pred` holds scores, positive from this value up.",
    _require_threshold,
    may_be_number=True,
)
POS_LABEL = label_option(
    "pos_label", "the positive label. Inferred for Boolean, {0, 1} and {-1, 1}."
)
AVERAGE = replace(
    choice("average", "how to average over classes.", *_AVERAGES), check=_require_average
)
BETA = Option(
    "beta",
    "float",
    "how much more the second part counts than the first.",
    require_positive,
    example=2,
)
PENALTY = choice(
    "penalty", "how a mistake grows with the labels' distance.", None, "linear", "quadratic"
)
GRADES = Option(
    "labels",
    "Iterable[Hashable] | None",
    "the grades, in order, whether used or not.",
    convert=_as_grades,
)
