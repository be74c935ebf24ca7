"""Each score of a result under one flat name, such as "mae/forest/north"."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any

from frame_metrics._core.errors import MetricsError, quote
from frame_metrics._display.reading.columns import holds_numbers
from frame_metrics._display.reading.kinds import OTHER
from frame_metrics._display.reading.stored import Stored
from frame_metrics._tables.kind import METRICS

# Not the "(missing)" of charts and styled tables, since MLflow refuses brackets in a name.
NULL = "null"
# With any other label, such as a class or a slice, a row is not the score of a model in a group.
_LABELS_OF_SCORES = {"model", "metric", "baseline"}


def named_scores(stored: Stored) -> dict[str, float]:
    columns = list(_score_columns(stored))
    scores: dict[str, float] = {}
    for row, path in enumerate(_paths(stored)):
        for metrics, values in columns:
            name = "/".join([metrics[row], *path])
            if name in scores:
                raise MetricsError(
                    f"two scores would both be called {quote(name)}. Keep the columns that tell "
                    f'their rows apart, and rename any key that holds "/" or reads "{NULL}".'
                )
            scores[name] = _as_number(values[row])
    return scores


def _score_columns(stored: Stored) -> Iterator[tuple[Sequence[str], Sequence[Any]]]:
    """For each column that is logged, what each row's number is called, and those numbers."""
    kind = stored.kind
    has_scores = {*kind.labels} <= _LABELS_OF_SCORES and not kind.cuts
    if has_scores and METRICS in kind.layout:
        for metric in stored.metrics:
            for name, column in _with_interval(stored, metric, metric):
                yield [name] * len(stored), stored[column].to_list()
    elif has_scores and kind is not OTHER and stored.has("metric") and stored.has("value"):
        metrics = _texts(stored, "metric")
        for measure in filter(stored.has, ("value", *kind.differences, *kind.p_values)):
            if not holds_numbers(stored[measure]):
                raise MetricsError(f"the column {quote(measure)} must hold numbers.")
            ending = "" if measure == "value" else f"_{measure}"
            for name, column in _with_interval(stored, measure, ending):
                yield [metric + name for metric in metrics], stored[column].to_list()
    else:
        raise _no_scores(stored, lacks_only_metric=has_scores and "value" in stored.declared)


def _with_interval(stored: Stored, column: str, name: str) -> Iterator[tuple[str, str]]:
    yield name, column
    yield from zip((f"{name}_low", f"{name}_high"), stored.interval_of(column), strict=False)


def _no_scores(stored: Stored, *, lacks_only_metric: bool) -> MetricsError:
    if lacks_only_metric:
        return MetricsError(
            f'this table of {stored.kind.name} does not name its metric. Add a column "metric" '
            'that does, as with .with_columns(metric=pl.lit("mae")) or .assign(metric="mae").'
        )
    what = "this frame" if stored.kind is OTHER else f"a table of {stored.kind.name}"
    return MetricsError(
        f"fm.to_dict takes a table of scores, such as that of evaluate, and not {what}. Log it as "
        'a table, or reshape it to its keys and the columns "metric" and "value", as with '
        '.unpivot(numbers, index=keys, variable_name="metric") or melt in pandas.'
    )


def _paths(stored: Stored) -> Iterator[list[str]]:
    """For each row, the parts of its names after the metric."""
    models = _texts(stored, "model") if stored.has("model") else []
    # A baseline is a model too, though it has no row.
    has_several_models = len(set(models)) > 1 or "baseline" in stored.declared
    # In the order of the columns. That of `stored.keys` says which ones a total keeps.
    keys = {key: _texts(stored, key) for key in stored.frame.data.columns if key in stored.keys}
    for row, kept in enumerate(stored.keys_kept):
        path = [texts[row] for key, texts in keys.items() if key in stored.keys[:kept]]
        yield [models[row], *path] if has_several_models else path


def _texts(stored: Stored, column: str) -> list[str]:
    # Many methods of a Series would take a name such as "^a$" for a pattern.
    is_null = stored[column].rename("").is_null()
    return stored.frame.texts(column).set(is_null, NULL).to_list()


def _as_number(value: Any) -> float:
    """Trackers refuse None but take NaN, which keeps the same names from run to run."""
    if value is None:
        return math.nan
    return value if isinstance(value, int) else float(value)
