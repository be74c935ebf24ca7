"""The table of `changes`: score the periods, search each series, and score what was found."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from frame_metrics._analysis.changes.periods import period_key
from frame_metrics._analysis.changes.pooling import Pooling
from frame_metrics._analysis.changes.scale import require_comparable
from frame_metrics._analysis.changes.search import Change, changes_in
from frame_metrics._analysis.changes.series import N_PARTS, Series
from frame_metrics._analysis.changes.timeline import Spans, Timeline
from frame_metrics._analysis.intervals.bootstrap import Bootstrap, as_bootstrap
from frame_metrics._core.arrays import Floats, Ints
from frame_metrics._core.columns import GROUP, Column
from frame_metrics._core.errors import MetricsError
from frame_metrics._core.progress import track
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._evaluation.arrangement import holders
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._tables.copies import WITH_CLUSTERS, refuse_copies
from frame_metrics._tables.models import Models
from frame_metrics._tables.scores import as_column

# The search of a series takes memory by the square of its periods, and time by the cube.
MOST_SEARCHED = 750
INSIDE, OUTSIDE, NEITHER = 0, 1, -1


def changes(
    frame: object,
    models: Models,
    metrics: Sequence[ChosenMetric],
    time: object,
    every: Any,
    ci: float | Bootstrap,
) -> Any:
    require_comparable(metrics)
    selection, bootstrap = models.selection, as_bootstrap(ci)
    if selection.arrangement.window:
        raise MetricsError("changes cuts the time itself, so by= takes no fm.window. Use every=.")
    clusters = [*map(selection.key, selection.expand_optional("cluster", bootstrap.cluster))]
    order = [*map(selection.time_key, selection.expand_optional("order_by", bootstrap.order_by))]
    refuse_copies(models, WITH_CLUSTERS, clusters + order)
    key = period_key(frame, time, every)
    return selection.table(_Changes(models, metrics, key, clusters, bootstrap.level).table)


class _Row(NamedTuple):
    group: int
    # Which of the call's plans, which are by model and then by metric.
    plan: int
    series: Series
    change: Change

    @property
    def span(self) -> tuple[int, int]:
        """The places of its first and its last period."""
        shape, places = self.change.shape, self.series.places
        return places[shape.first], places[shape.stop - 1]

    def sides(self, n_periods: int) -> Ints:
        """For each period, whether it counts towards `value` or towards `rest`."""
        periods, (first, last) = np.arange(n_periods), self.span
        if self.change.shape.kind != "trend":
            return np.where((first <= periods) & (periods <= last), INSIDE, OUTSIDE)
        first = self.series.places[0]
        fifth = max(round((last + 1 - first) / 5), 1)
        is_late = (last - fifth < periods) & (periods <= last)
        is_early = (first <= periods) & (periods < first + fifth)
        return np.select([is_late, is_early], [INSIDE, OUTSIDE], NEITHER)


class _Changes:
    def __init__(
        self,
        models: Models,
        metrics: Sequence[ChosenMetric],
        key: object,
        clusters: Sequence[Column],
        level: float,
    ) -> None:
        selection = models.selection
        self._models, self._metrics, self._chance = models, metrics, 1 - level
        self._plans = [plan for of_model in models.plans(metrics) for plan in of_model]
        self._timeline = Timeline.of(selection, key)
        # Clusters alone would show no noise in a period that has only one, such as a day.
        dealt_whole = [selection.units, *([clusters] if clusters else [])]
        self._parts = [selection.split_parts(N_PARTS, keys) for keys in dealt_whole]

    def table(self, groups: Evaluation) -> pl.DataFrame:
        pooling = Pooling(groups, self._models.averaging, self._plans)
        spans = self._timeline.spans(pooling.finest.key_table)
        n_periods = len(spans.start)
        # Each group's periods are numbered after those of the group before it.
        periods = holders(groups, pooling.finest) * n_periods + spans.place
        periods[spans.place < 0] = -1
        searched = list(self._series(pooling, periods, (groups.n_groups, n_periods)))
        chance = self._chance / max(len(searched), 1)
        found = [
            _Row(group, plan, series, change)
            for group, plan, series in track(searched, len(searched), "series")
            for change in changes_in(series, spans.calendar, chance)
        ]
        found.sort(key=lambda one: one.change.log_p)
        scores = self._sides(pooling, found, periods, (groups.n_groups, n_periods))
        return self._tabulate(found, spans, scores, len(searched))

    def _series(
        self, pooling: Pooling, periods: Ints, shape: tuple[int, int]
    ) -> Iterator[tuple[int, int, Series]]:
        """Each with its group and its plan."""
        size, keys = math.prod(shape), pooling.finest.key_table
        wholes = pooling.scores(self._plans, periods, size)
        codes = [periods * N_PARTS + keys[parts.alias].to_numpy() for parts in self._parts]
        dealings = [pooling.scores(self._plans, of_parts, size * N_PARTS) for of_parts in codes]
        for plan, metric in enumerate([*self._metrics] * len(self._models.inputs)):
            for group in range(shape[0]):
                dealt = [parts[plan].of_group(group, (*shape, N_PARTS)) for parts in dealings]
                if series := Series.of(metric, wholes[plan].of_group(group, shape), dealt):
                    _require_few(len(series.places))
                    yield group, plan, series

    def _sides(
        self, pooling: Pooling, found: Sequence[_Row], periods: Ints, shape: tuple[int, int]
    ) -> Floats:
        """Each change's `value` and `rest`. One regrouping serves a change in every group."""
        rows: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
        for row, one in enumerate(found):
            rows[one.plan][one.group].append(row)
        scores = np.empty((len(found), 2))
        for plan, by_group in rows.items():
            for together in zip_longest(*by_group.values()):
                taken, codes = [row for row in together if row is not None], np.full(shape, -1)
                for place, row in enumerate(taken):
                    sides = found[row].sides(shape[1])
                    codes[found[row].group] = np.where(sides == NEITHER, -1, 2 * place + sides)
                of_finest = np.append(codes, -1)[periods]
                (pooled,) = pooling.scores([self._plans[plan]], of_finest, 2 * len(taken))
                scores[taken] = pooled.value.reshape(-1, 2)
        return scores

    def _tabulate(
        self, found: Sequence[_Row], spans: Spans, scores: Floats, n_series: int
    ) -> pl.DataFrame:
        first, last = np.array([one.span for one in found], np.int64).reshape(-1, 2).T
        model, metric = np.divmod(np.array([o.plan for o in found], np.int64), len(self._metrics))
        names, log_p = self._models.names, np.array([one.change.log_p for one in found])
        return pl.DataFrame(
            [
                pl.Series(GROUP, [one.group for one in found], pl.Int64),
                *([pl.Series("model", names).gather(model)] if names else []),
                pl.Series("metric", [one.name for one in self._metrics]).gather(metric),
                pl.Series("kind", [one.change.shape.kind for one in found], pl.String),
                spans.start.gather(first).alias("start"),
                spans.end.gather(last).alias("end"),
                as_column("value", scores[:, INSIDE]),
                as_column("rest", scores[:, OUTSIDE]),
                pl.Series("p_value", np.exp(log_p) * n_series),
            ]
        )


def _require_few(n_periods: int) -> None:
    if n_periods > MOST_SEARCHED:
        raise MetricsError(
            f"changes can search {MOST_SEARCHED} periods, but every= gives {n_periods:,} that have "
            "a score. Take longer periods, or leave every= out."
        )
