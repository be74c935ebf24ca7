"""How label metrics are computed where each row has a set of tags."""

from __future__ import annotations

from frame_metrics._core.errors import MetricsError
from frame_metrics._core.terms import Term, constant, summarized, where
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._evaluation.evaluation import Summary
from frame_metrics._evaluation.plan import Plan
from frame_metrics._families.labels.averages import averaged, is_binary, mean_of_rows, pooled
from frame_metrics._families.labels.confusion import Confusion
from frame_metrics._families.labels.counts.classes import CLASSES, CountedClassesOf, CountedTables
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
    sets, labels, average = _sets(metric), metric.options["labels"], metric.options["average"]
    tables = _tag_tables(metric, sets, counts_declared=average in ("micro", "samples"))
    if average == "samples":
        value = mean_of_rows(metric.function, CLASSES)
        return _plan(sets, RowTablesOf(sets, labels, tables), value)
    return _plan(sets, tables, averaged(metric.function, CLASSES, average))


def plan_exact_match(metric: BoundMetric) -> Plan:
    """A row is one decision, which is right only if all its tags are."""
    right = CLASSES.sum(lambda c: where(c.fp + c.fn > 0, 0, 1))
    wrong = CLASSES.sum(lambda c: where(c.fp + c.fn > 0, 1, 0))
    value = metric.function(Confusion(tp=right, fp=constant(0), fn=wrong, tn=constant(0)))
    sets = _sets(metric)
    tables = _tag_tables(metric, sets, counts_declared=True)
    return _plan(sets, RowTablesOf(sets, None, tables), value)


def plan_each_tag(metric: BoundMetric) -> Plan:
    """Each tag of each row is one decision."""
    sets = _sets(metric)
    tables = _tag_tables(metric, sets, counts_declared=True)
    return _plan(sets, tables, metric.function(pooled(CLASSES)))


def refuse_tags(metric: BoundMetric) -> Plan:
    raise MetricsError(
        f"{metric.name} needs one label a row, and the truth holds sets of tags. Use a metric with "
        f"average=, such as f1, or classification_report; or {ONE_TAG}."
    )


def _sets(metric: BoundMetric) -> TagSets:
    if metric.options["at"] is not None:
        raise MetricsError(f"at= chooses the threshold of one score. Use threshold=, or {ONE_TAG}.")
    sets = TagSets.of(metric.inputs, metric.options["threshold"])
    # There may be tens of thousands of tags, so check only one of each type.
    for tag in {type(tag): tag for tag in metric.options.get("labels") or ()}.values():
        sets.require_comparable(tag, "one of labels")
    return sets


def _tag_tables(
    metric: BoundMetric, sets: TagSets, *, counts_declared: bool
) -> Summary[CountedTables]:
    """With `counts_declared`, a tag that has a column counts even where no row has it."""
    labels, declared = metric.options.get("labels"), sets.declared if counts_declared else ()
    return CountedClassesOf(TagTotalsOf(sets), labels, shared_count(metric.options), declared)


def _plan(sets: TagSets, tables: Summary[CountedTables], value: Term) -> Plan:
    score = summarized(tables, lambda found: found.evaluate(value))
    return Plan(sets.inputs, score, sets.checks)
