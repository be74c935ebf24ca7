"""Which summaries have a query of their own. The rest are aggregates, or are refused."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import polars as pl

from frame_metrics._engines.memory import MemoryRows
from frame_metrics._engines.rows import Summary
from frame_metrics._engines.scan import Rehearsal
from frame_metrics._remote import calibration, geometry, naive_forecast, ranking
from frame_metrics._remote.backend import Backend
from frame_metrics._remote.refusals import needs_rows
from frame_metrics._remote.rows import RemoteRows
from frame_metrics._summaries.calibration import CalibrationOf
from frame_metrics._summaries.class_scores import ClassRankingsOf
from frame_metrics._summaries.geometry import CentroidsOf, DistancesOf
from frame_metrics._summaries.naive_forecast import NaiveErrorsOf
from frame_metrics._summaries.ranking import QuantileOf, RankingOf, StepsOf

S = TypeVar("S")


def _query_for(request: object) -> Callable[[Any, RemoteRows], Any] | None:
    match request:
        case RankingOf():
            return ranking.ranking
        case ClassRankingsOf():
            return ranking.class_rankings
        case StepsOf(most=int()):
            return ranking.steps
        case QuantileOf():
            return ranking.quantile
        case CalibrationOf(strategy="quantile"):
            return calibration.quantile_calibration
        case NaiveErrorsOf():
            return naive_forecast.naive_errors
        case CentroidsOf():
            return geometry.centroids
        case DistancesOf(distance="sqeuclidean" | "cosine", most_rows=None, dunn=False):
            return geometry.linear_silhouette
    return None


class SummarizedRows(RemoteRows):
    def summary(self, request: Summary[S]) -> S:
        if request not in self._summaries and (query := _query_for(request)):
            self.readings.expect_several()
            self._summaries[request] = query(request, self)
            self.settle()
        return super().summary(request)


class Screening(Rehearsal):
    """A run on no rows, which refuses what the engine cannot do before it is given any work."""

    def __init__(
        self, backend: Backend, schema: Mapping[str, pl.DataType], keys: Sequence[str]
    ) -> None:
        super().__init__(pl.DataFrame(schema=schema).to_dict(), keys)
        self._backend = backend

    def summary(self, request: Summary[S]) -> S:
        if _query_for(request):
            self.passes.append(None)
            return Rehearsal(self.columns, self.keys).summary(request)
        return super().summary(request)

    def in_memory(self, purpose: str) -> MemoryRows:
        raise needs_rows(purpose, self._backend)
