"""A sample of clustered rows, as points on a plane."""

from __future__ import annotations

from collections.abc import Hashable

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Ints
from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError
from frame_metrics._display.reading.table import Table
from frame_metrics._display.rows.sampling import (
    budget,
    drawn,
    finite_checks,
    model_codes,
    numbers,
    ranked_labels,
    reduced,
)
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.inputs import TRUTH, Inputs
from frame_metrics._families.geometry.family import NOISE_LABEL
from frame_metrics._families.geometry.summaries import without_noise
from frame_metrics._families.labels.rules import require_labels
from frame_metrics._tables.models import Models


def sample(models: Models, noise: Hashable) -> Table:
    """`x`, `y`, `cluster`, `truth` and `is_noise` of some rows. More features are projected."""
    if len(models.inputs[0].features) < 2:
        raise MetricsError("a scatter of clusters needs at least two features. Give another.")
    noise = NOISE_LABEL.read(noise)
    in_a_cluster = {inputs: without_noise(inputs, noise).scope for inputs in models.inputs}

    def reduce(rows: Rows, inputs: Inputs, used: Ints) -> pl.DataFrame:
        chosen = drawn(rows, used, models, budget(rows, len(models.inputs)))
        places = chosen["row"].to_numpy()
        points = np.column_stack([numbers(rows, feature, places) for feature in inputs.features])
        if points.shape[1] > 2:
            points = _planes(points, model_codes(rows, models)[places])
        labels = {"cluster": inputs.pred, "truth": inputs.given(TRUTH)}
        for name, column in labels.items():
            if isinstance(column, Column):
                require_labels(column)
                codes, values = rows.coded(column.alias)
                chosen = chosen.with_columns(ranked_labels(values, codes[places], name))
        is_noise = ~rows.values(in_a_cluster[inputs])[places]
        return chosen.drop("row").with_columns(x=points[:, 0], y=points[:, 1], is_noise=is_noise)

    return reduced(models, reduce, lambda inputs: finite_checks(inputs, inputs.features))


def _planes(points: np.ndarray, models: Ints) -> np.ndarray:
    """Project each model's points separately, so that long form gives what wide form gives."""
    projected = np.zeros((len(points), 2))
    for code in np.unique(models):
        projected[models == code] = _principal_plane(points[models == code])
    return projected


def _principal_plane(points: np.ndarray) -> np.ndarray:
    if len(points) < 2:
        return np.zeros((len(points), 2))
    centred = points - points.mean(axis=0)
    axes = np.linalg.svd(centred, full_matrices=False)[2][:2]
    # An axis may point either way: fix it, so that facets are not mirrored.
    signs = np.sign(axes[[0, 1], np.abs(axes).argmax(axis=1)])
    return np.asarray(centred @ axes.T * signs)
