"""The three kinds of label metric, and how each is computed from labels or from scores."""

from __future__ import annotations

from collections.abc import Callable

from frame_metrics._catalog.definition import LABELS, Declare, Definition, Options
from frame_metrics._columns import Column
from frame_metrics._summaries import labels
from frame_metrics._summaries.confusion import TABLE, Classes, Confusion
from frame_metrics._summaries.counts import CLASSES, BinaryCountsOf, CountsOf
from frame_metrics._summaries.plan import Formula, Plan
from frame_metrics._summaries.sample import Sample
from frame_metrics._terms import ONE, Term, ratio, summarized, where


def label_formula(definition: Definition, classes: Classes, options: Options) -> Term:
    """A label metric over two classes or many, averaged as its options say."""
    if options.get("average", "binary") == "binary":
        return definition.apply(classes, options)
    return averaged(lambda counts: definition.apply(counts, options), classes, options["average"])


def averaged(rate: Callable[[Confusion], Term], classes: Classes, average: str) -> Term:
    if average == "micro":
        pooled = (classes.sum(lambda c, name=name: getattr(c, name)) for name in vars(TABLE))  # type: ignore[misc]
        return rate(Confusion(*pooled))

    def weight(counts: Confusion) -> Term:
        return counts.positives if average == "weighted" else ONE

    return ratio(classes.sum(lambda c: weight(c) * or_zero(rate(c))), classes.sum(weight))


def or_zero(rate: Term) -> Term:
    """In an average, a class with no answer counts as 0."""
    return where(abs(rate) >= 0, rate, 0)


def _plan(definition: Definition, sample: Sample, options: Options) -> Plan:
    threshold, pos_label = options["threshold"], options["pos_label"]
    is_count = definition.name in vars(TABLE) and sample.weight is None
    if threshold is not None:
        sample = sample.including(threshold) if isinstance(threshold, Column) else sample
        positive, checks = labels.positive_rows(sample, pos_label)
        counts = Confusion.of_rows(sample, positive, labels.flagged_rows(sample, threshold))
        return Plan(sample, label_formula(definition, counts, options), checks, is_count)

    labels.common_dtype(sample.truth, sample.pred)
    takes_any_classes = definition.planner is _plan_of_classes
    if options.get("average", "binary") != "binary" or (takes_any_classes and pos_label is None):
        value = label_formula(definition, CLASSES, options)
        formula = Formula(CountsOf(sample), lambda counts: counts.classes.evaluate(value))
    else:
        if pos_label is not None:
            labels.require_same_kind(sample.truth, pos_label, "pos_label")
        value, label = (
            label_formula(definition, TABLE, options),
            1 if pos_label is None else pos_label,
        )
        formula = Formula(BinaryCountsOf(sample, pos_label), lambda c: c.binary(label, value))
    return Plan(sample, summarized(formula), labels.whole_labels(sample), is_count)


def _plan_of_classes(definition: Definition, sample: Sample, options: Options) -> Plan:
    return _plan(definition, sample, options)


count_metric = Declare(LABELS, _plan, threshold=None, pos_label=None)
rate_metric = Declare(LABELS, _plan, threshold=None, pos_label=None, average="binary")
classes_metric = Declare(LABELS, _plan_of_classes, threshold=None, pos_label=None)
