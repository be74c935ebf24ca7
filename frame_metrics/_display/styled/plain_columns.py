"""Cells for a column of which only the name and the values are known."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from frame_metrics._display.digits import NO_ANSWER, Digits, Number, p_value_text
from frame_metrics._display.metric_facts import MetricFacts
from frame_metrics._display.styled.metrics import Score
from frame_metrics._display.styled.reading import is_number, labels_of, values_of
from frame_metrics._display.styled.sheet import Cell

P_VALUES = ("p_value", "p_adjusted", "q_value")
# Numbers that the caller may have chosen, such as 0.5, and that need no zeros after them.
CUTS = ("threshold", "score_low", "score_high")
MOST_EXACT_DECIMALS = 4
# Whole numbers that name something, and so get no thousands separator.
_NAMING = re.compile(r"(.*[_ ])?(year|id|code|zip)", re.IGNORECASE)
_SHARE = re.compile(r"(.*[_ ])?share([_ ].*)?", re.IGNORECASE)


def holds_quantities(name: str, column: Any) -> bool:
    values = (own for own in values_of(column) if own is not None)
    return all(map(is_number, values)) and not _NAMING.fullmatch(name)


def text_cells(column: Any) -> list[Cell]:
    def text(value: object, label: str) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, list | np.ndarray):
            return ", ".join(map(str, value))
        if isinstance(value, dict | tuple):
            return ", ".join(map(str, value.values() if isinstance(value, dict) else value))
        return NO_ANSWER if value is None else label

    return [*map(Cell, map(text, values_of(column), labels_of(column)))]


def number_cells(facts: MetricFacts, scores: Sequence[Score]) -> list[Cell]:
    if facts.name in P_VALUES:
        return [Cell(p_value_text(score.value)) for score in scores]
    digits = _digits(facts, [number for score in scores for number in score])
    return [score.cell(digits) for score in scores]


def _digits(facts: MetricFacts, numbers: Sequence[Number]) -> Digits:
    known = [own for own in numbers if own is not None and math.isfinite(own)]
    if facts.is_known:
        return facts.digits(known)
    if _SHARE.fullmatch(facts.name) and all(0 <= own <= 1 for own in known):
        return Digits.fitting(known, is_share=True)
    if all(own % 1 == 0 for own in known):
        return Digits()
    if facts.name not in CUTS:
        return Digits.fitting(known)
    for decimals in range(1, MOST_EXACT_DECIMALS + 1):
        if all(math.isclose(own, round(own, decimals), rel_tol=1e-6) for own in known):
            return Digits(decimals)
    return Digits.fitting(known, rivals=[known])
