"""The kinds of metric that take scores, and how each is planned."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np

from frame_metrics._core.arrays import Floats
from frame_metrics._core.errors import (
    MetricsError,
    listing,
    require_choice,
    require_count,
    require_number,
)
from frame_metrics._core.terms import Term, ratio, summarized, where
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import ChosenMetric, Forms, Kind
from frame_metrics._declaration.estimator_output import EstimatorOutput
from frame_metrics._declaration.family import TRUE_VALUES, Argument, Example, Family
from frame_metrics._declaration.options import Call, Option, Options, choice, require_positive
from frame_metrics._evaluation.evaluation import Check
from frame_metrics._evaluation.inputs import PREDICTION, Inputs
from frame_metrics._evaluation.plan import Formula, Plan
from frame_metrics._families.labels.options import AVERAGE, POS_LABEL
from frame_metrics._families.labels.tags import is_multilabel
from frame_metrics._families.scores.calibration import CalibrationOf
from frame_metrics._families.scores.class_rankings import ClassRankings, ClassRankingsOf
from frame_metrics._families.scores.class_scores import ClassColumns, ClassScores
from frame_metrics._families.scores.one_class import OneClass, has_every_class
from frame_metrics._families.scores.probabilities import Probabilities, Risks
from frame_metrics._families.scores.ranking import RankingOf
from frame_metrics._families.scores.recalibration import RecalibrationOf
from frame_metrics._families.scores.row_rankings import MeanOverRowsOf

SCORES = Argument("score", PREDICTION, "ModelsSpec", "the scores, higher for the positive class.")
BINS = Option("bins", "int", "the number of bins.", require_count)
STRATEGY = choice("strategy", "bins of equal width, or of equal weight.", "uniform", "quantile")


def _require_max_fpr(name: str, value: object) -> None:
    if value is not None:
        require_positive(name, value)
        require_number(name, value, 0, 1)


MAX_FPR = Option(
    "max_fpr",
    "float | None",
    "only the area up to this false positive rate, rescaled so that 0.5 is still chance.",
    _require_max_fpr,
)

FAMILY = Family(
    "scores",
    (TRUE_VALUES, SCORES),
    options=[
        POS_LABEL,
        AVERAGE,
        choice("multi_class", "each class against the rest, or against each other.", "ovr", "ovo"),
        MAX_FPR,
        BINS,
        STRATEGY,
        Option("k", "int", "how many of the highest scores count as a hit.", require_count),
    ],
    example=Example({"y": [0, 0, 1, 0, 1], "s": [0.12, 0.35, 0.45, 0.65, 0.85]}, ("y", "s")),
    title="Scores",
    notes=(
        "`score` is higher for the positive class. All also take "
        "`fm.class_scores(...)`, and `top_k_accuracy` takes only that. With it, `pos_label` "
        "scores one class against the rest. `gini`, `ks`, `observed_expected` and the calibration "
        "slope and intercept need one."
    ),
    matrix_holds_scores=lambda options: True,
)


def binary_ranking(metric: BoundMetric) -> tuple[RankingOf, tuple[Check, ...]]:
    """The ranking of the positive class against the rest, and the checks that it relies on."""
    one = OneClass.of(metric.inputs, metric.options["pos_label"], metric.name)
    return RankingOf(one.inputs, one.positive, one.score, max_fpr=max_fpr_of(metric)), one.checks


def scores_every_class(metric: BoundMetric) -> bool:
    return has_every_class(metric.inputs, metric.options["pos_label"])


def max_fpr_of(metric: BoundMetric) -> float | None:
    """None for the whole curve."""
    max_fpr: float | None = metric.options.get("max_fpr")
    return None if max_fpr == 1 else max_fpr


def _plan_ranking(metric: BoundMetric) -> Plan:
    ranking, checks = binary_ranking(metric)
    return Plan(ranking.inputs, summarized(Formula(ranking, metric.function)), checks)


def _plan_averaged_ranking(metric: BoundMetric) -> Plan:
    if not scores_every_class(metric):
        return _plan_ranking(metric)
    inputs, function = metric.inputs, metric.function
    multi_class, average = metric.options.get("multi_class", "ovr"), metric.options["average"]
    _require_average(inputs, multi_class, average)

    def mean(classes: ClassRankings) -> Floats:
        values = np.array([function(ranking) for ranking in classes.rankings])
        weights = np.array(classes.weights)
        return np.where(weights > 0, weights * values, 0).sum(axis=0) / weights.sum(axis=0)

    columns = ClassColumns(inputs, metric.name, takes_tags=True)
    request = ClassRankingsOf(
        inputs, columns.is_truth, columns.scores, multi_class, average, max_fpr_of(metric)
    )
    value = MeanOverRowsOf(request, function) if average == "samples" else Formula(request, mean)
    return Plan(inputs, summarized(value), columns.checks)


def _bind_averaged(metric: ChosenMetric, call: Call, models: Sequence[Inputs]) -> Options:
    """A model would gain by scoring only the easy tags, or by adding classes that never occur."""
    options = metric.bound_options(call)
    # With one label a row, the other averages run over the classes of the truth.
    if options["pos_label"] is None and (is_multilabel(models[0]) or options["average"] == "micro"):
        scored = [dict(model.labelled(PREDICTION)) for model in call.models]
        every = dict.fromkeys(label for labels in scored for label in labels)
        for labels in scored:
            if labels and (lacking := [label for label in every if label not in labels]):
                raise MetricsError(
                    f"only some of the models have scores for {listing(lacking)}, so their "
                    f"{metric.name} cannot be compared. Give every fm.class_scores the same "
                    "labels, or score one of them with pos_label=."
                )
    return options


def _require_average(inputs: Inputs, multi_class: str, average: str) -> None:
    if is_multilabel(inputs):
        require_choice("average", average, ("macro", "micro", "weighted", "samples"))
        if multi_class == "ovo":
            raise MetricsError('multi_class="ovo" needs one label a row, but the truth holds tags.')
        return
    require_choice("average", average, ("macro", "micro", "weighted"))
    if (multi_class, average) == ("ovo", "micro"):
        raise MetricsError('average="micro" goes with multi_class="ovr" only.')


def _plan_mean_loss(metric: BoundMetric) -> Plan:
    row = Probabilities(metric.inputs, metric.options["pos_label"], metric.name)
    return Plan(row.inputs, _mean(row.inputs, metric.function(row)), row.checks)


def _plan_skill(metric: BoundMetric) -> Plan:
    rows = Probabilities(metric.inputs, metric.options["pos_label"], metric.name)
    return Plan(rows.inputs, metric.function(rows), rows.checks)


def _plan_risks(metric: BoundMetric) -> Plan:
    risks = Risks(metric.inputs, metric.options["pos_label"], metric.name)
    return Plan(risks.inputs, metric.function(risks), risks.checks)


def _plan_recalibration(metric: BoundMetric, *, fits_slope: bool) -> Plan:
    risks = Risks(metric.inputs, metric.options["pos_label"], metric.name)
    request = RecalibrationOf(risks.inputs, risks.positive, fits_slope)
    return Plan(risks.inputs, summarized(Formula(request, metric.function)), risks.checks)


def _plan_calibration(metric: BoundMetric) -> Plan:
    inputs, options = metric.inputs, metric.options
    if scores_every_class(metric):
        classes = ClassColumns(inputs, metric.name)
        hit, score, checks = classes.is_top_right, classes.top_score, classes.probability_checks
    else:
        risks = Risks(inputs, options["pos_label"], metric.name)
        inputs, hit, score, checks = risks.inputs, risks.positive, risks.score, risks.checks
    request = CalibrationOf(inputs, hit, score, options["bins"], options["strategy"])
    return Plan(inputs, summarized(Formula(request, metric.function)), checks)


def _plan_mean_over_margins(metric: BoundMetric) -> Plan:
    if scores_every_class(metric):
        classes = ClassColumns(metric.inputs, metric.name)
        own, rival = classes.of_truth, classes.of_best_rival
        # Equal infinities tie, though they have no difference.
        margin = where(own.eq(rival), 0, own - rival)
        inputs, checks = metric.inputs, classes.checks
    else:
        one = OneClass.of(metric.inputs, metric.options["pos_label"], metric.name)
        inputs, checks, margin = one.inputs, one.checks, where(one.positive, one.score, -one.score)
    return Plan(inputs, _mean(inputs, metric.function(margin)), checks)


def _plan_mean_over_class_scores(metric: BoundMetric) -> Plan:
    inputs = metric.inputs
    if not inputs.labelled(PREDICTION):
        raise MetricsError(
            f"{metric.name} needs a score for each class, and {inputs.pred} is one column. "
            "Pass fm.class_scores({label: column, ...}), or for a column of lists "
            "fm.class_scores(column, labels=...)."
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


def _margins(options: Options, n_classes: int) -> EstimatorOutput:
    return EstimatorOutput(("decision_function",), "every" if n_classes > 2 else "either")


def _probabilities_to_bin(options: Options, n_classes: int) -> EstimatorOutput:
    return EstimatorOutput(("predict_proba",), "every" if n_classes > 2 else "positive")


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
    bind_options=_bind_averaged,
    estimator_output=_scores_to_average,
)
paired_ranking_metric = Kind(
    FAMILY,
    _plan_averaged_ranking,
    {"pos_label": None, "multi_class": "ovr", "average": "macro"},
    _idle_averages,
    bind_options=_bind_averaged,
    estimator_output=_scores_to_pair,
)
# A function of `Calibration`.
calibration_metric = Kind(
    FAMILY,
    _plan_calibration,
    {"pos_label": None, "bins": 10, "strategy": "uniform"},
    estimator_output=_probabilities_to_bin,
)
# Functions of a `Recalibration`: a line with a slope of its own, or with a slope of 1.
free_line_metric, shifted_line_metric = (
    Kind(
        FAMILY,
        partial(_plan_recalibration, fits_slope=fits_slope),
        {"pos_label": None},
        estimator_output=_positive_probabilities,
    )
    for fits_slope in (True, False)
)
# A function of `Probabilities` that gives a group's value.
skill_metric = Kind(FAMILY, _plan_skill, {"pos_label": None}, estimator_output=_all_probabilities)
# A function of one row's margin: how far its scores are on the side of its true class.
mean_over_margins = Kind(
    FAMILY, _plan_mean_over_margins, {"pos_label": None}, estimator_output=_margins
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
