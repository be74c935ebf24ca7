"""Match the roles that a call was given to those that its metrics' families declare.

A call may have a truth that only some of its metrics take, or none at all. Any other role holds
for the whole call: a point without its features is in no score of `cluster_scores`.
"""

from __future__ import annotations

from collections.abc import Sequence

from frame_metrics._core.errors import MetricsError, warn_of_no_effect
from frame_metrics._declaration.definition import ChosenMetric, Definition
from frame_metrics._declaration.family import Argument
from frame_metrics._evaluation.inputs import FEATURES, TRUTH, Inputs


def inputs_by_metric(
    metrics: Sequence[ChosenMetric], models: Sequence[Inputs]
) -> list[Sequence[Inputs]]:
    """For each metric, each model's inputs. A null truth matters only to metrics that take one."""
    given = dict(models[0].by_role)
    found = []
    for metric in metrics:
        family = metric.definition.family
        for argument in family.arguments:
            if argument.role not in given:
                raise _not_given(metric.definition, argument)
        ignores_truth = TRUTH in given and TRUTH not in family.roles
        found.append([inputs.without(TRUTH) for inputs in models] if ignores_truth else models)
    if found and all(inputs is not models for inputs in found):
        warn_of_no_effect("truth", "none of the metrics takes one")
    return found


def _not_given(definition: Definition, argument: Argument) -> MetricsError:
    ways_out = {TRUTH: "Pass a column as truth=", FEATURES: "Ask for it in cluster_scores"}
    way_out = ways_out.get(argument.role, f"Use df.metrics.{definition.name}")
    return MetricsError(
        f"{definition.name} needs the {argument.name}, which this call was not given. {way_out}."
    )
