"""Intervals of windows that overlap too much for their rows to be written out at once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from frame_metrics._core.arrays import Floats, Ints, Mask
from frame_metrics._declaration.ends import Ends
from frame_metrics._evaluation.evaluation import Evaluation


def part_by_part(
    evaluation: Evaluation, compute: Callable[[Evaluation, Ints], Sequence[Ends]]
) -> list[Ends]:
    """`compute` gets an evaluation of some of the groups, and their numbers."""
    size = evaluation.n_groups
    found: dict[int, Floats] = defaultdict(lambda: np.full((3, size), np.nan))
    withheld: dict[int, dict[str, Mask]] = defaultdict(dict)
    for groups, part in evaluation.in_parts() or [(np.arange(size), evaluation)]:
        for index, ends in enumerate(compute(part, groups)):
            found[index][:2, groups] = ends.low, ends.high
            found[index][2, groups] = ends.p_value
            for reason, holds in ends.withheld.items():
                withheld[index].setdefault(reason, np.zeros(size, np.bool_))[groups] = holds
    return [Ends(low, high, withheld[i], p_value) for i, (low, high, p_value) in found.items()]
