"""The table of `monitor`: score the windows, learn from the history, and judge the later ones."""

from __future__ import annotations

import datetime as dt
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._analysis.changes.scale import require_comparable
from frame_metrics._analysis.intervals.bootstrap import Bootstrap
from frame_metrics._analysis.intervals.resampler import Resampler
from frame_metrics._analysis.monitoring.alerts import ALERTS, alerts, warn_of_skipping
from frame_metrics._analysis.monitoring.limits import usual_band
from frame_metrics._analysis.monitoring.noise import WindowScores, schedule_noise, with_noise
from frame_metrics._analysis.monitoring.usual import FEWEST_WINDOWS
from frame_metrics._analysis.monitoring.windows import WindowGrid
from frame_metrics._core.arrays import Mask
from frame_metrics._core.columns import GROUP, Column
from frame_metrics._core.errors import (
    MetricsError,
    listing,
    quote,
    require_count,
    require_number,
    warn,
)
from frame_metrics._core.times.text import text_as_times
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.plan import run_plans
from frame_metrics._evaluation.window import Window
from frame_metrics._tables.copies import WITH_CLUSTERS, refuse_copies
from frame_metrics._tables.models import Models
from frame_metrics._tables.scores import as_column
from frame_metrics._tables.skipping import Skipping


class Monitor:
    def __init__(
        self,
        models: Models,
        metrics: Sequence[ChosenMetric],
        window: object,
        since: object,
        false_alarms: float,
        horizon: int,
        ci: Bootstrap | None,
    ) -> None:
        require_comparable(metrics)
        require_number("false_alarms", false_alarms, 0, 1, exclusive=True)
        require_count("horizon", horizon)
        selection = models.selection
        if not isinstance(window, Window):
            raise MetricsError(
                f'window must be an fm.window, as fm.window("date", "1d") is, not {quote(window)}.'
            )
        if selection.arrangement.window:
            raise MetricsError("monitor has window= for the time, so by= takes no fm.window.")
        if not isinstance(ci, Bootstrap | None):
            raise MetricsError(
                "the limits of monitor are set by false_alarms=. ci= takes only an fm.Bootstrap, "
                "for its cluster=."
            )
        selection.group_by_window(window)
        resampler = Resampler(selection, ci or Bootstrap(), len(models.inputs))
        refuse_copies(models, WITH_CLUSTERS, resampler.columns)
        self._models, self._metrics, self._clusters = models, metrics, resampler.cluster
        self._since, self._bound = _as_series(since), models.bound(metrics)
        self._false_alarms, self._horizon = false_alarms, horizon

    def result(self) -> Any:
        return self._models.selection.table(self._table)

    def _table(self, groups: Evaluation) -> pl.DataFrame:
        scored, by_model = self._models.as_scored(groups, self._bound, self._clusters)
        metrics, window = [*chain(*by_model)], self._models.selection.arrangement.window
        chosen = [*self._metrics] * len(by_model)
        for pair in zip(chosen, metrics, strict=True):
            schedule_noise(scored, *pair)
        skipping = [Skipping(bound.name, bound) for bound in chain(*self._bound)]
        groups.schedule(count for one in skipping for count in one.counts)
        values = run_plans(scored, [metric.plan for metric in metrics])
        assert window is not None
        grid, found = WindowGrid.of(groups, window, self._since), []
        for one, metric, value in zip(chosen, metrics, values, strict=True):
            scores = with_noise(scored, one, metric, value, self._clusters)
            found.append(scores.at(grid.places))
        warn_of_skipping(grid, skipping)
        watched = self._watched(grid, found)
        # By Šidák's rule. Which series are watched depends on the history alone.
        n_tests = self._horizon * max(int(watched.sum()), 1)
        tail = -np.expm1(np.log1p(-self._false_alarms) / n_tests) / 2
        each, tables = iter(zip(found, watched, strict=True)), []
        for of_model in self._bound:
            pairs = zip(self._metrics, of_model, strict=True)
            rows = [_judged(grid, *pair, *next(each), tail) for pair in pairs]
            tables.append(pl.concat(rows).sort(GROUP, maintain_order=True))
        return self._models.stack(tables)

    def _watched(self, grid: WindowGrid, found: Sequence[WindowScores]) -> Mask:
        """For each model's each metric, the series whose history is long enough."""
        n_past, since = grid.timetable.n_past, quote(self._since[0])
        counts = np.array([np.isfinite(scores.value[:, :n_past]).sum(axis=1) for scores in found])
        is_watched = counts >= FEWEST_WINDOWS
        if not grid.places.size:
            return is_watched
        way_out = "Move since= later, take shorter windows, or give more history."
        most = counts.reshape(-1, len(self._metrics), counts.shape[1]).max(axis=(0, 2))
        if most.min() < FEWEST_WINDOWS:
            raise MetricsError(
                f"monitor learns what is usual from at least {FEWEST_WINDOWS} windows that end "
                f"before since={since}, but the history has {most.min()} with a finite "
                f"{self._metrics[most.argmin()].name}. {way_out}"
            )
        if n_past == grid.places.shape[1]:
            warn(f"monitor has nothing to judge, since the rows end before since={since}.")
        elif not is_watched.all():
            series = np.flatnonzero(~is_watched.all(axis=0))
            time = self._models.selection.keys[-1].alias
            others = [key for key in grid.groups.keys if key != time]
            keys = grid.groups.key_values(others, grid.places[series, 0])
            such_as = f", such as {listing(keys[0])}" if others else ""
            warn(
                f"monitor does not watch {np.count_nonzero(~is_watched):,} of {is_watched.size:,} "
                f"series{such_as}, which have under {FEWEST_WINDOWS} windows with a score before "
                f"since={since}. They get no limits and no alerts. {way_out}"
            )
        return is_watched


