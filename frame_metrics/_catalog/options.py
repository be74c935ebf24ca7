"""Every option that a metric may have: what it means, and what it may be."""

from __future__ import annotations

import math
from collections.abc import Callable
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from frame_metrics._errors import (
    MetricsError,
    quote,
    require_choice,
    require_count,
    require_number,
)
from frame_metrics._hosts.given_labels import as_distinct_labels, as_label


class Option(NamedTuple):
    annotation: str
    meaning: str
    check: Callable[[str, Any], None] = lambda name, value: None


def _choice(meaning: str, *choices: str | None) -> Option:
    annotation = f"Literal[{', '.join(quote(choice) for choice in choices)}]"
    return Option(annotation, meaning, lambda name, value: require_choice(name, value, choices))


def _threshold(name: str, value: object) -> None:
    if isinstance(value, list | tuple | np.ndarray):
        raise MetricsError(
            "threshold takes one number or a column. For several, use threshold_table."
        )
    if isinstance(value, Real) and math.isnan(value):
        raise MetricsError("threshold is NaN. Give a number or a column.")


def _power(name: str, value: Any) -> None:
    require_number(name, value)
    if 0 < value < 1:
        raise MetricsError(f"no Tweedie distribution has a power between 0 and 1, such as {value}.")


def _average(name: str, value: object) -> None:
    if value is None:
        raise MetricsError(
            "a metric is one number. For each class's own, use classification_report."
        )
    _AVERAGE.check(name, value)


def _positive(name: str, value: object) -> None:
    require_number(name, value, 0, exclusive=True)


_AVERAGE = _choice("how to average over classes.", "binary", "macro", "micro", "weighted")
OPTIONS = {
    "zeros": _choice('"skip" leaves out the rows whose truth is zero.', "keep", "skip"),
    "quantile": Option(
        "float",
        "the quantile that the prediction aims for.",
        lambda name, value: require_number(name, value, 0, 1),
    ),
    "delta": Option(
        "float", "the error at which the loss turns from squared to linear.", _positive
    ),
    "power": Option("float", "0 is normal, 1 Poisson, 2 gamma, 3 inverse Gaussian.", _power),
    "order_by": Option("ColumnSpec", "the column that puts each group's rows in time order."),
    "season": Option(
        "int", "how many rows back the naive forecast looks, missing ones too.", require_count
    ),
    "train": Option("Any", "a frame with the same truth, order and keys, to take the scale from."),
    "threshold": Option(
        "float | ColumnSpec | None",
        "a number or a column. With it, `pred` holds scores, positive from this value up.",
        _threshold,
    ),
    "pos_label": Option(
        "Hashable", "the positive label. Inferred for Boolean, {0, 1} and {-1, 1}."
    ),
    "average": _AVERAGE._replace(check=_average),
    "beta": Option("float", "how much more the second part counts than the first.", _positive),
    "penalty": _choice(
        "how a mistake grows with the labels' distance.", None, "linear", "quadratic"
    ),
    "labels": Option("Iterable[Hashable] | None", "the grades, in order, whether used or not."),
    "multi_class": _choice("each class against the rest, or against each other.", "ovr", "ovo"),
    "bins": Option("int", "the number of bins of equal width.", require_count),
    "k": Option("int", "how many of the highest scores count as a hit.", require_count),
    "noise": Option("Hashable", "a cluster label to leave out, such as -1."),
    "distance": _choice("between points.", "euclidean", "sqeuclidean", "manhattan", "cosine"),
    "sample": Option(
        "int | None",
        "use at most this many rows of each group, drawn at random. For dunn, an upper bound.",
        lambda name, value: None if value is None else require_count(name, value, 2),
    ),
    "seed": Option("int", "fixes the sample.", lambda name, value: require_count(name, value, 0)),
}


def checked(name: str, value: Any) -> Any:
    """An option's value, as a plain Python object where it came as a NumPy scalar or a Decimal."""
    if name in ("pos_label", "noise"):
        return None if value is None else as_label(name, value)
    if name == "labels":
        if isinstance(value, set | frozenset):
            raise MetricsError(
                "labels is a set, which has no order. List the grades, lowest first."
            )
        return None if value is None else as_distinct_labels(value)
    value = value.item() if isinstance(value, np.generic) else value
    value = float(value) if isinstance(value, Decimal) else value
    OPTIONS[name].check(name, value)
    return value
