"""How a metric of the predicted positives alone is computed, for rows that may have no truth."""

from __future__ import annotations

from collections.abc import Hashable

from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError
from frame_metrics._core.terms import Term, constant
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.options import Call, Options
from frame_metrics._evaluation.evaluation import Check
from frame_metrics._evaluation.inputs import PREDICTION, TRUTH, Inputs
from frame_metrics._evaluation.plan import Plan
from frame_metrics._families.labels.averages import is_binary
from frame_metrics._families.labels.confusion import Confusion
from frame_metrics._families.labels.positive import PositiveOccurs, predicted_positive
from frame_metrics._families.labels.predictions import flagged_rows, score_column
from frame_metrics._families.labels.rules import kind_of_label
from frame_metrics._families.labels.tags.given import has_tag, holds_tags, tag_checks

# The option that `known_labels` adds. It holds a tuple, since a bare column would become an input.
KNOWN_LABELS = "known_labels"


def needs_true_classes(options: Options) -> bool:
    """`at=` chooses its threshold among labelled rows, and an average runs over their classes."""
    return options["at"] is not None or not is_binary(options)


def known_labels(call: Call) -> Options:
    """Whatever truth a call has can still show that `pos_label` is misspelt."""
    truth, pos_label = call.models[0].given(TRUTH), call.options["pos_label"]
    if pos_label is None or not isinstance(truth, Column) or truth.kind != kind_of_label(pos_label):
        return {}
    return {KNOWN_LABELS: (truth,)}


def plan_flagged(metric: BoundMetric) -> Plan:
    """All rows count as negative, which is the same to a formula of `flagged` and `unflagged`."""
    inputs, nothing = metric.inputs, constant(0)
    flagged, checks = _flagged(metric)
    counts = Confusion(nothing, inputs.sum(1, flagged), nothing, inputs.sum(1, ~flagged))
    return Plan(inputs, metric.function(counts), checks)


def _flagged(metric: BoundMetric) -> tuple[Term, tuple[Check, ...]]:
    inputs, options, pos_label = metric.inputs, metric.options, metric.options["pos_label"]
    if options["threshold"] is not None:
        return flagged_rows(score_column(inputs, pos_label), options["threshold"]), ()
    if holds_tags(inputs.given(PREDICTION)):
        return _has_predicted_tag(inputs, pos_label, metric.name)
    flagged, checks = predicted_positive(inputs, pos_label)
    truths = options.get(KNOWN_LABELS, ())
    return flagged, (*checks, *(PositiveOccurs(truth, pos_label, flagged) for truth in truths))


def _has_predicted_tag(inputs: Inputs, tag: Hashable, name: str) -> tuple[Term, tuple[Check, ...]]:
    if tag is None:
        raise MetricsError(
            f'{name} of sets of tags needs pos_label= for one tag, or average=, such as "micro".'
        )
    return has_tag(inputs, tag, PREDICTION), tag_checks(inputs, PREDICTION)
