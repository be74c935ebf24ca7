"""The three kinds of label metric, and how each is computed from labels or from scores."""

from __future__ import annotations

from collections.abc import Callable

from frame_metrics._catalog.definition import LABELS, Declare, Definition, Options
from frame_metrics._columns import Column
from frame_metrics._engines.rows import Check
from frame_metrics._summaries import labels
from frame_metrics._summaries.confusion import TABLE, Classes, Confusion
from frame_metrics._summaries.counts import CLASSES, BinaryCountsOf, CountsOf
from frame_metrics._summaries.grades import GradedCountsOf, Scale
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
    """One class against the rest, unless an average over classes is asked for."""
    if options["threshold"] is None and options.get("average", "binary") != "binary":
        return _plan_over_classes(definition, options, CountsOf(sample))
    threshold, pos_label = options["threshold"], options["pos_label"]
    is_count = definition.name in vars(TABLE) and sample.weight is None
    if threshold is not None:
        sample = sample.including(threshold) if isinstance(threshold, Column) else sample
        positive, checks = labels.positive_rows(sample, pos_label)
        counts = Confusion.of_rows(sample, positive, labels.flagged_rows(sample, threshold))
        return Plan(sample, label_formula(definition, counts, options), checks, is_count)

    labels.common_dtype(sample.truth, sample.pred)
    if pos_label is not None:
        labels.require_same_kind(sample.truth, pos_label, "pos_label")
    value = label_formula(definition, TABLE, options)
    label = 1 if pos_label is None else pos_label
    formula = Formula(BinaryCountsOf(sample, pos_label), lambda c: c.binary(label, value))
    return Plan(sample, summarized(formula), labels.whole_labels(sample), is_count)


def _plan_over_classes(
    definition: Definition, options: Options, request: CountsOf | GradedCountsOf, *checks: Check
) -> Plan:
    sample = request.sample
    labels.common_dtype(sample.truth, sample.pred)
    value = label_formula(definition, CLASSES, options)
    formula = Formula(request, lambda counts: counts.classes.evaluate(value))
    return Plan(sample, summarized(formula), (*labels.whole_labels(sample), *checks))


def _plan_of_classes(definition: Definition, sample: Sample, options: Options) -> Plan:
    """All classes, unless one is singled out."""
    if _is_yes_or_no(options):
        return _plan(definition, sample, options)
    return _plan_over_classes(definition, options, CountsOf(sample))


def _plan_of_grades(definition: Definition, sample: Sample, options: Options) -> Plan:
    """As for classes, but with a penalty they have an order and lie some steps apart."""
    if _is_yes_or_no(options):
        return _plan(definition, sample, options)
    if options["penalty"] is None:
        return _plan_over_classes(definition, options, CountsOf(sample))
    scale = Scale.of(sample, options["labels"])
    return _plan_over_classes(definition, options, GradedCountsOf(sample, scale.grades), scale)


def _is_yes_or_no(options: Options) -> bool:
    return options["threshold"] is not None or options["pos_label"] is not None


def _idle_in_rates(options: Options, has_class_scores: bool) -> dict[str, str]:
    if options["average"] == "binary" or options["threshold"] is not None:
        return {}
    return {"pos_label": "takes each class in turn as the positive one when given average="}


def _idle_in_grades(options: Options, has_class_scores: bool) -> dict[str, str]:
    if _is_yes_or_no(options):
        reason = "has only two classes when given threshold= or pos_label="
        return {"penalty": reason, "labels": reason}
    if options["penalty"] is None:
        return {"labels": "counts all mistakes alike without penalty="}
    return {}


count_metric = Declare(LABELS, _plan, threshold=None, pos_label=None)
rate_metric = Declare(
    LABELS, _plan, _idle_in_rates, threshold=None, pos_label=None, average="binary"
)
classes_metric = Declare(LABELS, _plan_of_classes, threshold=None, pos_label=None)
graded_metric = Declare(
    LABELS, _plan_of_grades, _idle_in_grades, labels=None, threshold=None, pos_label=None
)
