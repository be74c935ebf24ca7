"""Tables of one class against the rest, which class scores give once for each class."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, TypeAlias

import polars as pl

from frame_metrics._core.columns import GROUP
from frame_metrics._core.errors import MetricsError
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._families.labels.options import POS_LABEL
from frame_metrics._families.scores.one_class import OneClass, has_every_class
from frame_metrics._tables.models import Models

# The table of one class, given how many such tables the result holds.
TableOfClass: TypeAlias = Callable[[Evaluation, OneClass, int], pl.DataFrame]


def table_by_class(models: Models, pos_label: Hashable, purpose: str, make: TableOfClass) -> Any:
    """With a `label` column, if the models have a score for each class and none is picked."""
    pos_label = POS_LABEL.read(pos_label)
    by_label = {has_every_class(inputs, pos_label) for inputs in models.inputs}
    if len(by_label) > 1:
        raise MetricsError(
            "some of these models have a score for each class, and others only one. "
            "Pass pos_label= to set them side by side for that class."
        )
    classes = {
        inputs: OneClass.each(inputs, purpose)
        if any(by_label)
        else {None: OneClass.of(inputs, pos_label, purpose)}
        for inputs in models.inputs
    }
    n_tables = sum(len(classes[inputs]) for inputs in models.inputs)

    def compute(evaluation: Evaluation, inputs: Inputs) -> pl.DataFrame:
        tables = {label: make(evaluation, one, n_tables) for label, one in classes[inputs].items()}
        return _labelled(tables) if any(by_label) else tables[None]

    return models.table(compute)


def _labelled(tables: dict[Hashable, pl.DataFrame]) -> pl.DataFrame:
    """By group, and then by class in the order given."""
    stacked = pl.concat(tables.values())
    if "label" in stacked.columns:
        raise MetricsError('a metric called "label" clashes with the column of classes.')
    labels = pl.Series("label", list(tables), strict=False)
    repeated = [
        labels.new_from_index(place, table.height) for place, table in enumerate(tables.values())
    ]
    return stacked.insert_column(1, pl.concat(repeated)).sort(GROUP, maintain_order=True)
