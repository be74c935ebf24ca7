"""pandas DataFrames, in and out."""

from __future__ import annotations

import copy
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, TypeGuard, cast

import numpy as np
import pandas as pd
import polars as pl

from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError, quote, unknown
from frame_metrics._engines.memory import MemoryEngine
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import TRUTH, ColumnSet, Role
from frame_metrics._evaluation.window import Window
from frame_metrics._hosts import polars_frames
from frame_metrics._hosts.alignment import Alignment
from frame_metrics._hosts.given_values import as_series, holds_values, of_length, with_gaps_kept
from frame_metrics._hosts.pandas_results import as_dtype, as_list, take, to_pandas
from frame_metrics._hosts.pandas_values import (
    dtype_of,
    factorize,
    has_another_clock_in_polars,
    is_packed,
    loses_local_time,
    on_the_clock,
    to_polars,
    unpacked,
)
from frame_metrics._hosts.selection import Annotate, is_hashable


class PandasSelection(polars_frames.EagerSelection):
    def __init__(self, frame: pd.DataFrame) -> None:
        super().__init__()
        self._frame = frame
        # By alias: the pandas dtype of each key of numbers or text, and the levels of any other
        # key, which polars gets as codes.
        self._key_dtypes: dict[str, Any] = {}
        self._key_levels: dict[str, pd.Index[Any]] = {}

    def evaluation(self) -> Evaluation:
        decoders = {alias: partial(as_list, levels) for alias, levels in self._key_levels.items()}
        return Evaluation(MemoryEngine(self.rows()), decoders=decoders)

    def _frame_of(self, keys: Sequence[pl.Series], values: pl.DataFrame) -> pd.DataFrame:
        columns = [self._restore(key, codes) for key, codes in zip(self.keys, keys, strict=True)]
        result = pd.DataFrame(dict(enumerate([*columns, *map(to_pandas, values)])), copy=False)
        names = [*(key.name for key in self.keys), *values.columns]
        result.columns = pd.Index(names, tupleize_cols=False)
        return result

    def _restore(self, key: Column, values: pl.Series) -> Any:
        """Values of a key, in the dtype that the caller gave it."""
        if key.alias in self._key_levels:
            return take(self._key_levels[key.alias], values)
        if key.alias in self._key_dtypes:
            return as_dtype(self._key_dtypes[key.alias], values)
        return to_pandas(values)

    def annotated(self, compute: Annotate, schema: pl.Schema | None = None) -> pd.DataFrame:
        added = compute(self._rows_to_annotate())
        # Unlike copy(), this is shallow wherever pandas copies on write.
        frame = self._frame.assign()
        lower_levels = ("",) * (frame.columns.nlevels - 1)
        for values in added:
            frame[(values.name, *lower_levels) if lower_levels else values.name] = to_pandas(values)
        return frame

    def is_list(self, specs: object) -> bool:
        if isinstance(specs, tuple):
            # A tuple is a label where the frame has such labels, as in pandas.
            return not any(isinstance(label, tuple) for label in self._frame.columns)
        if isinstance(specs, pd.Index):
            # Such as df.columns[:4], and not a key with a value for each row.
            return specs.is_unique and bool(specs.isin(self._frame.columns).all())
        return isinstance(specs, list)

    def key(self, spec: object) -> Column:
        if not isinstance(spec, pl.Expr | Window):
            values, name = self._key_values(spec)
        elif isinstance(spec, pl.Expr) and (plain := spec.meta.undo_aliases()).meta.is_column():
            # Taken by its label, so that it keeps its pandas dtype.
            root = plain.meta.output_name()
            label = self._labels.get(root, root)
            values = self._labelled_values(label)
            name = label if spec.meta.is_column() else polars_frames.name_of(spec)
        else:
            return super().key(spec)
        values = unpacked(values) if is_packed(values.dtype) else values
        alias, dtype = self._alias(), values.dtype
        is_text = isinstance(dtype, pd.StringDtype) and dtype.storage != "python"
        if is_text or dtype.kind in "biuf":
            self._key_dtypes[alias] = dtype
            return self._keep(to_polars(values, name), name, alias)
        try:
            codes, levels = factorize(values)
        except (TypeError, NotImplementedError) as error:
            raise MetricsError(
                f"column {quote(name)} cannot be grouped by ({error}). Convert it with astype(str)."
            ) from None
        if dtype == np.dtype(object):
            levels = levels.astype(object)
        self._key_levels[alias] = levels
        return self._keep(codes, name, alias)

    def columns_in(self, role: Role, spec: object) -> Column | ColumnSet:
        if role == TRUTH and isinstance(spec, pd.Series):
            spec = self._aligned(spec, is_truth=True)
        return super().columns_in(role, spec)

    def time(self, spec: object) -> Column:
        if _is_label(spec):
            values = self._labelled_values(spec)
            if isinstance(values.dtype, pd.PeriodDtype):
                # As labels they would lose their distances, and an absent one would not show.
                return self._keep(to_polars(values.dt.start_time, spec), spec, self._alias())
            if _is_ordered(values):
                # The codes of a key could not be compared with the times of another column.
                steps = pl.Series(values.cat.categories.astype(str).to_list(), dtype=pl.String)
                codes = pl.Series(values.cat.codes.to_numpy()).replace(-1, None)
                return self._keep(steps.cast(pl.Enum(steps)).gather(codes), spec, self._alias())
        return super().time(spec)

    def time_key(self, spec: object) -> Column:
        if not isinstance(spec, pl.Expr):
            values, name = self._key_values(spec)
            if not _is_ordered(values) and dtype_of(values) in (pl.String, pl.Categorical):
                return self._keep(to_polars(values, name), name, self._alias())
        return super().time_key(spec)

    def axis(self, spec: object) -> Column:
        if _is_label(spec):
            return self._keep(on_the_clock(self._labelled_values(spec), spec), spec, self._alias())
        return super().axis(spec)

    def _window_time(self, spec: object) -> tuple[Column, str | None]:
        # Where polars would start the days at another hour, it gets the clock that pandas shows.
        if _is_label(spec) and has_another_clock_in_polars(self._labelled_values(spec)):
            return self.axis(spec), None
        if isinstance(spec, pd.Series) and has_another_clock_in_polars(spec):
            spec = spec.dt.tz_localize(None)
        return super()._window_time(spec)

    def _add_values(self, values: Any, name: Hashable, alias: str) -> Column:
        if isinstance(values, pd.Series):
            values = self._aligned(values)
        series = of_length(as_series(values, name), name, len(self._frame))
        return self._keep(series, name, alias)

    def _aligned(
        self, values: pd.Series[Any], *, is_truth: bool = False, is_key: bool = False
    ) -> Any:
        name = "the Series" if values.name is None else f"the Series {quote(values.name)}"
        # A frame without the truth may well have been made from a model's bare output.
        alignment = Alignment("the frame", self._frame.index, trusts_default_index=not is_truth)
        return alignment.of(name, values, may_lack_rows=is_key).set_axis(self._frame.index)

    def _key_values(self, spec: object) -> tuple[pd.Series[Any], Hashable]:
        """The values and name of anything that groupby takes."""
        index = self._frame.index
        self.has_given_values |= holds_values(spec)
        if isinstance(spec, pd.Grouper):
            return self._grouper_values(spec)
        if isinstance(spec, pd.Series):
            spec = self._aligned(spec, is_key=True)
        elif holds_values(spec):
            spec = with_gaps_kept(spec)
        elif callable(spec) or isinstance(spec, Mapping):
            spec = _mapped(index, spec)
        elif is_hashable(spec):
            return self._labelled_values(spec), spec
        try:
            values = spec.to_pandas() if isinstance(spec, pl.Series) else pd.Series(cast(Any, spec))
        except (TypeError, ValueError, NotImplementedError):
            raise MetricsError(
                f"a key is a label or has one value for each row, unlike this "
                f"{type(spec).__name__}. Give several keys as a list."
            ) from None
        if len(values) != len(index):
            raise MetricsError(f"a key has {len(values):,} values for {len(index):,} rows.")
        return values, f"key_{self._count}" if values.name is None else values.name

    def _grouper_values(self, grouper: Any) -> tuple[pd.Series[Any], Hashable]:
        if grouper.key is None:
            index, level = self._frame.index, grouper.level or 0
            if level not in (*index.names, *range(-index.nlevels, index.nlevels)):
                raise unknown("index level", level, index.names)
            values = pd.Series(index.get_level_values(level))
        else:
            values = self._labelled_values(grouper.key)
        name = f"key_{self._count}" if values.name is None else values.name
        if grouper.freq is None:
            return values, name
        codes, times = factorize(values)
        if not isinstance(times, pd.DatetimeIndex | pd.TimedeltaIndex | pd.PeriodIndex):
            raise MetricsError(
                f"column {quote(name)} holds {values.dtype}, but a Grouper with a frequency needs "
                "times. Convert it with pd.to_datetime."
            )
        # Binning the distinct times, in order, needs nothing private of pandas.
        on_index = copy.copy(grouper)
        on_index.key = on_index.level = None
        sizes = pd.Series(0, index=times).groupby(on_index).size()
        return pd.Series(take(sizes.index.repeat(sizes.to_numpy()), codes)), name

    def _labelled_values(self, label: Hashable) -> pd.Series[Any]:
        frame = self._frame
        if label in frame.columns:
            values = frame[label]
            if isinstance(values, pd.Series):
                return values
            raise MetricsError(
                f"the label {quote(label)} is shared by several columns, or is only part of one's. "
                "Give each column a distinct label, or give the whole label."
            )
        levels = [name for name in frame.index.names if name is not None]
        if levels.count(label) == 1:
            return pd.Series(frame.index.get_level_values(frame.index.names.index(label)))
        raise unknown("column", label, [*frame.columns, *levels])

    def _add_label(self, label: Hashable, alias: str) -> Column:
        values = self._labelled_values(label)
        column = self._keep(to_polars(values, label), label, alias)
        if _is_ordered(values) and not column.grades:
            return replace(column, levels=tuple(values.cat.categories))
        return column

    def _add_expression(self, expression: pl.Expr, alias: str) -> Column:
        names = expression.meta.root_names()
        frame = pl.DataFrame({"": pl.repeat(None, len(self._frame), eager=True)})
        if expression.meta.has_multiple_outputs():
            names += self._selected_by(expression)
            # Nulls hold the place and dtype of each column that is not read.
            schema = self._outline.collect_schema()
            frame = pl.DataFrame({name: _nulls(t, frame.height) for name, t in schema.items()})
        frame = frame.with_columns(self._convert(name) for name in dict.fromkeys(names))
        values = polars_frames.evaluate(frame, expression)
        return self._keep(values, polars_frames.name_of(expression), alias)

    def _expand(self, expression: pl.Expr) -> list[Any]:
        for name in {*expression.meta.root_names()} & {*self._frame.index.names} - {*self._labels}:
            raise MetricsError(
                f"the index level {quote(name)} cannot share an expression with a selector. "
                "Make it a column with reset_index()."
            )
        schema = self._outline.collect_schema()
        for name in self._selected_by(expression):
            if schema[name] == pl.Object and not expression.meta.is_column_selection():
                # The error of the conversion says more than that of polars would.
                self._convert(name)
        expanded = polars_frames.expand(self._outline, expression)
        return [self._labels[spec] if isinstance(spec, str) else spec for spec in expanded]

    def _selected_by(self, expression: pl.Expr) -> list[str]:
        selectors = _selectors_in(expression)
        return [name for part in selectors for name in polars_frames.expand(self._outline, part)]

    def _convert(self, name: str) -> pl.Series:
        label = self._labels.get(name, name)
        values = self._labelled_values(label)
        if loses_local_time(values):
            raise MetricsError(
                f"column {quote(label)} is in the time zone {values.dt.tz}, which a polars "
                "expression cannot read. Name its zone with .dt.tz_convert, or use pandas' .dt."
            )
        converted = to_polars(values, label).alias(name)
        # pandas' gaps are NaN, which an expression would take for the greatest number.
        return converted.fill_nan(None) if converted.dtype.is_float() else converted

    @cached_property
    def _labels(self) -> dict[str, Hashable]:
        """Each column's label, in order, under the distinct name that expressions know it by."""
        columns = self._frame.columns.to_list()
        texts = {label for label in columns if isinstance(label, str)}
        labels: dict[str, Hashable] = {}
        for label in columns:
            name = str(label)
            while name in labels or (name in texts and name != label):
                name += "_"
            labels[name] = label
        return labels

    @cached_property
    def _outline(self) -> pl.LazyFrame:
        """An empty frame with the dtype of each column, for selectors to match."""
        columns = (values for _, values in self._frame.items())
        return pl.LazyFrame(schema=dict(zip(self._labels, map(dtype_of, columns), strict=True)))


def _is_label(spec: object) -> TypeGuard[Hashable]:
    return spec is not None and not isinstance(spec, pl.Expr) and is_hashable(spec)


def _is_ordered(values: pd.Series[Any]) -> bool:
    return isinstance(values.dtype, pd.CategoricalDtype) and bool(values.dtype.ordered)


def _mapped(index: pd.Index[Any], mapper: Any) -> pd.Index[Any]:
    try:
        return index.map(mapper)
    except Exception as error:
        raise MetricsError(
            "a function used as a key is called on each label of the index, as in groupby, and "
            f"failed with {error!r}. To compute a key from columns, pass the Series itself."
        ) from error


def _selectors_in(expression: pl.Expr) -> Iterator[pl.Expr]:
    """The parts that pick columns by dtype, pattern or position, and so are not root names."""
    if expression.meta.has_multiple_outputs():
        if not (inputs := expression.meta.pop()):
            yield expression
        for part in inputs:
            yield from _selectors_in(part)


def _nulls(dtype: pl.DataType, length: int) -> pl.Series:
    return pl.Series([None], dtype=dtype).new_from_index(0, length)
