"""A rate of one class against the rest, averaged over the classes."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from frame_metrics._core.errors import MetricsError
from frame_metrics._core.terms import ONE, Term, ratio, where
from frame_metrics._declaration.options import Options
from frame_metrics._families.labels.confusion import COUNTS, Classes, Confusion


def is_binary(options: Options) -> bool:
    """Whether no average over classes is asked for."""
    return options.get("average", "binary") == "binary"


def label_formula(function: Callable[[Any], Term], classes: Classes, options: Options) -> Term:
    """A label metric over two classes or many, averaged as its options say."""
    if is_binary(options):
        return function(classes)
    return averaged(function, classes, options["average"])


def averaged(rate: Callable[[Confusion], Term], classes: Classes, average: str) -> Term:
    if average == "samples":
        raise MetricsError(
            'average="samples" is for rows with several tags. With one label a row, use "macro", '
            '"micro" or "weighted".'
        )
    if average == "micro":
        pooled = (classes.sum(operator.attrgetter(name)) for name in COUNTS)
        return rate(Confusion(*pooled))

    def weight(counts: Confusion) -> Term:
        return counts.positives if average == "weighted" else ONE

    return ratio(classes.sum(lambda c: weight(c) * or_zero(rate(c))), classes.sum(weight))


def or_zero(rate: Term) -> Term:
    """In an average, a class with no answer counts as 0."""
    return where(abs(rate) >= 0, rate, 0)
