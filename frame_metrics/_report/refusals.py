"""Columns that a report would misread, and the errors that say what to pass instead."""

from __future__ import annotations

import math
from collections.abc import Sequence

import polars as pl

from frame_metrics._core.errors import MetricsError, quote
from frame_metrics._core.settings import settings
from frame_metrics._core.text_numbers import READ_AS_NUMBERS, cell_to_blame, has_a_word
from frame_metrics._evaluation.inputs import ColumnsByLabel
from frame_metrics._families.labels.rules import MOST_NUMBERED_CLASSES
from frame_metrics._families.scores.class_scores import ClassScores
from frame_metrics._report.subject import Subject

# Several tables have a cell for each pair of classes. The default max_cells allows 5,000 classes.
CELLS_A_PAIR_OF_CLASSES = 8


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


def refuse_sets_of_tags(subject: Subject) -> None:
    truth = subject.truth
    if truth is not None and (
        isinstance(truth, ColumnsByLabel)
        or isinstance(subject.columns.column(truth).dtype, pl.List | pl.Array)
    ):
        raise MetricsError(
            "a report needs one truth a row, not sets of tags. Score those with evaluate and "
            "classification_report, and show the tables with fm.style."
        )
