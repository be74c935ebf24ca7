"""How label metrics are computed where each row has a set of tags."""

from __future__ import annotations

from frame_metrics._core.errors import MetricsError
from frame_metrics._core.terms import Term, constant, summarized, where
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._evaluation.plan import Plan
from frame_metrics._families.labels.averages import is_binary, label_formula, mean_of_rows, pooled
from frame_metrics._families.labels.confusion import Confusion
from frame_metrics._families.labels.counts.classes import CLASSES, CountedClassesOf
from frame_metrics._families.labels.rules import require_same_kind
from frame_metrics._families.labels.shared_classes import shared_count
from frame_metrics._families.labels.tags.counts import RowTablesOf, TagTotalsOf
from frame_metrics._families.labels.tags.sets import TagSets

ONE_TAG = "for one tag, pass pos_label="


def plan_tag_average(metric: BoundMetric) -> Plan:
    if is_binary(metric.options):
        raise MetricsError(
            f'{metric.name} of tags needs average="micro", "macro", "weighted" or "samples"; '
            f"or {ONE_TAG}."
        )
    average = metric.options["average"]
    if average == "samples":
        return _plan(metric, mean_of_rows(metric.function, CLASSES), by_row=True)
    value = label_formula(metric.function, CLASSES, metric.options)
    return _plan(metric, value, counts_declared=average == "micro")


def plan_exact_match(metric: BoundMetric) -> Plan:
    """A row is one decision, which is right only if all its tags are."""
    right = CLASSES.sum(lambda c: where(c.fp + c.fn > 0, 0, 1))
    wrong = CLASSES.sum(lambda c: where(c.fp + c.fn > 0, 1, 0))
    value = metric.function(Confusion(tp=right, fp=constant(0), fn=wrong, tn=constant(0)))
    return _plan(metric, value, by_row=True)


def plan_each_tag(metric: BoundMetric) -> Plan:
    """Each tag of each row is one decision."""
    return _plan(metric, metric.function(pooled(CLASSES)))


def refuse_tags(metric: BoundMetric) -> Plan:
    raise MetricsError(
        f"{metric.name} needs one label a row, and the truth holds sets of tags. Use a metric with "
        f"average=, such as f1, or classification_report; or {ONE_TAG}."
    )


def _plan(
    metric: BoundMetric, value: Term, *, by_row: bool = False, counts_declared: bool = True
) -> Plan:
    """`value` sums over a table of four counts for each tag, or with `by_row` for each row.

    With `counts_declared`, a tag that has a column counts even where no row has it.
    """
    if metric.options["at"] is not None:
        raise MetricsError(f"at= chooses the threshold of one score. Use threshold=, or {ONE_TAG}.")
    sets = TagSets.of(metric.inputs, metric.options["threshold"])
    labels, declared = metric.options.get("labels"), sets.declared if counts_declared else ()
    # There may be tens of thousands of tags, so check only one of each type.
    for tag in {type(tag): tag for tag in labels or ()}.values():
        for element in sets.elements:
            require_same_kind(element, tag, "one of labels")
    tags = CountedClassesOf(TagTotalsOf(sets), labels, shared_count(metric.options), declared)
    tables = RowTablesOf(sets, labels, tags) if by_row else tags
    return Plan(metric.inputs, summarized(tables, lambda found: found.evaluate(value)), sets.checks)
