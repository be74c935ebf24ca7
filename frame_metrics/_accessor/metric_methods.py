"""A method for each metric of the catalog. Type checkers read the stub beside this file."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from frame_metrics._accessor.base import Frame, OnFrame, Score
from frame_metrics._accessor.help import AS_METHOD
from frame_metrics._accessor.on_demand import WithMetricMethods, describe, positional
from frame_metrics._analysis.intervals.request import Interval, intervals_for
from frame_metrics._catalog import DEFINITIONS
from frame_metrics._catalog.metric import Metric
from frame_metrics._catalog.resolve import resolve
from frame_metrics._evaluation.inputs import PREDICTION
from frame_metrics._tables.scores import ScoreTable, require_total
from frame_metrics._tables.single_score import single_score
from frame_metrics._tables.totals import Total


def _method(name: str) -> Callable[..., Any]:
    definition = DEFINITIONS[name]
    roles = definition.family.roles

    def method(
        *args: Any,
        by: object = None,
        weight: object = None,
        total: Total = False,
        missing: str = "drop",
        ci: Interval = None,
        per: object = None,
        model: object = None,
        **options: Any,
    ) -> Any:
        self, *columns = positional(method, args, options)
        given = dict(zip(roles, columns, strict=True))
        metrics = resolve(Metric(name, definition, options), given[PREDICTION])
        models = self._take(given, by, weight, missing, model).per(per)
        is_one_score = models.names is None and model is None and by is None and not total
        if is_one_score and ci is None and not models.selection.is_lazy:
            require_total(total)
            return single_score(models, metrics[0])
        intervals = intervals_for(models, metrics, ci)
        return ScoreTable(models, metrics, total, intervals=intervals).result()

    return describe(method, name, AS_METHOD)


class MetricMethods(WithMetricMethods, OnFrame[Frame, Score]):
    _method_for = staticmethod(_method)
