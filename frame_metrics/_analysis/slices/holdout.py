"""Slices that were found in one frame, scored on the rows of another."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
import polars as pl

from frame_metrics._analysis.slices.grids import Slice
from frame_metrics._analysis.slices.sides import each_group, score_sides
from frame_metrics._analysis.slices.subject import SliceSubject
from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError, listing, located_in, warn
from frame_metrics._core.keys import require_comparable
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._engines.dry_run import DryRunEngine
from frame_metrics._engines.readings import ROW_COUNT
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import ColumnsByLabel
from frame_metrics._evaluation.matching import matching_groups
from frame_metrics._evaluation.plan import run_plans
from frame_metrics._evaluation.window import Window
from frame_metrics._hosts.given_values import holds_values

SCHEMA = pl.Schema(
    {"holdout_n": pl.Int64(), "holdout_value": pl.Float64(), "holdout_rest": pl.Float64()}
)

# One model's slices, each with the group in which it was found.
Slices: TypeAlias = Sequence[tuple[int, Slice]]


class Holdout:
    def __init__(self, frame: object, searched: SliceSubject, metric: ChosenMetric) -> None:
        if _has_values([*vars(searched.arguments).values(), metric.options]):
            raise MetricsError(
                "every column is read in the holdout too, so none can be a Series or an array. "
                "Add it to both frames, and pass its name."
            )
        with located_in("the holdout"):
            taken = searched.arguments.take(frame)
            _require_alike(taken, searched)
            self._models = [model for (model,) in taken.models.bound([metric])]
        self._selection = taken.models.selection
        selection = searched.models.selection
        self._keys = [*selection.keys, *([selection.model] if selection.model else [])]
        self._features = dict(zip(searched.features, taken.features, strict=True))

    def scores(self, searched: Evaluation, slices: Sequence[Slices]) -> list[pl.DataFrame]:
        """For each model, a row for each of its slices."""
        # A dry run of the frame reads no row of the holdout either.
        if isinstance(searched.finest.engine, DryRunEngine):
            return [pl.DataFrame(schema=SCHEMA) for _ in slices]
        with located_in("the holdout"):
            groups = self._selection.groups(self._read())
            rows = groups.rows("the scores of slices")
            # Scoring all rows runs the metric's checks.
            run_plans(groups, [model.plan for model in self._models])
        places = _same_groups(searched, self._keys, groups)
        return [
            self._of_model(rows, model, [(places[group], found) for group, found in of_model])
            for model, of_model in zip(self._models, slices, strict=True)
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
        groups = {group: part for group, part in each_group(rows, [model], 1) if group in wanted}
        scored = []
        for group, found in slices:
            if part := groups.get(group):
                values = {ours: part.columns[twin.alias] for ours, twin in self._features.items()}
                scored.append(tuple(score_sides(part, model, found.holds(values))))
            else:
                scored.append((0, math.nan, math.nan))
        return pl.DataFrame(scored, SCHEMA, orient="row")


def _has_values(spec: object) -> bool:
    if isinstance(spec, Window):
        return _has_values(spec.time)
    if isinstance(spec, ColumnsByLabel):
        return _has_values(spec._columns)
    if isinstance(spec, Mapping):
        return _has_values([*spec.values()])
    return any(map(_has_values, spec)) if isinstance(spec, list | tuple) else holds_values(spec)


def _require_alike(taken: SliceSubject, searched: SliceSubject) -> None:
    def names(subject: SliceSubject) -> list[str]:
        keys = [str(key.name) for key in subject.models.selection.keys]
        return [*keys, *(subject.models.names or ())]

    if names(taken) != names(searched):
        raise MetricsError(
            f"the keys and models are {listing(names(taken))}, but in the frame that is searched "
            f"they are {listing(names(searched))}. Give them by name."
        )
    for feature, known in zip(taken.features, searched.features, strict=True):
        require_comparable(feature, known, "that of the frame that is searched")


def _same_groups(searched: Evaluation, keys: Sequence[Column], holdout: Evaluation) -> list[int]:
    """For each group that was searched, the holdout's group with the same keys, or -1."""
    places = matching_groups(searched, keys, holdout, "the holdout")
    if len(places) and holdout.n_groups and places.max() < 0:
        ours, theirs = (listing(groups.key_values()[0]) for groups in (searched, holdout))
        warn(
            f"no group occurs in the holdout too: this frame has {ours}, and the "
            f"holdout {theirs}. A slice is scored on the rows with the same keys."
        )
    return [*map(int, places)]
