"""A method for each metric of the catalog. Type checkers read the stub beside this file."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from frame_metrics._accessor.base import Frame, OnFrame, Score
from frame_metrics._accessor.help import AS_METHOD
from frame_metrics._accessor.on_demand import WithMetricMethods
from frame_metrics._accessor.signatures import describe, positional
from frame_metrics._analysis.intervals.request import intervals_for
from frame_metrics._catalog import DEFINITIONS
from frame_metrics._catalog.metric import metric
from frame_metrics._catalog.resolve import resolve
from frame_metrics._evaluation.inputs import PREDICTION
from frame_metrics._tables.scores import ScoreTable, single_score
from frame_metrics._tables.totals import require_total


def _method(name: str) -> Callable[..., Any]:
    family = DEFINITIONS[name].family

    def method(*args: Any, **options: Any) -> Any:
        self, *columns = positional(method, args, options)
        given = dict(zip(family.roles, columns, strict=True))
        shared = AS_METHOD.take_shared(options)
        by, total, ci, model = shared["by"], shared["total"], shared["ci"], shared["model"]
        require_total(total)
        metrics = resolve(metric(name, **options), given[PREDICTION])
        models = self._take(given, by, shared["weight"], shared["missing"], model).per(
            shared["per"]
        )
        is_one_model = models.names is None and model is None
        if (
            is_one_model
            and by is None
            and not total
            and ci is None
            and not models.selection.is_lazy
        ):
            return single_score(models, metrics[0])
        intervals = intervals_for(models, metrics, ci)
        return ScoreTable(models, metrics, total, intervals=intervals).result()

    return describe(method, name, AS_METHOD)


class MetricMethods(WithMetricMethods, OnFrame[Frame, Score]):
    _method_for = staticmethod(_method)
