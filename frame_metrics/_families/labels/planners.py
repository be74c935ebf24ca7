"""How a label metric is computed from labels, from scores at a threshold, or for one tag."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, TypeAlias

from frame_metrics._core.errors import MetricsError, listing, quote
from frame_metrics._core.terms import NO_ANSWER, Term, summarized, where
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.options import Options
from frame_metrics._evaluation.checks import probability, require_numbers
from frame_metrics._evaluation.evaluation import Check, Summary
from frame_metrics._evaluation.inputs import PREDICTION, TRUTH
from frame_metrics._evaluation.plan import Plan
from frame_metrics._families.labels.averages import is_binary, label_formula
from frame_metrics._families.labels.benefit import Decisions
from frame_metrics._families.labels.confusion import TABLE, Confusion, evaluate_counts
from frame_metrics._families.labels.counts.at_target import OperatingPointOf
from frame_metrics._families.labels.counts.classes import CLASSES, ClassCountsOf, CountedClassesOf
from frame_metrics._families.labels.counts.grades import GradedCountsOf, GradeScale
from frame_metrics._families.labels.counts.influence import OfEveryClass, OfOneClass
from frame_metrics._families.labels.counts.pairs import BinaryCountsOf, Counts, CountsOf
from frame_metrics._families.labels.options import takes_scores
from frame_metrics._families.labels.positive import one_spelling, positive_rows
from frame_metrics._families.labels.predictions import flagged_rows, score_column
from frame_metrics._families.labels.rules import label_dtype, require_same_kind, whole_labels
from frame_metrics._families.labels.shared_classes import shared_count
from frame_metrics._families.labels.tags.given import has_tag, is_multilabel, tag_checks
from frame_metrics._families.labels.tags.planners import refuse_tags
from frame_metrics._families.labels.tags.sets import TagSets

Planner: TypeAlias = Callable[[BoundMetric], Plan]


def is_yes_or_no(options: Options) -> bool:
    """Whether the options single out one class, to be scored against the rest."""
    return takes_scores(options) or options["pos_label"] is not None


def scores_all_tags(metric: BoundMetric) -> bool:
    """Whether the truth is sets of tags, and `pos_label` does not pick one of them."""
    options = metric.options
    return is_multilabel(metric.inputs) and not (
        is_binary(options) and options["pos_label"] is not None
    )


def by_truth(of_labels: Planner, of_tags: Planner = refuse_tags) -> Planner:
    """A planner that uses `of_tags` where all of a row's tags are scored, and else `of_labels`."""

    def plan(metric: BoundMetric) -> Plan:
        if metric.options["threshold"] is not None and metric.options.get("at") is not None:
            raise MetricsError("at= chooses the threshold. Pass either at= or threshold=.")
        return (of_tags if scores_all_tags(metric) else of_labels)(metric)

    return plan


def plan_rate(metric: BoundMetric) -> Plan:
    """One class against the rest, unless an average over classes is asked for."""
    if takes_scores(metric.options) or is_binary(metric.options):
        return plan_one_class(metric)
    return _plan_every_class(metric, CountsOf(metric.inputs), labels=metric.options["labels"])


def plan_agreement(metric: BoundMetric) -> Plan:
    """All classes, unless one is singled out."""
    if is_yes_or_no(metric.options):
        return plan_one_class(metric)
    return _plan_every_class(metric, CountsOf(metric.inputs))


def plan_each_decision(metric: BoundMetric) -> Plan:
    """With one label a row, each row is one decision."""
    if metric.options["labels"] is not None:
        raise MetricsError(f"labels= of {metric.name} is for sets of tags. Leave it out.")
    return plan_agreement(metric)


def plan_graded_agreement(metric: BoundMetric) -> Plan:
    """With a penalty, the classes have an order and lie some steps apart."""
    if is_yes_or_no(metric.options) or metric.options["penalty"] is None:
        return plan_agreement(metric)
    scale = GradeScale.of(metric.inputs, metric.options["labels"])
    return _plan_every_class(metric, GradedCountsOf(metric.inputs, scale.grades), scale)


def plan_benefit(metric: BoundMetric) -> Plan:
    inputs, threshold = metric.inputs, metric.options["threshold"]
    if threshold is None:
        raise MetricsError(
            f"{metric.name} needs threshold=, the risk from which acting is worth its harm."
        )
    positive, flagged, checks = decided_rows(metric)
    decisions, threshold_checks = Decisions.of_rows(inputs, positive, flagged, threshold)
    is_risk = probability(
        score_column(inputs, metric.options["pos_label"]), inputs.used, metric.name
    )
    return Plan(inputs, metric.function(decisions), (*checks, *threshold_checks, is_risk))


