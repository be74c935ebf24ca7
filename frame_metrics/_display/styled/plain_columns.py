"""Cells for a column of which only the name and the values are known."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

import numpy as np

from frame_metrics._display.digits import NO_ANSWER, Digits, Number, p_value_text
from frame_metrics._display.metric_facts import MetricFacts
from frame_metrics._display.reading.door import PlainFrame
from frame_metrics._display.reading.kinds import every_kind
from frame_metrics._display.styled.metrics import Score
from frame_metrics._display.styled.reading import is_number
from frame_metrics._display.styled.sheet import Cell

P_VALUES = {name for kind in every_kind() for name in kind.p_values}
# Numbers that the caller may have chosen, such as 0.5, and that need no zeros after them.
CUTS = {name for kind in every_kind() for name in kind.cuts}
MOST_EXACT_DECIMALS = 4
# Whole numbers that name something, and so get no thousands separator.
_NAMING = re.compile(r"(.*[_ ])?(year|id|code|zip)", re.IGNORECASE)
_SHARE = re.compile(r"(.*[_ ])?share([_ ].*)?", re.IGNORECASE)


def holds_quantities(frame: PlainFrame, name: str) -> bool:
    values = (value for value in frame.objects(name) if value is not None)
    return all(map(is_number, values)) and not _NAMING.fullmatch(name)


def text_cells(frame: PlainFrame, name: str) -> list[Cell]:
    def text(value: object, label: str) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, list | np.ndarray):
            return ", ".join(map(str, value))
        if isinstance(value, dict | tuple):
            return ", ".join(map(str, value.values() if isinstance(value, dict) else value))
        return NO_ANSWER if value is None else label

    return [*map(Cell, map(text, frame.objects(name), frame.texts(name)))]


def number_cells(facts: MetricFacts, scores: Sequence[Score]) -> list[Cell]:
    if facts.name in P_VALUES:
        return [Cell(p_value_text(score.value)) for score in scores]
    digits = _digits(facts, [number for score in scores for number in score])
    return [score.cell(digits) for score in scores]


def _digits(facts: MetricFacts, numbers: Sequence[Number]) -> Digits:
    known = [number for number in numbers if number is not None and math.isfinite(number)]
    if facts.is_known:
        return facts.digits(known)
    if _SHARE.fullmatch(facts.name) and all(0 <= number <= 1 for number in known):
        return Digits.fitting(known, is_share=True)
    if all(number % 1 == 0 for number in known):
        return Digits()
    if facts.name not in CUTS:
        return Digits.fitting(known)
    for decimals in range(1, MOST_EXACT_DECIMALS + 1):
        if all(math.isclose(cut, round(cut, decimals), rel_tol=1e-6) for cut in known):
            return Digits(decimals)
    return Digits.fitting(known, rivals=[known])
