"""The options of label metrics, some of which other families and the tables take too."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping
from dataclasses import replace
from functools import partial
from numbers import Real

from frame_metrics._core.errors import (
    MetricsError,
    quote,
    require_choice,
    require_flag,
    require_number,
)
from frame_metrics._core.given_labels import as_distinct_labels
from frame_metrics._declaration.options import (
    ColumnOption,
    Option,
    Options,
    ValuesByModel,
    as_plain,
    choice,
    label_option,
)
from frame_metrics._families.labels.operating_points import Target


def takes_scores(options: Options) -> bool:
    return options.get("threshold") is not None or options.get("at") is not None


def _as_threshold(name: str, value: object) -> object:
    if not isinstance(value, Mapping):
        return as_plain(name, value)
    return ValuesByModel(tuple((str(model), as_plain(name, cut)) for model, cut in value.items()))


def _require_threshold(name: str, value: object) -> None:
    if isinstance(value, ValuesByModel):
        for model, cut in value.pairs:
            if cut is None or isinstance(cut, Mapping):
                raise MetricsError(
                    f"threshold[{quote(model)}] is {cut}. Give a number or a column."
                )
            _require_threshold(name, cut)
    if isinstance(value, list | tuple):
        raise MetricsError(
            "threshold takes one number or a column. For several, use threshold_table."
        )
    if isinstance(value, Real) and math.isnan(value):
        raise MetricsError("threshold is NaN. Give a number or a column.")


def _require_average(name: str, value: object) -> None:
    if value is None:
        raise MetricsError(
            "a metric is one number. For each class's value, use classification_report."
        )
    require_choice(name, value, _AVERAGES)


def _as_labels(name: str, value: object) -> tuple[Hashable, ...] | None:
    if isinstance(value, set | frozenset):
        raise MetricsError(
            "labels is a set, which has no order. Give a list, with any grades lowest first."
        )
    return None if value is None else as_distinct_labels(value)


_AVERAGES = ("binary", "macro", "micro", "weighted", "samples")

THRESHOLD = ColumnOption(
    "threshold",
    "float | ColumnSpec | Mapping[Any, Any] | None",
    "a number, a column, or {model: threshold}. With it, `pred` holds scores, positive from this "
    "value up.",
    _require_threshold,
    _as_threshold,
    rival="at",
    may_be_number=True,
)
AT = Option(
    "at",
    "Mapping[str, float] | None",
    'a target such as {"fpr": 0.01}, by which each group chooses its threshold. Also for '
    '"selection_rate", "precision", "specificity" and "recall".',
    convert=Target.read,
    rival="threshold",
)
ADJUSTED = Option("adjusted", "bool", "rescale it so that chance scores 0.", require_flag)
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
    partial(require_number, low=0),
    example=2,
)
PENALTY = choice(
    "penalty", "how a mistake grows with the labels' distance.", None, "linear", "quadratic"
)
LABELS = Option(
    "labels",
    "Iterable[Hashable] | None",
    "the classes that count in an average, or with a penalty the grades in order, used or not.",
    convert=_as_labels,
)
OPTIONS = [THRESHOLD, AT, POS_LABEL, AVERAGE, BETA, PENALTY, LABELS, ADJUSTED]
