"""A metric of arrays, Series or lists: they become a small frame, which is scored as any other."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._accessor.array_columns import ArrayColumns, is_array
from frame_metrics._accessor.tag_matrices import with_matrices_as_tags
from frame_metrics._catalog.metric import Metric
from frame_metrics._catalog.resolve import resolve
from frame_metrics._core.errors import MetricsError
from frame_metrics._core.forks import refuse_unsafe_fork
from frame_metrics._declaration.definition import Definition
from frame_metrics._declaration.options import FrameOption, Options, as_plain
from frame_metrics._evaluation.inputs import PREDICTION, TRUTH, ColumnsByLabel, Role
from frame_metrics._hosts.select import select
from frame_metrics._tables.models import take_models
from frame_metrics._tables.single_score import single_score


def are_arrays(
    definition: Definition, given: Mapping[Role, object], weight: object, options: Options
) -> bool:
    """Whether a call has values, and not names or expressions. A mix of the two is refused."""
    arguments = dict(_arguments(definition, given))
    further = {"weight": weight, **column_options(definition, options)}
    # A list of text is labels, except for the features and for options that may be several keys.
    may_list_names = {arg.name for arg in definition.family.arguments if arg.role.is_many}
    if not any(is_array(arguments[name]) for name in arguments.keys() - may_list_names):
        may_list_names |= further.keys()
    arrays, names = [], []
    for name, value in (arguments | further).items():
        if _is_name(value) or (name in may_list_names and _is_list_of_names(value)):
            names.append(name)
        elif is_array(value):
            arrays.append(name)
    if arrays and names:
        raise MetricsError(
            f"{arrays[0]} holds values, but {names[0]} names a column. Give only arrays for a "
            "float, or only names and expressions for a polars expression. To score a frame, or "
            "several models, use df.metrics."
        )
    return bool(arrays)


def column_options(definition: Definition, options: Options) -> dict[str, Any]:
    """The options that were given a value for each row."""
    return {
        name: options[name]
        for name, option in definition.options.items()
        if options.get(name) is not None and option.is_column(as_plain(name, options[name]))
    }


def score_arrays(
    definition: Definition,
    given: Mapping[Role, object],
    options: Options,
    *,
    weight: object = None,
    missing: str = "drop",
    by_index: bool = True,
) -> float:
    """Without `by_index`, pandas objects too are matched by position."""
    refuse_unsafe_fork()
    given, options = with_matrices_as_tags(definition, given, options)
    columns = ArrayColumns(by_index=by_index)
    labels = {
        argument.role: _take_argument(columns, argument.name, argument.role, given[argument.role])
        for argument in definition.family.arguments
    }
    weight_label = None if weight is None else columns.add("weight", weight)
    taken = {**options, **_take_options(columns, definition, options, labels)}
    (chosen,) = resolve(Metric(definition.name, definition, taken), labels[PREDICTION])
    models = take_models(select(columns.frame()), labels, weight_label, missing)
    return single_score(models.as_units(), chosen)


def _arguments(definition: Definition, given: Mapping[Role, object]) -> Iterator[tuple[str, Any]]:
    for argument in definition.family.arguments:
        value = given[argument.role]
        if isinstance(value, ColumnsByLabel):
            for label, column in value._columns.items():
                yield f"{argument.name}[{label!r}]", column
        else:
            yield argument.name, value


def _is_name(value: object) -> bool:
    return isinstance(value, str | pl.Expr)


def _is_list_of_names(value: object) -> bool:
    return isinstance(value, list | tuple) and all(map(_is_name, value))


def _take_argument(columns: ArrayColumns, name: str, role: Role, value: object) -> object:
    """Add an argument to the frame, and give it back with labels in place of its values."""
    if value is None and role == TRUTH:
        return None
    if role.is_many:
        return columns.add_matrix(name, value)
    if role.takes_labelled(value):
        parts = value._columns
        return value._with_columns(
            {label: columns.add(f"{name}[{label!r}]", parts[label]) for label in parts}
        )
    return columns.add(name, value)


def _take_options(
    columns: ArrayColumns, definition: Definition, options: Options, labels: Mapping[Role, object]
) -> dict[str, Any]:
    """Add the options that are columns to the frame, and make a frame of any history."""
    by_row = column_options(definition, options)
    taken: dict[str, Any] = {name: columns.add(name, by_row[name]) for name in by_row}
    order = definition.order_option
    if order is None:
        return taken
    if order not in taken:
        taken[order] = columns.add(order, pl.int_range(len(columns), eager=True))
    for name, option in definition.options.items():
        if isinstance(option, FrameOption) and options.get(name) is not None:
            for other in by_row.keys() - {order}:
                raise MetricsError(
                    f"{name}= as an array is one series without times, which does not go with "
                    f"{other}=. Put the values in frames, and use df.metrics.{definition.name}."
                )
            # The history has an order but no times, so the scored rows' times become ranks too.
            columns.replace_by_ranks(order)
            taken[name] = _history(name, options[name], str(labels[TRUTH]), order)
    return taken


def _history(name: str, values: Any, truth: str, order: str) -> Any:
    """A frame of earlier true values, which ends before the scored rows begin."""
    if not is_array(values) or np.ndim(values) != 1:
        raise MetricsError(
            f"beside arrays, {name}= is one array of the earlier true values, oldest first, not "
            f"this {type(values).__name__}. To score frames, use df.metrics."
        )
    past = ArrayColumns(by_index=False)
    past.add(truth, values)
    past.add(order, pl.int_range(-len(past), 0, eager=True))
    return past.frame()
