"""The models of a call, and the plans of its metrics for each."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._catalog.definition import Definition
from frame_metrics._catalog.metric import Metric
from frame_metrics._columns import GROUP
from frame_metrics._engines.rows import Rows
from frame_metrics._errors import MetricsError, quote, require_choice, warn
from frame_metrics._hosts.given_labels import as_label
from frame_metrics._hosts.selection import Selection
from frame_metrics._select import select
from frame_metrics._summaries.checks import require_numbers
from frame_metrics._summaries.naive_forecast import History
from frame_metrics._summaries.plan import Plan
from frame_metrics._summaries.sample import Sample


class ClassScores:
    """What `fm.class_scores` returns: one model's columns of scores, one for each label."""

    def __init__(self, columns: Mapping[Any, Any]) -> None:
        if not isinstance(columns, Mapping) or len(columns) < 2:
            raise MetricsError("class_scores takes {label: column} for at least two labels.")
        self._columns = {
            as_label("a label of class_scores", label): column for label, column in columns.items()
        }

    def __repr__(self) -> str:
        return f"class_scores({self._columns!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return class_scores, (self._columns,)


def class_scores(columns: Mapping[Any, Any]) -> ClassScores:
    """One model's scores for several classes, so that they are not taken for several models.

    Examples:
        >>> df = pl.DataFrame({"y": ["cat", "dog"], "p_cat": [0.8, 0.4], "p_dog": [0.2, 0.6]})
        >>> df.metrics.roc_auc("y", fm.class_scores({"cat": "p_cat", "dog": "p_dog"}))
        1.0
    """
    return ClassScores(columns)


class_scores.__module__ = "frame_metrics"


def has_class_scores(pred: object) -> bool:
    """Whether one of a call's models has a score for each class."""
    models = pred.values() if isinstance(pred, Mapping) else [pred]
    return any(isinstance(model, ClassScores) for model in models)


@dataclass(frozen=True)
class Models:
    selection: Selection
    samples: Sequence[Sample]
    # None where the caller gave one prediction, and so gets no `model` column.
    names: Sequence[str] | None
    # How the caller named the truth, to find it in a training frame too.
    truth_spec: object = None

    def with_samples(self, change: Callable[[Sample], Sample]) -> Models:
        return replace(self, samples=[change(sample) for sample in self.samples])

    def stack(self, tables: Sequence[pl.DataFrame]) -> pl.DataFrame:
        """One table from each model's: by group, then by model as given."""
        if self.names is None:
            return tables[0]
        if "model" in tables[0].columns:
            raise MetricsError(
                'a metric or label called "model" clashes with the column of models.'
            )
        # As a Series: given an expression, polars would take a label such as "*" for a pattern.
        named = [
            table.insert_column(1, pl.Series("model", [name]).new_from_index(0, table.height))
            for name, table in zip(self.names, map(pl.DataFrame.clone, tables), strict=True)
        ]
        stacked = pl.concat(named, how="vertical_relaxed")
        is_grouped = len(named) > 1 and self.selection.keys
        return stacked.sort(GROUP, maintain_order=True) if is_grouped else stacked

    def table(self, compute: Callable[[Rows, Sample], pl.DataFrame]) -> Any:
        """The caller's kind of frame, from a table for each model that starts with GROUP."""
        return self.selection.table(
            lambda rows: self.stack([compute(rows, sample) for sample in self.samples])
        )

    def plans(self, metrics: Sequence[Metric]) -> list[list[Plan]]:
        """For each model, a plan for each metric."""
        options = [self._bound_options(metric, metrics) for metric in metrics]
        return [
            [
                # A training frame must not be kept alive by the cache.
                (_plan.__wrapped__ if own.get("train") else _plan)(
                    metric._definition, sample, tuple(own.items())
                )
                for metric, own in zip(metrics, options, strict=True)
            ]
            for sample in self.samples
        ]

    def _bound_options(self, metric: Metric, together: Sequence[Metric]) -> dict[str, Any]:
        """A metric's options, with columns and frames as the lower layers know them."""
        options = dict(metric._options)
        if not isinstance(options.get("threshold"), Real | None):
            options["threshold"] = self.selection.column(options["threshold"])
        if options.get("train") is not None:
            options["train"] = self._history(options["train"], options["order_by"])
        if "order_by" in options:
            options["order_by"] = self.selection.time(options["order_by"])
        if "distance" in options:
            alike = (other for other in together if other._options == metric._options)
            options["together"] = frozenset(other._definition.name for other in alike)
        return options

    def _history(self, frame: object, order_by: object) -> History:
        if any(map(_holds_values, self.selection.expand(self.selection.by))):
            warn(
                "by= holds values, so the rows of train get their series by index or by position, "
                "not from a column of their own. Name a column that both frames have."
            )
        past = select(frame, self.selection.by)
        order = past.time(order_by)
        sample = Sample(past.column(self.truth_spec), missing=self.samples[0].missing)
        return History(past.rows, sample.including(order), order)


def take_models(
    selection: Selection,
    truth: object,
    pred: object,
    weight: object = None,
    missing: str = "drop",
    features: object = None,
) -> Models:
    """Take a call's columns. `pred` is one prediction, a list of them, or a mapping by name."""
    require_choice("missing", missing, ("drop", "raise"))
    is_geometry = features is not None
    truth_column = None if truth is None and is_geometry else selection.column(truth)
    weight_column = None if weight is None else selection.column(weight)
    if weight_column:
        require_numbers(weight_column, "a weight")
    feature_columns = selection.features(features) if is_geometry else ()

    def sample(spec: object) -> Sample:
        if isinstance(spec, ClassScores):
            classes = tuple((label, selection.column(c)) for label, c in spec._columns.items())
            return Sample(truth_column, None, weight_column, missing, classes, feature_columns)
        column = selection.column(spec)
        return Sample(truth_column, column, weight_column, missing, (), feature_columns)

    if not is_several(selection, pred):
        return Models(selection, [sample(pred)], None, truth)
    specs = list(pred.values()) if isinstance(pred, Mapping) else selection.expand(pred)
    samples = [sample(spec) for spec in specs]
    labels = list(pred) if isinstance(pred, Mapping) else [_name_of(s) for s in samples]
    return Models(selection, samples, _distinct_names(labels), truth)


def is_several(selection: Selection, pred: object) -> bool:
    return not isinstance(pred, str) and (
        isinstance(pred, Mapping | pl.selectors.Selector) or selection.is_list(pred)
    )


def _holds_values(key: object) -> bool:
    """Whether a key is a Series or an array, which belongs to the rows of one frame."""
    return hasattr(key, "dtype") and np.ndim(key) == 1  # type: ignore[arg-type]


def _name_of(sample: Sample) -> Hashable:
    if sample.given_pred is None:
        raise MetricsError('name each model of class scores: {"name": fm.class_scores(...), ...}.')
    return sample.given_pred.name


def _distinct_names(labels: Sequence[Hashable]) -> list[str]:
    names = [str(label) for label in labels]
    if not names:
        raise MetricsError("no model was given. Pass at least one column of predictions.")
    ((name, count),) = Counter(names).most_common(1)
    if count > 1:
        raise MetricsError(
            f'two models are called {quote(name)}. Name them in a mapping: {{"name": column, ...}}.'
        )
    return names


@lru_cache(maxsize=256)
def _plan(definition: Definition, sample: Sample, options: tuple[tuple[str, Any], ...]) -> Plan:
    return definition.planner(definition, sample, dict(options))
