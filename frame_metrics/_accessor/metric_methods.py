"""A method for each metric of the catalog. Type checkers read the stub beside this file."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from frame_metrics._accessor.base import Frame, OnFrame, Score
from frame_metrics._accessor.signatures import METHOD_ARGUMENTS, METHOD_RESULT, bind, describe
from frame_metrics._analysis.intervals import intervals_for
from frame_metrics._catalog import DEFINITIONS
from frame_metrics._catalog.definition import GEOMETRY
from frame_metrics._catalog.metric import metric, resolve
from frame_metrics._errors import require_flag
from frame_metrics._forks import as_far_as_threads_allow
from frame_metrics._tables.models import has_class_scores
from frame_metrics._tables.scores import ScoreTable, single_score


class MetricMethods(OnFrame[Frame, Score]):
    pass


def _method(name: str) -> Callable[..., Any]:
    family = DEFINITIONS[name].family

    @as_far_as_threads_allow
    def method(*args: Any, **options: Any) -> Any:
        self, first, pred = bind(method, args, options, 3)
        by, weight, total, missing, ci = (options.pop(*item) for item in METHOD_ARGUMENTS.items())
        require_flag("total", total)
        metrics = resolve(metric(name, **options), has_class_scores(pred))
        truth, features = (None, first) if family is GEOMETRY else (first, None)
        models = self._models(truth, pred, by, weight, missing, features)
        is_single = models.names is None and by is None and not total and ci is None
        if is_single and not models.selection.is_lazy:
            return single_score(models, metrics[0])
        intervals = intervals_for(models, metrics, ci, total)
        return ScoreTable(models, metrics, total, intervals=intervals).result()

    return describe(method, name, ("self", *family.inputs), METHOD_ARGUMENTS, METHOD_RESULT)


for _name in DEFINITIONS:
    setattr(MetricMethods, _name, _method(_name))
