"""Slices that were found in one frame, scored on the rows of another."""

from __future__ import annotations

import datetime as dt
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from frame_metrics._analysis.slices.search import Slice
from frame_metrics._analysis.slices.sides import Sides, each_group, score_sides
from frame_metrics._analysis.slices.subject import Subject
from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError, listing, warn
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._engines.dry_run import DryRunEngine
from frame_metrics._engines.readings import ROW_COUNT
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import ColumnsByLabel
from frame_metrics._evaluation.plan import run_plans
from frame_metrics._evaluation.window import Window
from frame_metrics._families.forecasts.matching import are_comparable
from frame_metrics._hosts.given_values import holds_values

SCHEMA = pl.Schema(
    {"holdout_n": pl.Int64(), "holdout_value": pl.Float64(), "holdout_rest": pl.Float64()}
)
NO_ROWS = Sides(0, math.nan, math.nan)

# One model's slices, each with the group in which it was found.
Slices: TypeAlias = Sequence[tuple[int, Slice]]


class Holdout:
    def __init__(self, frame: object, searched: Subject, metric: ChosenMetric) -> None:
        if _has_values([*vars(searched.arguments).values(), metric.options]):
            raise MetricsError(
                "every column is read in the holdout too, so none can be a Series or an array. "
                "Add it to both frames, and pass its name."
            )
        with _naming_the_holdout():
            own = searched.arguments.take(frame)
            _require_alike(own, searched)
            self._models = [model for (model,) in own.models.bound([metric])]
        self._selection = own.models.selection
        self._features = dict(zip(searched.features, own.features, strict=True))

    def scores(self, searched: Evaluation, slices: Sequence[Slices]) -> list[pl.DataFrame]:
        """For each model, a row for each of its slices."""
        # A dry run of the frame reads no row of the holdout either.
        if isinstance(searched.finest.engine, DryRunEngine):
            return [pl.DataFrame(schema=SCHEMA) for _ in slices]
        with _naming_the_holdout():
            groups = self._selection.arrangement.groups(self._read(), self._selection.shown_keys)
            rows = groups.rows("the scores of slices")
            # Scoring all rows runs the metric's checks.
            run_plans(groups, [model.plan for model in self._models])
        places = _same_groups(searched, groups)
        return [
            self._of_model(rows, model, [(places[group], found) for group, found in own])
            for model, own in zip(self._models, slices, strict=True)
        ]

    def _read(self) -> Evaluation:
        """Spark and DuckDB hand over no rows, but they can count each distinct one."""
        evaluation = self._selection.evaluation_of_rows()
        if not evaluation.engine.is_remote:
            return evaluation
        keys = evaluation.keys
        others = tuple(alias for alias in evaluation.engine.schema if alias not in keys)
        cells = evaluation.cells(others, (ROW_COUNT,))
        copies = np.repeat(np.arange(len(cells.group)), cells.values[ROW_COUNT].astype(np.int64))
        columns = dict(zip(others, cells.keys, strict=True))
        columns |= {key: evaluation.key_table[key].gather(cells.group) for key in keys}
        rows = {alias: values.gather(copies).alias(alias) for alias, values in columns.items()}
        return Evaluation.of_rows(Rows(rows, keys))

    def _of_model(self, rows: Rows, model: BoundMetric, slices: Slices) -> pl.DataFrame:
        wanted = {group for group, _ in slices}
        groups = {group: own for group, own in each_group(rows, model, 1) if group in wanted}
        scored = [
            self._sides(groups[group], model, found) if group in groups else NO_ROWS
            for group, found in slices
        ]
        return pl.DataFrame(list(map(tuple, scored)), SCHEMA, orient="row")

    def _sides(self, rows: Rows, model: BoundMetric, found: Slice) -> Sides:
        values = {feature: rows.columns[own.alias] for feature, own in self._features.items()}
        return score_sides(rows, model, found.holds(values))


@contextmanager
def _naming_the_holdout() -> Iterator[None]:
    try:
        yield
    except MetricsError as error:
        raise MetricsError(f"in the holdout, {error}") from None


def _has_values(spec: object) -> bool:
    if isinstance(spec, Window):
        return _has_values(spec.time)
    if isinstance(spec, ColumnsByLabel):
        return _has_values(spec._columns)
    if isinstance(spec, Mapping):
        return _has_values([*spec.values()])
    return any(map(_has_values, spec)) if isinstance(spec, list | tuple) else holds_values(spec)


def _require_alike(own: Subject, searched: Subject) -> None:
    def names(subject: Subject) -> list[str]:
        keys = [str(key.name) for key in subject.models.selection.keys]
        return [*keys, *(subject.models.names or ())]

    if names(own) != names(searched):
        raise MetricsError(
            f"the keys and models are {listing(names(own))}, but in the frame that is searched "
            f"they are {listing(names(searched))}. Give them by name."
        )
    for feature, known in zip(own.features, searched.features, strict=True):
        if not are_comparable(feature.dtype, known.dtype):
            raise _unlike(feature, known)


def _unlike(feature: Column, known: Column) -> MetricsError:
    return MetricsError(
        f"{feature} is of the type {feature.dtype}, which cannot be compared with its "
        f"{known.dtype} in the frame that is searched. Convert one of them."
    )


def _same_groups(searched: Evaluation, holdout: Evaluation) -> list[int]:
    """For each group that was searched, the holdout's group with the same keys, or -1."""
    # As Python values, since pandas passes some keys as codes and the hosts' dtypes differ.
    own, theirs = ([*map(_plain, groups.key_values())] for groups in (searched, holdout))
    places = {keys: place for place, keys in enumerate(theirs)}
    if own and theirs and places.keys().isdisjoint(own):
        warn(
            f"no group occurs in the holdout too: this frame has {listing(own[0])}, and the "
            f"holdout {listing(theirs[0])}. A slice is scored on the rows with the same keys."
        )
    return [places.get(keys, -1) for keys in own]


def _plain(keys: tuple[Any, ...]) -> tuple[Any, ...]:
    """pandas holds a date as its midnight."""
    return tuple(
        dt.datetime.combine(key, dt.time()) if type(key) is dt.date else key for key in keys
    )
