"""The kinds of label metric, and how each is computed from labels or from scores."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any, TypeAlias

from frame_metrics._core.errors import MetricsError, listing, quote
from frame_metrics._core.terms import Term, summarized
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import ChosenMetric, Forms, Kind
from frame_metrics._declaration.estimator_output import EstimatorOutput
from frame_metrics._declaration.family import PREDICTED_VALUES, TRUE_VALUES, Example, Family
from frame_metrics._declaration.options import Call, Options
from frame_metrics._evaluation.checks import probability, require_numbers
from frame_metrics._evaluation.evaluation import Check, Summary
from frame_metrics._evaluation.inputs import PREDICTION, TRUTH, Inputs
from frame_metrics._evaluation.plan import Formula, Plan
from frame_metrics._families.labels import multilabel
from frame_metrics._families.labels.averages import counts_absent_classes, is_binary, label_formula
from frame_metrics._families.labels.benefit import Decisions
from frame_metrics._families.labels.class_counts import (
    CLASSES,
    ChosenClassesOf,
    ClassCountsOf,
    CountedTables,
)
from frame_metrics._families.labels.confusion import TABLE, Confusion
from frame_metrics._families.labels.counts import BinaryCountsOf, Counts, CountsOf
from frame_metrics._families.labels.grades import GradedCountsOf, Scale
from frame_metrics._families.labels.operating_points import OperatingPointOf
from frame_metrics._families.labels.options import (
    ADJUSTED,
    AT,
    AVERAGE,
    BETA,
    LABELS,
    PENALTY,
    POS_LABEL,
    THRESHOLD,
    takes_scores,
)
from frame_metrics._families.labels.predictions import predicted_column, score_column
from frame_metrics._families.labels.rules import (
    common_dtype,
    flagged_rows,
    positive_rows,
    require_same_kind,
    whole_labels,
)
from frame_metrics._families.labels.shared_classes import (
    SharedClassesOf,
    shared_count,
    shared_options,
)
from frame_metrics._families.labels.spellings import one_spelling
from frame_metrics._families.labels.tag_sets import TagSets
from frame_metrics._families.labels.tags import has_tag, is_multilabel, tag_checks

FAMILY = Family(
    "labels",
    (TRUE_VALUES, PREDICTED_VALUES),
    options=[THRESHOLD, AT, POS_LABEL, AVERAGE, BETA, PENALTY, LABELS, ADJUSTED],
    example=Example(
        {"y": [1, 1, 1, 1, 0, 0, 0, 0, 0], "p": [1, 1, 1, 0, 1, 1, 0, 0, 0]}, ("y", "p")
    ),
    matrix_holds_scores=takes_scores,
    title="Labels",
    notes=(
        "`pred` holds labels, or scores if `threshold` or `at` is given. Of `fm.class_scores`, "
        "they take the top class. Those without `average` that are no counts take any number of "
        "classes; their formula is given for two. Those with `average`, and `accuracy` and "
        "`hamming_loss`, also take sets of tags."
    ),
)


Planner: TypeAlias = Callable[[BoundMetric], Plan]


def is_yes_or_no(options: Options) -> bool:
    """Whether the options single out one class, to be scored against the rest."""
    return takes_scores(options) or options["pos_label"] is not None


def scores_all_tags(metric: BoundMetric) -> bool:
    options = metric.options
    return is_multilabel(metric.inputs) and not (
        is_binary(options) and options["pos_label"] is not None
    )


def counts_of_rows(metric: BoundMetric) -> tuple[Confusion, tuple[Check, ...]]:
    """The four counts of a threshold or of one tag, as sums over the rows."""
    positive, flagged, checks = _decided(metric)
    return Confusion.of_rows(metric.inputs, positive, flagged), checks


def _decided(metric: BoundMetric) -> tuple[Term, Term, tuple[Check, ...]]:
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


def _by_truth(of_labels: Planner, of_tags: Planner = multilabel.refuse) -> Planner:
    """A planner for one label a row, or for one tag, and another for all the tags of a row."""

    def plan(metric: BoundMetric) -> Plan:
        if metric.options["threshold"] is not None and metric.options.get("at") is not None:
            raise MetricsError("at= chooses the threshold. Pass either at= or threshold=.")
        return (of_tags if scores_all_tags(metric) else of_labels)(metric)

    return plan


def _plan_rate(metric: BoundMetric) -> Plan:
    """One class against the rest, unless an average over classes is asked for."""
    if takes_scores(metric.options) or is_binary(metric.options):
        return _plan_one_class(metric)
    return _plan_every_class(metric, CountsOf(metric.inputs), labels=metric.options["labels"])


def _plan_agreement(metric: BoundMetric) -> Plan:
    """All classes, unless one is singled out."""
    if is_yes_or_no(metric.options):
        return _plan_one_class(metric)
    return _plan_every_class(metric, CountsOf(metric.inputs))


def _plan_each_decision(metric: BoundMetric) -> Plan:
    if metric.options["labels"] is not None:
        raise MetricsError(f"labels= of {metric.name} is for sets of tags. Leave it out.")
    return _plan_agreement(metric)


def _plan_graded_agreement(metric: BoundMetric) -> Plan:
    """With a penalty, the classes have an order and lie some steps apart."""
    if is_yes_or_no(metric.options) or metric.options["penalty"] is None:
        return _plan_agreement(metric)
    scale = Scale.of(metric.inputs, metric.options["labels"])
    return _plan_every_class(metric, GradedCountsOf(metric.inputs, scale.grades), scale)


def _plan_benefit(metric: BoundMetric) -> Plan:
    inputs, threshold = metric.inputs, metric.options["threshold"]
    if threshold is None:
        raise MetricsError(
            f"{metric.name} needs threshold=, the risk from which acting is worth its harm."
        )
    positive, flagged, checks = _decided(metric)
    decisions, own_checks = Decisions.of_rows(inputs, positive, flagged, threshold)
    is_risk = probability(
        score_column(inputs, metric.options["pos_label"]), inputs.used, metric.name
    )
    return Plan(inputs, metric.function(decisions), (*checks, *own_checks, is_risk))


def _plan_one_class(metric: BoundMetric) -> Plan:
    inputs, pos_label = metric.inputs, metric.options["pos_label"]
    if (
        takes_scores(metric.options)
        and metric.options.get("labels")
        and not is_binary(metric.options)
    ):
        raise MetricsError(_TWO_CLASSES)
    if metric.options["at"] is not None:
        return _plan_operating_point(metric)
    if metric.options["threshold"] is not None or is_multilabel(inputs):
        counts, checks = counts_of_rows(metric)
        return Plan(inputs, label_formula(metric.function, counts, metric.options), checks)
    _require_comparable(inputs)
    if pos_label is not None:
        require_same_kind(inputs.truth, pos_label, "pos_label")
    positive = 1 if pos_label is None else pos_label
    # A term over the columns tp, fp, fn and tn, which the counts of the label pairs will fill.
    value = metric.function(TABLE)
    formula = Formula(
        BinaryCountsOf(inputs, pos_label), lambda counts: counts.binary(positive, value)
    )
    checks = whole_labels(inputs)
    if isinstance(pos_label, str):
        _, of_truth = positive_rows(inputs, pos_label)
        checks += (*of_truth, *one_spelling(inputs, pos_label, *inputs.columns_in(PREDICTION)))
    return Plan(inputs, summarized(formula), checks)


def _plan_operating_point(metric: BoundMetric) -> Plan:
    inputs, options = metric.inputs, metric.options
    positive, checks = _positive(metric)
    score = score_column(inputs, options["pos_label"])
    require_numbers(score, "at=")
    value = label_formula(metric.function, TABLE, options)
    point = OperatingPointOf(inputs, positive, score.number, options["at"])
    return Plan(inputs, summarized(Formula(point, lambda found: found.evaluate(value))), checks)


def _plan_every_class(
    metric: BoundMetric,
    counts: Summary[Counts],
    *checks: Check,
    labels: tuple[Hashable, ...] | None = None,
) -> Plan:
    _require_comparable(metric.inputs)
    for label in labels or ():
        require_same_kind(metric.inputs.truth, label, "one of labels")
    value = label_formula(metric.function, CLASSES, metric.options)
    classes = ClassCountsOf(counts)
    chosen: Summary[CountedTables] = classes if labels is None else ChosenClassesOf(classes, labels)
    if (count := shared_count(metric.options)) is not None:
        chosen = SharedClassesOf(classes, count)
    formula = Formula(chosen, lambda found: found.evaluate(value))
    return Plan(metric.inputs, summarized(formula), (*whole_labels(metric.inputs), *checks))


def _require_comparable(inputs: Inputs) -> None:
    """Columns whose labels can never be equal have no common dtype."""
    common_dtype(inputs.truth, predicted_column(inputs))


def _bind_rate(metric: ChosenMetric, call: Call, models: Sequence[Inputs]) -> Options:
    options = metric.bound_options(call)
    has_two_classes = takes_scores(options) and not is_multilabel(models[0])
    if is_binary(options) or has_two_classes or options["labels"] is not None:
        return options
    if not counts_absent_classes(metric.definition.function_with(options), options["average"]):
        return options
    return {**options, **shared_options(call)}


def _bind_each_decision(metric: ChosenMetric, call: Call, models: Sequence[Inputs]) -> Options:
    options = metric.bound_options(call)
    if not is_multilabel(models[0]) or (options["labels"], options["pos_label"]) != (None, None):
        return options
    return {**options, **shared_options(call)}


def _idle_in_rates(options: Options, forms: Forms) -> dict[str, str]:
    if is_binary(options):
        return {"labels": "scores one class unless given average="}
    if takes_scores(options):
        return {}
    return {"pos_label": "takes each class in turn as the positive one when given average="}


def _idle_in_grades(options: Options, forms: Forms) -> dict[str, str]:
    if is_yes_or_no(options):
        reason = "has only two classes when given threshold= or pos_label="
        return {"penalty": reason, "labels": reason}
    if options["penalty"] is None:
        return {"labels": "counts all mistakes alike without penalty="}
    return {}


def _in_threshold_table(function: Callable[[Any], Term], options: Options) -> Term:
    if options["at"] is not None:
        raise MetricsError("at= chooses a threshold, but here the table sets them. Leave it out.")
    if options.get("labels") and not is_binary(options):
        raise MetricsError(_TWO_CLASSES)
    return label_formula(function, TABLE, options)


def _labels_or_scores(options: Options, n_classes: int) -> EstimatorOutput:
    if takes_scores(options):
        return EstimatorOutput(("predict_proba", "decision_function"))
    return EstimatorOutput(("predict",))


_TWO_CLASSES = "one score at a threshold has only two classes. Leave labels= out."
_DECISION = {"threshold": None, "at": None, "pos_label": None}
_kind = partial(Kind, FAMILY, at_threshold=_in_threshold_table, estimator_output=_labels_or_scores)

# Functions of a `Confusion`. A rate can also be averaged over classes.
count_metric = _kind(_by_truth(_plan_one_class), _DECISION)
rate_metric = _kind(
    _by_truth(_plan_rate, multilabel.plan_average),
    {**_DECISION, "average": "binary", "labels": None},
    _idle_in_rates,
    bind_options=_bind_rate,
)
# Functions of `Classes`. Of sets of tags, some judge whole rows, and some each tag of each row.
classes_metric = _kind(_by_truth(_plan_agreement), _DECISION)
whole_row_metric = _kind(_by_truth(_plan_agreement, multilabel.plan_exact_match), _DECISION)
each_tag_metric = _kind(
    _by_truth(_plan_each_decision, multilabel.plan_each_decision),
    {**_DECISION, "labels": None},
    bind_options=_bind_each_decision,
)
graded_metric = _kind(
    _by_truth(_plan_graded_agreement), {"labels": None, **_DECISION}, _idle_in_grades
)
# Functions of `Decisions`.
benefit_metric = Kind(
    FAMILY,
    _by_truth(_plan_benefit),
    {"threshold": None, "pos_label": None},
    at_threshold=lambda function, options: function(Decisions.in_table()),
    estimator_output=lambda options, n_classes: EstimatorOutput(("predict_proba",)),
    example=Example(
        {"y": [1, 1, 0, 0, 0], "risk": [0.9, 0.3, 0.4, 0.1, 0.1]},
        ("y", "risk"),
        options={"threshold": 0.2},
    ),
)
