"""The kinds of metric that take scores, and how each is planned."""

from __future__ import annotations

import numpy as np

from frame_metrics._core.arrays import Floats
from frame_metrics._core.errors import MetricsError, require_choice, require_count
from frame_metrics._core.terms import Term, ratio, summarized
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import Forms, Kind
from frame_metrics._declaration.estimator_output import EstimatorOutput
from frame_metrics._declaration.family import TRUE_VALUES, Argument, Example, Family
from frame_metrics._declaration.options import Option, Options, choice
from frame_metrics._evaluation.checks import require_numbers
from frame_metrics._evaluation.evaluation import Check
from frame_metrics._evaluation.inputs import PREDICTION, Inputs
from frame_metrics._evaluation.plan import Formula, Plan
from frame_metrics._families.labels.options import AVERAGE, POS_LABEL
from frame_metrics._families.labels.rules import positive_rows
from frame_metrics._families.scores.calibration import CalibrationOf
from frame_metrics._families.scores.class_rankings import ClassRankings, ClassRankingsOf
from frame_metrics._families.scores.class_scores import ClassColumns, ClassScores, against_the_rest
from frame_metrics._families.scores.probabilities import Probabilities, Risks, binary_probabilities
from frame_metrics._families.scores.ranking import RankingOf

SCORES = Argument("score", PREDICTION, "ModelsSpec", "the scores, higher for the positive class.")
BINS = Option("bins", "int", "the number of bins of equal width.", require_count)

FAMILY = Family(
    "scores",
    (TRUE_VALUES, SCORES),
    options=[
        POS_LABEL,
        AVERAGE,
        choice("multi_class", "each class against the rest, or against each other.", "ovr", "ovo"),
        BINS,
        Option("k", "int", "how many of the highest scores count as a hit.", require_count),
    ],
    example=Example({"y": [0, 0, 1, 0, 1], "s": [0.12, 0.35, 0.45, 0.65, 0.85]}, ("y", "s")),
    title="Scores",
    notes=(
        "`score` is higher for the positive class. All also take "
        "`fm.class_scores({label: column})`, and `top_k_accuracy` takes only that. With it, "
        "`pos_label` scores one class against the rest, and `gini`, `ks` and `ece` need one."
    ),
)


def binary_ranking(metric: BoundMetric) -> tuple[RankingOf, tuple[Check, ...]]:
    """The ranking of the positive class against the rest, and the checks that it relies on."""
    inputs = against_the_rest(metric.inputs, metric.options["pos_label"])
    require_numbers(inputs.pred, metric.name)
    positive, checks = positive_rows(inputs, metric.options["pos_label"])
    return RankingOf(inputs, positive, inputs.pred.number), checks


def scores_every_class(metric: BoundMetric) -> bool:
    return bool(metric.inputs.labelled(PREDICTION)) and metric.options["pos_label"] is None


def _plan_ranking(metric: BoundMetric) -> Plan:
    ranking, checks = binary_ranking(metric)
    return Plan(ranking.inputs, summarized(Formula(ranking, metric.function)), checks)


def _plan_averaged_ranking(metric: BoundMetric) -> Plan:
    if not scores_every_class(metric):
        return _plan_ranking(metric)
    inputs, function = metric.inputs, metric.function
    multi_class, average = metric.options.get("multi_class", "ovr"), metric.options["average"]
    require_choice("average", average, ("macro", "micro", "weighted"))
    if (multi_class, average) == ("ovo", "micro"):
        raise MetricsError('average="micro" goes with multi_class="ovr" only.')

    def mean(classes: ClassRankings) -> Floats:
        values = np.array([function(ranking) for ranking in classes.rankings])
        weights = np.array(classes.weights)
        return np.where(weights > 0, weights * values, 0).sum(axis=0) / weights.sum(axis=0)

    columns = ClassColumns(inputs, metric.name)
    request = ClassRankingsOf(inputs, columns.is_truth, columns.scores, multi_class, average)
    return Plan(inputs, summarized(Formula(request, mean)), columns.checks)


def _plan_mean_loss(metric: BoundMetric) -> Plan:
    inputs = against_the_rest(metric.inputs, metric.options["pos_label"])
    row = Probabilities(inputs, metric.options["pos_label"], metric.name)
    return Plan(inputs, _mean(inputs, metric.function(row)), row.checks)


