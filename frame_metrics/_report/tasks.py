"""The kinds of prediction that a report knows, and the metrics that suit each."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import polars as pl

from frame_metrics._catalog.metric import MetricSpec, metric
from frame_metrics._core.errors import MetricsError, quote
from frame_metrics._core.settings import settings
from frame_metrics._core.text_numbers import READ_AS_NUMBERS, cell_to_blame, has_a_word
from frame_metrics._evaluation.inputs import ColumnsByLabel
from frame_metrics._families.forecasts.quantiles import SAME_QUANTILE, Quantiles
from frame_metrics._families.labels.rules import MOST_NUMBERED_CLASSES
from frame_metrics._families.scores.class_scores import ClassScores
from frame_metrics._report.subject import Subject

TaskName: TypeAlias = Literal[
    "regression", "binary", "multiclass", "quantiles", "ranking", "clusters"
]

# Several tables have a cell for each pair of classes. The default max_cells allows 5,000 classes.
CELLS_A_PAIR_OF_CLASSES = 8


@dataclass(frozen=True)
class Bias:
    """A metric that a sound model keeps at a target, and what it means to miss that."""

    metric: str
    # What a sentence calls it.
    called: str
    target: float
    too_low: str
    too_high: str


@dataclass(frozen=True)
class Task:
    # What the predictions are. It chooses the baseline and the charts.
    form: Literal["numbers", "scores", "probabilities", "labels", "quantiles", "lists"]
    # The first one ranks the models.
    metrics: Sequence[MetricSpec]
    # The metrics by which segments, periods and slices are judged.
    probes: Sequence[MetricSpec]
    bias: Bias | None = None


REGRESSION = Task(
    "numbers",
    ["mae", "rmse", "me", "r2"],
    ["mae"],
    Bias(
        "me",
        "mean error (truth less prediction)",
        0,
        "predicts too high on average",
        "predicts too low on average",
    ),
)
SCORES = Task("scores", ["roc_auc", "average_precision"], ["roc_auc"])
# Not brier as a probe: it is highest on the riskiest rows, even for a calibrated model.
PROBABILITIES = Task(
    "probabilities",
    ["roc_auc", "average_precision", "brier", "observed_expected"],
    ["roc_auc", "observed_expected"],
    Bias(
        "observed_expected",
        "ratio of observed to expected positives",
        1,
        "overstates the risk",
        "understates the risk",
    ),
)
AT_A_THRESHOLD = ["precision", "recall", "f1"]
TWO_LABELS = Task("labels", ["accuracy", *AT_A_THRESHOLD], ["accuracy"])
CLASSES = Task(
    "labels",
    ["accuracy", "balanced_accuracy", metric("f1", average="macro", name="f1_macro")],
    ["accuracy"],
)
RANKING = Task("lists", ["ndcg", "mrr", "map_at_k"], ["ndcg"])


def task_for(name: TaskName, subject: Subject) -> Task:
    match name:
        case "regression":
            return REGRESSION
        case "binary":
            return _binary(subject)
        case "quantiles":
            return _quantiles(subject.models)
        case "ranking":
            return RANKING
    refuse_bare_probabilities(subject)
    refuse_ids_as_classes(subject)
    if "average" in subject.options:
        return replace(CLASSES, metrics=["accuracy", "balanced_accuracy", "f1"])
    return CLASSES


def refuse_bare_probabilities(subject: Subject, or_else: str = "") -> None:
    """With several classes, a list of each one's probability would be read as several models."""
    models = subject.models.values()
    if any(isinstance(pred, ClassScores) for pred in models):
        return
    columns = subject.columns
    if columns.are_probabilities(models) and any(columns.labels(pred) is None for pred in models):
        raise MetricsError(
            "the predictions look like the probabilities of classes. Pass them as one model, "
            f"fm.class_scores({{label: column, ...}}).{or_else}"
        )


