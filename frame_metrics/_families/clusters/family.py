"""The arguments of the metrics of clusters against classes, and how they are planned."""

from __future__ import annotations

from frame_metrics._core.terms import summarized
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import Kind
from frame_metrics._declaration.estimator_output import EstimatorOutput
from frame_metrics._declaration.family import TRUE_VALUES, Argument, Example, Family
from frame_metrics._declaration.options import Options
from frame_metrics._evaluation.checks import Forbid
from frame_metrics._evaluation.inputs import PREDICTION
from frame_metrics._evaluation.plan import Formula, Plan
from frame_metrics._families.clusters.contingency import ContingencyOf
from frame_metrics._families.labels.options import BETA
from frame_metrics._families.labels.rules import require_labels, whole_labels

CLUSTER_LABELS = Argument("cluster", PREDICTION, "ModelsSpec", "the cluster labels.")

FAMILY = Family(
    "clusters",
    (TRUE_VALUES, CLUSTER_LABELS),
    options=[BETA],
    example=Example({"y": ["a", "a", "a", "b", "b", "b"], "c": [0, 0, 1, 1, 2, 2]}, ("y", "c")),
    title="Clusters against classes",
    notes="H is entropy and I mutual information, in nats.",
)


def _plan(metric: BoundMetric) -> Plan:
    inputs = metric.inputs
    require_labels(inputs.truth)
    require_labels(inputs.pred)
    formula = Formula(ContingencyOf(inputs), metric.function)
    return Plan(inputs, summarized(formula), whole_labels(inputs, "bin them first"))


def _plan_for_whole_weights(metric: BoundMetric) -> Plan:
    plan, inputs = _plan(metric), metric.inputs
    if inputs.weight is None:
        return plan
    weight = inputs.weight.number
    message = f"holds the weight {{}}, but {metric.name} counts whole rows. Round the weights."
    check = Forbid(inputs.weight, ~weight.floor().eq(weight) & inputs.used, message)
    return Plan(inputs, plan.value, (*plan.checks, check))


def assigned_clusters(options: Options, n_classes: int) -> EstimatorOutput:
    """An estimator that cannot assign new rows, such as DBSCAN, clusters them anew."""
    return EstimatorOutput(("predict", "fit_predict"))


# Functions of a `Contingency`.
cluster_metric = Kind(FAMILY, _plan, estimator_output=assigned_clusters)
whole_row_metric = Kind(FAMILY, _plan_for_whole_weights, estimator_output=assigned_clusters)