def _plan_risks(metric: BoundMetric) -> Plan:
    inputs = against_the_rest(metric.inputs, metric.options["pos_label"])
    risks = Risks(inputs, metric.options["pos_label"], metric.name)
    return Plan(inputs, metric.function(risks), risks.checks)


def _plan_calibration(metric: BoundMetric) -> Plan:
    inputs = against_the_rest(metric.inputs, metric.options["pos_label"])
    positive, checks = binary_probabilities(inputs, metric.options["pos_label"], metric.name)
    formula = Formula(CalibrationOf(inputs, positive, metric.options["bins"]), metric.function)
    return Plan(inputs, summarized(formula), checks)


def _plan_mean_over_class_scores(metric: BoundMetric) -> Plan:
    inputs = metric.inputs
    if not inputs.labelled(PREDICTION):
        raise MetricsError(
            f"{metric.name} needs a score for each class, and {inputs.pred} is one column. "
            "Pass fm.class_scores({label: column, ...})."
        )
    classes = ClassColumns(inputs, metric.name)
    return Plan(inputs, _mean(inputs, metric.function(classes)), classes.checks)


def _mean(inputs: Inputs, value: Term) -> Term:
    return ratio(inputs.sum(value), inputs.total_weight)


def _idle_averages(options: Options, forms: Forms) -> dict[str, str]:
    if ClassScores not in forms:
        reason = "averages over classes only when given fm.class_scores"
    elif options["pos_label"] is not None:
        reason = "scores one class against the rest when given pos_label="
    else:
        return {}
    return {option: reason for option in ("average", "multi_class") if option in options}


# As in scikit-learn, margins come first: probabilities near 0 and 1 round into ties.
_ANY_SCORES = ("decision_function", "predict_proba")


def _scores_of_either_class(options: Options, n_classes: int) -> EstimatorOutput:
    return EstimatorOutput(_ANY_SCORES, "either")


def _scores_to_average(options: Options, n_classes: int) -> EstimatorOutput:
    return EstimatorOutput(_ANY_SCORES, "every" if n_classes > 2 else "positive")


def _scores_to_pair(options: Options, n_classes: int) -> EstimatorOutput:
    if n_classes > 2:
        # scikit-learn's "roc_auc_ovr" and "roc_auc_ovo" read probabilities.
        return EstimatorOutput(("predict_proba", "decision_function"), "every")
    return EstimatorOutput(_ANY_SCORES, "either")


def _scores_of_every_class(options: Options, n_classes: int) -> EstimatorOutput:
    return EstimatorOutput(_ANY_SCORES, "every")


def _positive_probabilities(options: Options, n_classes: int) -> EstimatorOutput:
    return EstimatorOutput(("predict_proba",))


def _all_probabilities(options: Options, n_classes: int) -> EstimatorOutput:
    return EstimatorOutput(("predict_proba",), "every")


# Functions of a `Ranking`. With class scores, the second kind is averaged over each class against
# the rest, and the third also over each pair of classes.
ranking_metric = Kind(
    FAMILY, _plan_ranking, {"pos_label": None}, estimator_output=_scores_of_either_class
)
averaged_ranking_metric = Kind(
    FAMILY,
    _plan_averaged_ranking,
    {"pos_label": None, "average": "macro"},
    _idle_averages,
    estimator_output=_scores_to_average,
)
paired_ranking_metric = Kind(
    FAMILY,
    _plan_averaged_ranking,
    {"pos_label": None, "multi_class": "ovr", "average": "macro"},
    _idle_averages,
    estimator_output=_scores_to_pair,
)
# A function of `Calibration`.
calibration_metric = Kind(
    FAMILY,
    _plan_calibration,
    {"pos_label": None, "bins": 10},
    estimator_output=_positive_probabilities,
)
# A function of `Risks` that gives a group's value.
risk_metric = Kind(
    FAMILY, _plan_risks, {"pos_label": None}, estimator_output=_positive_probabilities
)
# Functions that give one row's value, from its `Probabilities` or its `ClassColumns`.
mean_loss = Kind(FAMILY, _plan_mean_loss, {"pos_label": None}, estimator_output=_all_probabilities)
mean_over_class_scores = Kind(
    FAMILY,
    _plan_mean_over_class_scores,
    example=Example(
        {"y": ["a", "c"], "p_a": [0.3, 0.5], "p_b": [0.6, 0.3], "p_c": [0.1, 0.2]},
        ("y", ClassScores({"a": "p_a", "b": "p_b", "c": "p_c"})),
    ),
    estimator_output=_scores_of_every_class,
)
