"""The argument `ci=`. A call without it loads none of the code for intervals."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

from frame_metrics._analysis.intervals.bootstrap import Bootstrap
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._tables.models import Models

if TYPE_CHECKING:
    from frame_metrics._analysis.intervals.score_intervals import ScoreIntervals

Interval: TypeAlias = float | Bootstrap | None


def intervals_for(
    models: Models, metrics: Sequence[ChosenMetric], ci: Interval
) -> ScoreIntervals | None:
    if ci is None:
        return None
    from frame_metrics._analysis.intervals.score_intervals import ScoreIntervals

    return ScoreIntervals(models, metrics, ci)
