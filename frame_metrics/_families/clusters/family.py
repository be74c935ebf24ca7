"""The arguments of the metrics of clusters against classes, and how they are planned."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace

from frame_metrics._core.terms import matches, summarized
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import Kind
from frame_metrics._declaration.estimator_output import EstimatorOutput
from frame_metrics._declaration.family import TRUE_VALUES, Argument, Example, Family
from frame_metrics._declaration.options import Options, choice, label_option
from frame_metrics._evaluation.checks import Forbid
from frame_metrics._evaluation.inputs import PREDICTION, Inputs
from frame_metrics._evaluation.plan import Plan
from frame_metrics._families.clusters.contingency import ContingencyOf
from frame_metrics._families.labels.options import BETA
from frame_metrics._families.labels.rules import (
    is_fraction,
    kind_of_label,
    require_labels,
    require_same_kind,
    whole_labels,
)

CLUSTER_LABELS = Argument("cluster", PREDICTION, "ModelsSpec", "the cluster labels.")
NOISE_IN_EITHER = label_option(
    "noise", "a label, such as -1. Rows that have it in either column are left out."
)
AVERAGE_METHOD = choice(
    "average_method", "the mean of the two entropies.", "arithmetic", "geometric", "min", "max"
)

FAMILY = Family(
    "clusters",
    (TRUE_VALUES, CLUSTER_LABELS),
    options=[BETA, NOISE_IN_EITHER, AVERAGE_METHOD],
    example=Example({"y": ["a", "a", "a", "b", "b", "b"], "c": [0, 0, 1, 1, 2, 2]}, ("y", "c")),
    title="Clusters against classes",
    notes="H is entropy and I mutual information, in nats.",
)


def _without_noise(inputs: Inputs, noise: Hashable) -> Inputs:
    """Classes may be text while clusters are numbers, so `noise` need suit only one column."""
    if noise is None:
        return inputs
    kind = kind_of_label(noise)
    if inputs.truth.kind != kind:
        require_same_kind(inputs.pred, noise, "noise")
    scope = inputs.scope
    for column in (inputs.truth, inputs.pred):
        if column.kind == kind:
            scope &= ~matches(column.alias, noise)
    return replace(inputs, scope=scope)


def _plan(metric: BoundMetric) -> Plan:
    require_labels(metric.inputs.truth)
    require_labels(metric.inputs.pred)
    inputs = _without_noise(metric.inputs, metric.options["noise"])
    score = summarized(ContingencyOf(inputs), metric.function)
    return Plan(inputs, score, whole_labels(inputs, "bin them first"))


def _plan_for_whole_weights(metric: BoundMetric) -> Plan:
    plan = _plan(metric)
    inputs = plan.inputs
    if inputs.weight is None:
        return plan
    message = f"holds the weight {{}}, but {metric.name} counts whole rows. Round the weights."
    check = Forbid(inputs.weight, is_fraction(inputs.weight) & inputs.used, message)
    return Plan(inputs, plan.value, (*plan.checks, check))


def assigned_clusters(options: Options, n_classes: int) -> EstimatorOutput:
    """An estimator that cannot assign new rows, such as DBSCAN, clusters them anew."""
    return EstimatorOutput(("predict", "fit_predict"))


# Functions of a `Contingency`.
cluster_metric = Kind(FAMILY, _plan, {"noise": None}, estimator_output=assigned_clusters)
whole_row_metric = Kind(
    FAMILY, _plan_for_whole_weights, {"noise": None}, estimator_output=assigned_clusters
)
