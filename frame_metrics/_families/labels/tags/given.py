"""Tags as the caller gives them: as lists, or as `fm.label_set` of 0/1 columns."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, cast

import polars as pl

from frame_metrics._core.columns import Column, kind_of
from frame_metrics._core.errors import MetricsError, quote
from frame_metrics._core.given_labels import as_distinct_labels, as_label
from frame_metrics._core.terms import ALWAYS, Term, contains
from frame_metrics._evaluation.checks import Forbid, require_numbers
from frame_metrics._evaluation.evaluation import Check
from frame_metrics._evaluation.inputs import TRUTH, ColumnsByLabel, ColumnSet, Inputs, Role
from frame_metrics._families.labels.rules import kind_of_label
from frame_metrics._families.labels.tags.multi_hot import MULTI_HOT_ADVICE, NotMultiHot
from frame_metrics._hosts.elements import Element, split


class LabelSet(ColumnsByLabel):
    """What `fm.label_set` returns: a column of 0 and 1 for each tag."""

    _maker = "label_set"
    _not_here = (
        "this needs one label a row. fm.label_set(...) is for label metrics such as f1, for "
        "classification_report, and as the truth of roc_auc and average_precision."
    )
    _may_be_truth = True

    def __init__(self, columns: Mapping[Any, Any]) -> None:
        if not isinstance(columns, Mapping) or not columns:
            raise MetricsError(
                "label_set takes {tag: column} for at least one tag, or else a column of multi-hot "
                "lists or a matrix with labels=."
            )
        tagged = {as_label("a tag of label_set", tag): column for tag, column in columns.items()}
        if len({kind_of_label(tag) for tag in tagged}) > 1:
            raise MetricsError("the tags of label_set must be all numbers or all text.")
        super().__init__(tagged)

    def __reduce__(self) -> tuple[Any, ...]:
        return label_set, as_given(self._columns)


def label_set(columns: Any, labels: Iterable[Any] | None = None) -> LabelSet:
    """A multilabel truth or prediction, given as a Boolean or 0/1 column for each tag.

    Args:
        columns: a {tag: column} mapping. With `labels`, one Array or List column of multi-hot
            rows, a matrix, or a list of columns.
        labels: the tag of each place, in order.

    Examples:
        >>> df = pl.DataFrame({"cat": [1, 0], "dog": [1, 1], "p": [["cat"], ["dog"]]})
        >>> df.metrics.f1(fm.label_set({"cat": "cat", "dog": "dog"}), "p", average="micro")
        0.8
        >>> df = pl.DataFrame({"y": [[1, 1], [0, 1]], "p": [["cat"], ["dog"]]})
        >>> df.metrics.f1(fm.label_set("y", labels=["cat", "dog"]), "p", average="micro")
        0.8
    """
    return LabelSet(by_label(columns, labels))


label_set.__module__ = "frame_metrics"


def by_label(columns: Any, labels: Iterable[Any] | None) -> Any:
    """A {label: column} mapping: as it was given, or made from lists or a matrix and `labels`."""
    if labels is None:
        return columns
    if isinstance(columns, Mapping):
        raise MetricsError("a mapping names the labels of its columns. Leave labels= out.")
    if isinstance(labels, set | frozenset):
        raise MetricsError("labels is a set, which has no order. List them as the values come.")
    in_order = as_distinct_labels(labels)
    return dict(zip(in_order, split(columns, len(in_order)), strict=True))


def as_given(columns: Mapping[Any, Any]) -> tuple[Any, ...]:
    """The arguments from which `by_label` makes this mapping. They name no private class."""
    first = next(iter(columns.values()))
    return (first.lists.spec, list(columns)) if isinstance(first, Element) else (columns,)


def holds_tags(given: Column | ColumnSet | None) -> bool:
    if isinstance(given, Column):
        return isinstance(given.dtype, pl.List | pl.Array)
    return given is not None and given.kind is LabelSet


def is_multilabel(inputs: Inputs) -> bool:
    """Whether each row's truth is a set of tags."""
    return holds_tags(inputs.given(TRUTH))


def has_tag(inputs: Inputs, tag: Hashable, role: Role = TRUTH) -> Term:
    """The condition that a row has a tag. A plan that uses it needs `tag_checks`."""
    given = inputs.given(role)
    if isinstance(given, ColumnSet):
        column = dict(given.labelled).get(tag)
        return ~ALWAYS if column is None else column.number.eq(1)
    assert given is not None
    kind = kind_of(tag_dtype(given))
    if kind == "nothing":
        return ~ALWAYS
    if kind != kind_of_label(tag):
        advice = f" {MULTI_HOT_ADVICE}" if kind == "numbers" else ""
        raise MetricsError(
            f"the tag {quote(tag)} can never equal the {kind} in the lists of {given}. "
            f"Give it as the column holds it.{advice}"
        )
    return contains(given.alias, tag)


def tag_dtype(lists: Column) -> pl.DataType:
    assert isinstance(lists.dtype, pl.List | pl.Array)
    inner: Any = lists.dtype.inner
    if inner.is_nested() or inner in (pl.Boolean, pl.Object):
        raise MetricsError(
            f"{lists} holds lists of {inner}, which are no tags. List each row's tags. "
            f"{MULTI_HOT_ADVICE}"
        )
    return cast(pl.DataType, inner)


def tag_checks(inputs: Inputs, role: Role = TRUTH) -> tuple[Check, ...]:
    """Checks that the columns of a label set hold only 0 and 1, or that lists are not multi-hot."""
    if isinstance(given := inputs.given(role), Column):
        return (NotMultiHot(given),) if tag_dtype(given).is_numeric() else ()
    message = (
        "holds {}, but a column of label_set holds 0 or 1. Scores go in fm.class_scores, "
        "with threshold=."
    )
    checks = []
    for _, column in inputs.labelled(role):
        require_numbers(column, "label_set")
        if column.dtype != pl.Boolean:
            is_flag = column.number.eq(0) | column.number.eq(1)
            checks.append(Forbid(column, ~is_flag & inputs.used, message))
    return tuple(checks)