def _judged(
    grid: WindowGrid,
    metric: ChosenMetric,
    bound: BoundMetric,
    scores: WindowScores,
    is_watched: Mask,
    tail: float,
) -> pl.DataFrame:
    """One metric of one model, in the windows after the history."""
    inputs, timetable = bound.plan.inputs, grid.timetable
    low, high = np.full((2, *grid.places.shape), np.nan)
    alert = np.zeros(grid.places.shape, np.int64)
    if is_watched.any():
        watched = scores.at(is_watched)
        band = usual_band(watched, grid.steps_with(inputs.n)[is_watched], timetable, tail)
        low[is_watched], high[is_watched] = band.low, band.high
        alert[is_watched] = alerts(metric.definition, watched.value, band, timetable)
    later = np.s_[:, timetable.n_past :]
    group = grid.places[later].ravel()
    counts = {"n": inputs.n, "n_missing": inputs.n_missing}
    return pl.DataFrame(
        [
            pl.Series(GROUP, group),
            pl.repeat(metric.name, len(group), eager=True).alias("metric"),
            *(
                pl.Series(name, grid.groups.group_values(count)[group].astype(np.int64))
                for name, count in counts.items()
            ),
            as_column("value", scores.value[later].ravel()),
            as_column("usual_low", low[later].ravel()),
            as_column("usual_high", high[later].ravel()),
            pl.Series("alert", ALERTS).gather(alert[later].ravel()),
        ]
    )


def _as_series(since: object) -> pl.Series:
    if isinstance(since, np.datetime64):
        since = since.astype("datetime64[us]").item()
    if isinstance(since, str):
        with suppress(MetricsError):
            return text_as_times(pl.Series("since", [since]), Column("", "since", pl.String()))
    if isinstance(since, bool) or not isinstance(since, dt.date | Real) or since != since:
        raise MetricsError(
            "since is the time from which windows are judged, as a date, a datetime, ISO 8601 text "
            f"or a whole number, not {quote(since)}."
        )
    return pl.Series("since", [since])
