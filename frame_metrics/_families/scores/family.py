"""The arguments and options of the metrics of scores, and the decorators that declare them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal, TypeAlias

from frame_metrics._core.errors import MetricsError, listing, require_count, require_number
from frame_metrics._declaration.definition import ChosenMetric, Forms, Kind
from frame_metrics._declaration.estimator_output import EstimatorOutput
from frame_metrics._declaration.family import TRUE_VALUES, Argument, Example, Family
from frame_metrics._declaration.options import Call, Option, Options, choice, require_positive
from frame_metrics._evaluation.inputs import PREDICTION, Inputs
from frame_metrics._families.labels.options import AVERAGE, POS_LABEL
from frame_metrics._families.labels.tags.given import is_multilabel
from frame_metrics._families.scores.class_scores import ClassScores
from frame_metrics._families.scores.planners import (
    plan_averaged_ranking,
    plan_calibration,
    plan_mean_loss,
    plan_mean_over_class_scores,
    plan_mean_over_margins,
    plan_ranking,
    plan_recalibration,
    plan_risks,
    plan_skill,
)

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


def _bind_averaged(metric: ChosenMetric, call: Call, models: Sequence[Inputs]) -> Options:
    """Refuse models that score different labels. One could gain by leaving out the hard ones."""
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
_PROBABILITIES = ("predict_proba",)
_OfClass: TypeAlias = Literal["positive", "either", "every"]


def _output(
    methods: tuple[str, ...], two: _OfClass, more: _OfClass
) -> Callable[[Options, int], EstimatorOutput]:
    """Which class's scores a scorer takes from a classifier of `two` classes, and of `more`."""
    return lambda options, n_classes: EstimatorOutput(methods, more if n_classes > 2 else two)


def _scores_to_pair(options: Options, n_classes: int) -> EstimatorOutput:
    if n_classes > 2:
        # scikit-learn's "roc_auc_ovr" and "roc_auc_ovo" read probabilities.
        return EstimatorOutput(("predict_proba", "decision_function"), "every")
    return EstimatorOutput(_ANY_SCORES, "either")


_POSITIVE = {"pos_label": None}
_kind = partial(Kind, FAMILY)
_of_positive_probabilities = partial(
    _kind, options=_POSITIVE, estimator_output=_output(_PROBABILITIES, "positive", "positive")
)
_of_all_probabilities = partial(
    _kind, options=_POSITIVE, estimator_output=_output(_PROBABILITIES, "every", "every")
)
_averaged = partial(
    _kind, plan_averaged_ranking, idle_options=_idle_averages, bind_options=_bind_averaged
)

# Functions of a `Ranking`. With class scores, the second kind is averaged over each class against
# the rest, and the third also over each pair of classes.
ranking_metric = _kind(
    plan_ranking, _POSITIVE, estimator_output=_output(_ANY_SCORES, "either", "either")
)
averaged_ranking_metric = _averaged(
    {**_POSITIVE, "average": "macro"}, estimator_output=_output(_ANY_SCORES, "positive", "every")
)
paired_ranking_metric = _averaged(
    {**_POSITIVE, "multi_class": "ovr", "average": "macro"}, estimator_output=_scores_to_pair
)
# A function of `Calibration`.
calibration_metric = _kind(
    plan_calibration,
    {**_POSITIVE, "bins": 10, "strategy": "uniform"},
    estimator_output=_output(_PROBABILITIES, "positive", "every"),
)
# Functions of a `Recalibration`: a line whose slope is fitted, or one whose slope is 1.
free_line_metric = _of_positive_probabilities(partial(plan_recalibration, fits_slope=True))
shifted_line_metric = _of_positive_probabilities(partial(plan_recalibration, fits_slope=False))
# A function of `OneClass`, whose scores are probabilities, that gives a group's value.
risk_metric = _of_positive_probabilities(plan_risks)
# Functions of `Probabilities`. The first kind gives a row's value, and the second a group's.
mean_loss = _of_all_probabilities(plan_mean_loss)
skill_metric = _of_all_probabilities(plan_skill)
# A function of one row's margin: how far its scores are on the side of its true class.
mean_over_margins = _kind(
    plan_mean_over_margins,
    _POSITIVE,
    estimator_output=_output(("decision_function",), "either", "every"),
)
# A function of `ClassColumns` that gives a row's value.
mean_over_class_scores = _kind(
    plan_mean_over_class_scores,
    example=Example(
        {"y": ["a", "c"], "p_a": [0.3, 0.5], "p_b": [0.6, 0.3], "p_c": [0.1, 0.2]},
        ("y", ClassScores({"a": "p_a", "b": "p_b", "c": "p_c"})),
    ),
    estimator_output=_output(_ANY_SCORES, "every", "every"),
)
