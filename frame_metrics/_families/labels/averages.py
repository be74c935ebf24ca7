"""A rate of one class against the rest, averaged over the classes."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

from frame_metrics._core.errors import MetricsError
from frame_metrics._core.terms import ONE, Term, constant, ratio, walk, where
from frame_metrics._declaration.options import Options
from frame_metrics._families.labels.confusion import (
    COUNTS,
    TABLE,
    Classes,
    Confusion,
    evaluate_counts,
)


def is_binary(options: Options) -> bool:
    """Whether no average over classes is asked for."""
    return options.get("average", "binary") == "binary"


def label_formula(function: Callable[[Any], Term], classes: Classes, options: Options) -> Term:
    """A label metric over two classes or many, averaged as its options say."""
    if is_binary(options):
        return function(classes)
    average = options["average"]
    if average == "samples":
        raise MetricsError(
            'average="samples" is for rows with several tags. With one label a row, use "macro", '
            '"micro" or "weighted".'
        )
    if average == "micro":
        return function(pooled(classes))

    def weight(counts: Confusion) -> Term:
        return counts.positives if average == "weighted" else ONE

    return ratio(classes.sum(lambda c: weight(c) * _filled(function, c, 0)), classes.sum(weight))


def pooled(classes: Classes) -> Confusion:
    """Each of the four counts, summed over the classes."""
    return Confusion(*(classes.sum(operator.attrgetter(name)) for name in COUNTS))


def mean_of_rows(rate: Callable[[Confusion], Term], rows: Classes) -> Term:
    """The "samples" average. A row without mistakes is perfect, even if it has no tags."""
    perfect = _without_mistakes(rate)
    # A row with no mistake and no answer gets the best value, or 0 if the rate has none.
    if_right = 0 if perfect < 1 else perfect
    return ratio(rows.sum(lambda c: _filled(rate, c, if_right)), rows.sum(lambda c: ONE))


def counts_absent_classes(rate: Callable[[Confusion], Term], average: str) -> bool:
    """Whether an average changes with a class that is in neither the truth nor the prediction."""
    if average == "macro":
        return not math.isnan(evaluate_counts(rate(TABLE), (0, 0, 0, 1)))
    return average in ("micro", "samples") and TABLE.tn in set(walk([rate(TABLE)]))


def _filled(rate: Callable[[Confusion], Term], counts: Confusion, if_right: float) -> Term:
    """The rate, with a filler where it has no answer. Mistakes must not earn the best value."""
    if_wrong = 1 if _without_mistakes(rate) == 0 else 0
    value, filler = rate(counts), constant(if_wrong)
    if if_right != if_wrong:
        filler = where(counts.fp + counts.fn > 0, if_wrong, if_right)
    return where(abs(value) >= 0, value, filler)


def _without_mistakes(rate: Callable[[Confusion], Term]) -> float:
    """The rate of one true positive and one true negative."""
    return float(evaluate_counts(rate(TABLE), (1, 0, 0, 1)))
