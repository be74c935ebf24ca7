"""What scores must be to do best by this family's metrics."""

from __future__ import annotations

from frame_metrics._declaration.aims import TrueOrder, TrueProbabilities
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._engines.rows import Rows
from frame_metrics._families.scores.one_class import OneClass, has_every_class


def at_the_probabilities(metric: BoundMetric, rows: Rows) -> TrueProbabilities:
    inputs, pos_label = metric.inputs, metric.options["pos_label"]
    if has_every_class(inputs, pos_label):
        classes = OneClass.each(inputs, metric.name)
    else:
        classes = {None: OneClass.of(inputs, pos_label, metric.name)}
    return TrueProbabilities(
        {label: (rows.values(one.positive), one.inputs.pred) for label, one in classes.items()}
    )


def at_the_order(metric: BoundMetric, rows: Rows) -> TrueOrder:
    one = OneClass.of(metric.inputs, metric.options["pos_label"], metric.name)
    return TrueOrder(rows.values(one.positive), rows.floats(one.score))
