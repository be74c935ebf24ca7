"""A rate of one class against the rest, averaged over the classes."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

from frame_metrics._core.errors import MetricsError
from frame_metrics._core.terms import ONE, Term, constant, ratio, walk, where
from frame_metrics._declaration.options import Options
from frame_metrics._engines.numpy_terms import Evaluator
from frame_metrics._families.labels.confusion import COUNTS, TABLE, Classes, Confusion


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

    return ratio(classes.sum(lambda c: weight(c) * _filled(rate, c, 0)), classes.sum(weight))


def mean_of_rows(rate: Callable[[Confusion], Term], rows: Classes) -> Term:
    """The "samples" average. A row without mistakes is perfect, even if it has no tags."""
    perfect = _of_counts(rate, 1, 0, 0, 1)
    # Between 0 and 1 lies no best value, but that of a rate without a better side.
    if_right = 0 if perfect < 1 else perfect
    return ratio(rows.sum(lambda c: _filled(rate, c, if_right)), rows.sum(lambda c: ONE))


def counts_absent_classes(rate: Callable[[Confusion], Term], average: str) -> bool:
    """Whether an average changes with a class that is nobody's truth and nobody's prediction."""
    if average == "macro":
        return not math.isnan(_of_counts(rate, 0, 0, 0, 1))
    return average in ("micro", "samples") and TABLE.tn in set(walk([rate(TABLE)]))


def or_zero(rate: Term) -> Term:
    return where(abs(rate) >= 0, rate, 0)


def _filled(rate: Callable[[Confusion], Term], counts: Confusion, if_right: float) -> Term:
    """A rate in an average. Mistakes that leave it no answer must not earn it its best value."""
    if_wrong = 1 if _of_counts(rate, 1, 0, 0, 1) == 0 else 0
    value, filler = rate(counts), constant(if_wrong)
    if if_right != if_wrong:
        filler = where(counts.fp + counts.fn > 0, if_wrong, if_right)
    return where(abs(value) >= 0, value, filler)


def _of_counts(rate: Callable[[Confusion], Term], *counts: float) -> float:
    known = dict(zip((TABLE.tp, TABLE.fp, TABLE.fn, TABLE.tn), counts, strict=True))
    return float(Evaluator(known.__getitem__)(rate(TABLE)))