def plan_one_class(metric: BoundMetric) -> Plan:
    """One class against the rest: at a target, at a threshold, as a tag, or as a label."""
    inputs, pos_label = metric.inputs, metric.options["pos_label"]
    if takes_scores(metric.options):
        _refuse_labels(metric.options)
    if metric.options["at"] is not None:
        return _plan_operating_point(metric)
    if metric.options["threshold"] is not None or is_multilabel(inputs):
        positive, flagged, checks = decided_rows(metric)
        counts = Confusion.of_rows(inputs, positive, flagged)
        return Plan(inputs, label_formula(metric.function, counts, metric.options), checks)
    label_dtype(inputs)  # Refuses columns whose labels can never be equal.
    if pos_label is not None:
        require_same_kind(inputs.truth, pos_label, "pos_label")
    label = 1 if pos_label is None else pos_label
    # A term over the columns tp, fp, fn and tn, which the counts of the label pairs will fill.
    value = metric.function(TABLE)
    score = summarized(BinaryCountsOf(inputs, pos_label), OfOneClass(inputs, label, value))
    checks = whole_labels(inputs)
    if isinstance(pos_label, str):
        _, of_truth = positive_rows(inputs, pos_label)
        checks += (*of_truth, *one_spelling(inputs, pos_label, *inputs.columns_in(PREDICTION)))
    return Plan(inputs, score, checks)


def _plan_operating_point(metric: BoundMetric) -> Plan:
    inputs, options = metric.inputs, metric.options
    positive, checks = _positive(metric)
    score = score_column(inputs, options["pos_label"])
    require_numbers(score, "at=")
    # The counts are NaN where no threshold meets the target, which a formula might turn into 0.
    value = where(TABLE.tp >= 0, label_formula(metric.function, TABLE, options), NO_ANSWER)
    point = OperatingPointOf(inputs, positive, score.number, options["at"])
    return Plan(inputs, summarized(point, partial(evaluate_counts, value)), checks)


def _plan_every_class(
    metric: BoundMetric,
    counts: Summary[Counts],
    *checks: Check,
    labels: tuple[Hashable, ...] | None = None,
) -> Plan:
    label_dtype(metric.inputs)  # Refuses columns whose labels can never be equal.
    for label in labels or ():
        require_same_kind(metric.inputs.truth, label, "one of labels")
    value = label_formula(metric.function, CLASSES, metric.options)
    classes, count = ClassCountsOf(counts), shared_count(metric.options)
    # Spark and DuckDB can score the units of `per=` only from an unwrapped `ClassCountsOf`.
    is_plain = labels is None and count is None
    tables = classes if is_plain else CountedClassesOf(classes, labels, count)
    formula = OfEveryClass(metric.inputs, labels, value)
    # A penalty reads the distances between the labels, whose influence is not derived.
    score = summarized(tables, formula if isinstance(counts, CountsOf) else formula.__call__)
    return Plan(metric.inputs, score, (*whole_labels(metric.inputs), *checks))


def in_threshold_table(function: Callable[[Any], Term], options: Options) -> Term:
    """The metric as a term over the columns of a threshold table."""
    if options["at"] is not None:
        raise MetricsError("at= chooses a threshold, but here the table sets them. Leave it out.")
    _refuse_labels(options)
    return label_formula(function, TABLE, options)


def _refuse_labels(options: Options) -> None:
    if options.get("labels") and not is_binary(options):
        raise MetricsError("one score at a threshold has only two classes. Leave labels= out.")


def decided_rows(metric: BoundMetric) -> tuple[Term, Term, tuple[Check, ...]]:
    """The conditions that a row is positive and that it is flagged, and their checks."""
    inputs, threshold = metric.inputs, metric.options["threshold"]
    positive, checks = _positive(metric)
    pos_label = metric.options["pos_label"]
    if threshold is not None:
        return positive, flagged_rows(score_column(inputs, pos_label), threshold), checks
    sets = TagSets.of(inputs, None)
    return positive, sets.has(PREDICTION, pos_label), sets.checks


def _positive(metric: BoundMetric) -> tuple[Term, tuple[Check, ...]]:
    inputs, pos_label = metric.inputs, metric.options["pos_label"]
    if not is_multilabel(inputs):
        return positive_rows(inputs, pos_label)
    if (tags := dict(inputs.labelled(TRUTH))) and pos_label not in tags:
        raise MetricsError(
            f"pos_label={quote(pos_label)} is none of the truth's tags, {listing(tags)}."
        )
    return has_tag(inputs, pos_label), tag_checks(inputs)
