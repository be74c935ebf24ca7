"""The scale on which scores of different times are compared, for `changes` and `monitor`.

Every array may hold several series, each along the last axis, with NaN for a period that lacks one.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from frame_metrics._core.arrays import Floats, quantile_of_rows
from frame_metrics._core.errors import MetricsError
from frame_metrics._declaration.definition import ChosenMetric

# Differences below this share of the scores' size are rounding.
ROUNDING_OF_SIZE = 1e-9
# A period with so many times the median's noise is wild, and counts for no more than that.
MOST_NOISE = 10


@dataclass(frozen=True)
class Scale:
    """The log of a score's distance from one end of its range, or else the score itself."""

    end: Floats | float | None = None
    # Added to the distance, so that a period without errors or events has a log.
    offset: Floats | float = 0.0

    @classmethod
    def of(cls, end: Floats | float, scores: Floats, variances: Floats) -> Scale:
        """The offset is about the sampling noise of a period with a low score."""
        if np.isinf(end).all():
            return cls()
        distances = np.abs(scores - end)
        is_at_end = distances <= ROUNDING_OF_SIZE * np.abs(end)
        distances[is_at_end] = np.nan
        noise = np.nan_to_num(quantile_of_rows(np.sqrt(variances) / distances, 0.5))
        offset = quantile_of_rows(distances, 0.2) * np.clip(noise, 0.01, 1)
        # Where some periods have no error at all, the least distance is that of about one.
        least = quantile_of_rows(distances, 0) / 2 * is_at_end.any(axis=-1, keepdims=True)
        return cls(end, np.nan_to_num(np.maximum(offset, least), nan=1.0))

    def __call__(self, scores: Floats) -> Floats:
        return scores if self.end is None else np.log(np.abs(scores - self.end) + self.offset)

    def excess(self, scores: Floats, means_of_parts: Floats) -> Floats:
        """How many times as far from the end the scores are as the means of their parts, or 1.

        A ratio of sums is no mean of its parts. Yet if one part has the period's only event,
        leaving that part out must take the score all the way to the end.
        """
        if self.end is None:
            return np.ones(len(scores))
        whole, parts = np.abs(scores - self.end), np.abs(means_of_parts - self.end)
        return np.divide(
            whole, parts, out=np.ones(len(scores)), where=(parts > 0) & (parts < whole)
        )

    def noise_of_part(self, covered: Floats, of_one_row: Floats | float) -> Floats:
        """The further variance of a period that covers only this share of the usual time.

        A week that has rows on only some days, as the first and the last often do, may hold only a
        weekend. Its score may then be off by about half the spread of single rows, however many.
        """
        spread = of_one_row if self.end is None else np.minimum(of_one_row, 2)
        return spread * ((1 - np.minimum(covered, 1)) / 2) ** 2


@np.errstate(invalid="ignore")
def usual_noise(variances: Floats) -> Floats:
    """Their mean, in which no wild one counts in full. It is 0 where none was measured."""
    median = quantile_of_rows(np.where(variances > 0, variances, np.nan), 0.5)
    capped, count = np.minimum(variances, MOST_NOISE * median), ~np.isnan(variances)
    return np.nan_to_num(np.nansum(capped, -1, keepdims=True) / count.sum(-1, keepdims=True))


def require_comparable(metrics: Sequence[ChosenMetric]) -> None:
    if not metrics:
        raise MetricsError("metrics is empty. Name at least one of fm.list_metrics().")
    for metric in metrics:
        if metric.definition.result == "count":
            raise MetricsError(
                f"{metric.name} is a count, so it changes with the number of rows in a period. "
                "Follow a rate instead, such as fpr or recall."
            )
