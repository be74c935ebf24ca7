"""Columns with a value for each row, cut down to their outline: silhouettes and folds."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._analysis.validation.splits import Design, folds
from frame_metrics._core.columns import GROUP
from frame_metrics._display.reading.table import MOST_MARKS, Table, require_few
from frame_metrics._display.rows.sampling import ranked_labels, table_of
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._families.geometry.family import DISTANCE, NOISE_LABEL, SAMPLE, SEED
from frame_metrics._families.geometry.summaries import (
    WITHOUT_ROWS,
    DistancesOf,
    feature_checks,
    without_noise,
)
from frame_metrics._hosts.select import select
from frame_metrics._tables.copies import FOLD, REPEAT
from frame_metrics._tables.models import Models

MOST_BARS = 300
MOST_STRIPES = 400


def silhouettes(models: Models, noise: Hashable, distance: str, most: Any, seed: int) -> Table:
    """Each cluster's silhouettes, falling, as bars from the share `start` of the group to `end`."""
    noise, distance = NOISE_LABEL.read(noise), DISTANCE.read(distance)
    most, seed = SAMPLE.read(most), SEED.read(seed)
    models = models.with_inputs(lambda inputs: without_noise(inputs, noise))

    def compute(evaluation: Evaluation, inputs: Inputs) -> pl.DataFrame:
        evaluation.schedule(checks=inputs.checks + feature_checks(inputs, "silhouette", distance))
        rows = evaluation.rows("the distances between points", WITHOUT_ROWS)
        request = DistancesOf(inputs, distance, most, seed, silhouette=True, dunn=False)
        points, found = request.of_points(evaluation)
        weight = np.ones(len(points.group)) if points.weight is None else points.weight
        frame = pl.DataFrame(
            {GROUP: points.group, "code": points.cluster, "value": found.silhouette, "w": weight}
        )
        panels = max(rows.n_groups, 1) * len(models.inputs)
        bars = _bars(frame, max(min(MOST_MARKS // 2 // panels, MOST_BARS), 1))
        return bars.with_columns(
            *ranked_labels(rows.coded(inputs.pred.alias)[1], bars["code"].to_numpy(), "cluster"),
            n=pl.Series(evaluation.group_values(inputs.n)[bars[GROUP].to_numpy()]).cast(pl.Int64),
        ).drop("code")

    return table_of(models, compute)


def _bars(points: pl.DataFrame, most: int) -> pl.DataFrame:
    value, weight = pl.col("value"), pl.col("w")
    mean = (value * weight).sum() / weight.sum()
    share = pl.col("share")
    return (
        points.sort(GROUP, "code", "value", descending=[False, False, True])
        .with_columns(
            bar=(pl.int_range(pl.len()) * most // pl.len()).over(GROUP),
            share=(weight / weight.sum()).over(GROUP),
            mean=mean.over(GROUP),
            drawn=pl.len().over(GROUP),
        )
        .group_by(GROUP, "code", "bar", maintain_order=True)
        .agg(mean.alias("value"), share.sum(), pl.col("mean", "drawn").first())
        .with_columns(end=share.cum_sum().over(GROUP))
        .select(pl.exclude("bar", "share"), start=pl.col("end") - share)
    )


def fold_runs(design: Design, k: int, repeats: int) -> tuple[Table, int]:
    """Runs of rows from `start` to `end` with one `role` in a `round`, and the step between rows.

    Averaging neighbouring rows would turn shuffled folds into one even tint, so a long frame is
    shown by evenly spaced rows.
    """
    selection = select(folds(design, k, repeats))
    fold = selection.column(FOLD)
    rows = selection.evaluation().rows("a chart of folds")
    dealt = rows.columns[fold.alias].to_numpy().reshape(repeats, -1)
    length = dealt.shape[1]
    require_few(k * repeats, 50, "folds", "Draw fewer folds or repeats.")
    step = -(-length // min(MOST_STRIPES, MOST_MARKS // (3 * repeats)))
    if design.times:
        # Folds in time are blocks, so the order of the folds is that of the rows' times.
        dealt = np.sort(dealt)
    runs = []
    for repeat, row_folds in enumerate(dealt):
        for held_out, size in enumerate(np.bincount(row_folds, minlength=k).tolist()):
            is_test = row_folds[::step] == held_out
            starts = np.flatnonzero(np.diff(is_test, prepend=~is_test[0]))
            name = f"{REPEAT} {repeat}, {FOLD} {held_out}" if repeats > 1 else str(held_out)
            run = {
                "round": name,
                "start": starts * step,
                "end": np.append(starts[1:] * step, length),
                "role": np.where(is_test[starts], "Test", "Train"),
                "n": np.where(is_test[starts], size, length - size),
            }
            runs.append(pl.DataFrame(run))
    return Table.of(pl.concat(runs), 0), step