def refuse_ids_as_classes(subject: Subject) -> None:
    most = math.isqrt(settings.max_cells // CELLS_A_PAIR_OF_CLASSES)
    for spec in (subject.truth, *subject.models.values()):
        if spec is None or isinstance(spec, ColumnsByLabel):
            continue
        if (count := len(subject.columns.labels(spec) or ())) > most:
            raise MetricsError(
                f"{subject.columns.column(spec)} has {count:,} distinct labels, and a report takes "
                f"at most {most:,}. If these are ids, pass the column of classes, and if they are "
                'amounts, pass task="regression". So many classes can be scored with evaluate. To '
                "raise the limit, call fm.config(max_cells=...)."
            )


def refuse_numbers_as_text(subject: Subject, specs: Sequence[object]) -> None:
    """One cell such as "NA" makes a column text, and each of its numbers would become a class."""
    columns = subject.columns
    plain = [spec for spec in specs if not isinstance(spec, ColumnsByLabel)]
    texts = [spec for spec in plain if columns.column(spec).kind == "text"]
    for spec in texts:
        labels = pl.Series(columns.distinct(spec), dtype=pl.String)
        are_whole = not (labels.cast(pl.Float64, strict=False) % 1 > 0).any()
        are_few = len(labels) <= MOST_NUMBERED_CLASSES
        # Beside other text, a few whole numbers and a word may well be classes, as 1, 2 and "3+".
        if len(texts) == len(plain) and are_few and are_whole and has_a_word(labels):
            continue
        if subject.options.get("pos_label") in labels.to_list():
            continue
        if (cell := cell_to_blame(labels)) is not None:
            raise MetricsError(
                f"{columns.column(spec)} holds text, such as {quote(cell)}, among numbers. "
                f'{READ_AS_NUMBERS} If they are classes, pass task="multiclass" or task="clusters".'
            )


def _binary(subject: Subject) -> Task:
    refuse_numbers_as_text(subject, [subject.truth, *subject.models.values()])
    has_threshold = "threshold" in subject.options or "at" in subject.options
    if not has_threshold and all(_is_labels(subject, pred) for pred in subject.models.values()):
        refuse_ids_as_classes(subject)
        return TWO_LABELS if _can_score(subject, "precision") else CLASSES
    task = PROBABILITIES if _can_score(subject, "brier") else SCORES
    return replace(task, metrics=[*task.metrics, *AT_A_THRESHOLD]) if has_threshold else task


def _is_labels(subject: Subject, pred: object) -> bool:
    if isinstance(pred, ClassScores):
        return "pos_label" not in subject.options
    labels, classes = subject.columns.labels(pred), subject.columns.labels(subject.truth)
    is_text = subject.columns.column(pred).kind == "text"
    return is_text or (labels is not None and len({*labels, *(classes or ())}) <= 2)


def _can_score(subject: Subject, name: str) -> bool:
    try:
        subject.scores([name])
    except MetricsError:
        return False
    return True


def shared_quantiles(models: dict[str, Any]) -> list[float]:
    """The levels of the quantiles, which must be the same for every model."""
    if not all(isinstance(pred, Quantiles) for pred in models.values()):
        raise MetricsError(
            'task="quantiles" needs each model as fm.quantiles({0.1: "q10", ...}) or '
            'fm.interval("low", "high", level).'
        )
    first, *others = (list(pred._columns) for pred in models.values())
    for levels in others:
        if len(levels) != len(first) or any(
            abs(a - b) > SAME_QUANTILE for a, b in zip(levels, first, strict=True)
        ):
            raise MetricsError(
                f"one model gives the quantiles {first} and another {levels}, so their scores "
                "cannot be compared. Give the same quantiles for each."
            )
    return first


def _quantiles(models: dict[str, Any]) -> Task:
    shares = shared_quantiles(models)
    tails = [a for a in shares for b in shares if a < b and abs(a + b - 1) <= SAME_QUANTILE]
    if not tails:
        return Task("quantiles", ["pinball"], ["pinball"])
    fault = "has intervals that hold the truth too"
    bias = Bias("coverage", "coverage", 1 - 2 * tails[0], f"{fault} seldom", f"{fault} often")
    return Task("quantiles", ["pinball", "coverage", "winkler"], ["pinball"], bias)
