"""Metrics of how well scores put positives above negatives."""

from __future__ import annotations

import numpy as np

from frame_metrics._arrays import Floats
from frame_metrics._catalog.definition import SCORES, Declare, Definition, Options
from frame_metrics._errors import MetricsError, require_choice
from frame_metrics._summaries.checks import require_numbers
from frame_metrics._summaries.class_scores import (
    ClassColumns,
    ClassRankings,
    ClassRankingsOf,
    against_the_rest,
)
from frame_metrics._summaries.labels import positive_rows
from frame_metrics._summaries.plan import Formula, Plan
from frame_metrics._summaries.ranking import Ranking, RankingOf
from frame_metrics._summaries.sample import Sample
from frame_metrics._terms import summarized

ONE_CLASS = "the truth has one class"


def _plan(definition: Definition, sample: Sample, options: Options) -> Plan:
    sample = against_the_rest(sample, options["pos_label"])
    if sample.classes and "average" in options:
        return _plan_of_classes(definition, sample, options)
    require_numbers(sample.pred, definition.name)
    positive, checks = positive_rows(sample, options["pos_label"])
    formula = Formula(RankingOf(sample, positive, sample.pred.number), definition.function)
    return Plan(sample, summarized(formula), checks)


def _plan_of_classes(definition: Definition, sample: Sample, options: Options) -> Plan:
    multi_class, average = options.get("multi_class", "ovr"), options["average"]
    require_choice("average", average, ("macro", "micro", "weighted"))
    if (multi_class, average) == ("ovo", "micro"):
        raise MetricsError('average="micro" goes with multi_class="ovr" only.')

    def mean(classes: ClassRankings) -> Floats:
        values = np.array([definition.function(ranking) for ranking in classes.rankings])
        weights = np.array(classes.weights)
        return np.where(weights > 0, weights * values, 0).sum(axis=0) / weights.sum(axis=0)

    columns = ClassColumns(sample, definition.name)
    request = ClassRankingsOf(sample, columns.is_truth, columns.scores, multi_class, average)
    return Plan(sample, summarized(Formula(request, mean)), columns.checks)


def _idle_options(options: Options, has_class_scores: bool) -> dict[str, str]:
    if not has_class_scores:
        reason = "averages over classes only when given fm.class_scores"
    elif options["pos_label"] is not None:
        reason = "scores one class against the rest when given pos_label="
    else:
        return {}
    return {option: reason for option in ("average", "multi_class") if option in options}


ranking_metric = Declare(SCORES, _plan, pos_label=None)
averaged_ranking_metric = Declare(SCORES, _plan, _idle_options, pos_label=None, average="macro")
paired_ranking_metric = Declare(
    SCORES, _plan, _idle_options, pos_label=None, multi_class="ovr", average="macro"
)


@paired_ranking_metric(
    direction="maximize",
    range=(0, 1),
    formula="P(a positive outscores a negative), a tie counting half",
    no_answer=ONE_CLASS,
)
def roc_auc(ranking: Ranking) -> Floats:
    """The area under the ROC curve. 0.5 is chance."""
    return ranking.concordant / (ranking.positives * ranking.negatives)


@averaged_ranking_metric(
    direction="maximize",
    range=(0, 1),
    formula="Σ precision × the rise in recall, over distinct scores",
    no_answer="no truth is positive",
)
def average_precision(ranking: Ranking) -> Floats:
    """The area under the precision-recall steps. Chance is the share of positives."""
    return ranking.precision_sum / ranking.positives


@ranking_metric(direction="maximize", range=(-1, 1), formula="2 roc_auc − 1", no_answer=ONE_CLASS)
def gini(ranking: Ranking) -> Floats:
    """The Gini coefficient of a ranking. 0 is chance."""
    return 2 * roc_auc(ranking) - 1


@ranking_metric(direction="maximize", range=(0, 1), formula="max |tpr − fpr|", no_answer=ONE_CLASS)
def ks(ranking: Ranking) -> Floats:
    """The Kolmogorov-Smirnov distance between the scores of positives and of negatives."""
    return ranking.gap / (ranking.positives * ranking.negatives)
