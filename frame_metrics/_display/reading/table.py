"""The table that a chart draws, under names that Vega-Lite cannot take for paths."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import pandas as pd
import polars as pl

from frame_metrics._core.errors import MetricsError
from frame_metrics._display.metric_facts import MetricFacts, facts_of
from frame_metrics._display.reading.columns import ALL, MISSING, standing_in
from frame_metrics._display.reading.door import PlainFrame
from frame_metrics._display.reading.kinds import OTHER, kind_named
from frame_metrics._display.reading.stored import Stored
from frame_metrics._tables.kind import TableKind

if TYPE_CHECKING:
    from frame_metrics._tables.averaging import Averaging

# About 150 bytes a mark keeps a chart under 1 MB.
MOST_MARKS = 4000


@dataclass(frozen=True)
class Table:
    """`data` has the keys as text in `key0`, `key1`, ..., and always a `model`."""

    data: pl.DataFrame
    kind: TableKind
    key_names: Sequence[str]
    # Each key as numbers or times, if it holds them. A total or a missing key has no position.
    positions: Sequence[pl.Series | None] = ()
    # Every model of the call, if some have no rows here, so that each keeps its colour.
    models: Sequence[str] | None = None
    # The confidence level of `low` and `high`.
    level: float | None = None
    # Where each metric has a column, the name of that column by the name of the metric.
    scores: Mapping[str, str] = field(default_factory=dict)
    # How the scores of units were averaged, with `per=`.
    averaging: Averaging | None = None
    # The place among the keys of an `fm.window`.
    window: int | None = None
    # Whether the last key runs along an axis, if the caller has said so.
    has_lines: bool | None = None
    # The classes in a `label` column, as the caller has them, by their text.
    classes: Mapping[str, Hashable] = field(default_factory=dict)
    # The facts of the call's metrics, since a custom or renamed metric is not known by its name.
    facts: Mapping[str, MetricFacts] = field(default_factory=dict)

    @classmethod
    def of(cls, result: Any, n_keys: int, kind: str | None = None) -> Table:
        """Of a result that was just computed, and so has its keys first."""
        frame = PlainFrame.of(result)
        stored = Stored(frame, kind_named(kind) if kind else OTHER, frame.data.columns[:n_keys])
        return cls.of_columns(stored, stored.columns)

    @classmethod
    def of_columns(cls, stored: Stored, names: Sequence[str]) -> Table:
        """With a result's keys and these of its other columns."""
        frame = stored.frame
        # A caller's name could be one of ours too, or a pattern to polars, as "^a$" is.
        keys = {f"key{place}": name for place, name in enumerate(stored.keys)}
        scores = {name: f"score{i}" for i, name in enumerate(stored.metrics) if name in names}
        data = pl.DataFrame(
            {alias: frame.texts(name) for alias, name in keys.items()}
            | {scores.get(name, name): _column(stored, name) for name in names}
        )
        data = data.drop("n_missing", strict=False)
        if "model" not in data.columns:
            data = data.with_columns(model=pl.repeat("", pl.len()))
        if "is_total" in data.columns:
            data = data.with_columns(
                standing_in(data[alias], stored.keys_kept <= place, ALL)
                for place, alias in enumerate(keys)
            )
        classes = {}
        if "label" in data.columns:
            classes = dict(zip(data["label"], frame.objects("label"), strict=True))
        positions = [frame.positions(name, data[alias]) for alias, name in keys.items()]
        return cls(data, stored.kind, stored.keys, positions, scores=scores, classes=classes)

    @property
    def series(self) -> list[str]:
        """The columns that tell one line from another."""
        return [*(f"key{index}" for index in range(len(self.key_names))), "model"]

    def with_columns(self, *columns: pl.Expr | pl.Series, **named: pl.Expr | pl.Series) -> Table:
        return replace(self, data=self.data.with_columns(*columns, **named))

    def without(self, *columns: str) -> Table:
        return replace(self, data=self.data.drop(*columns, strict=False))

    def renamed(self, **new_by_old: str) -> Table:
        return replace(self, data=self.data.rename(new_by_old, strict=False))

    def rows(self, places: pl.Series) -> Table:
        positions = [None if key is None else key.gather(places) for key in self.positions]
        return replace(self, data=self.data[places], positions=positions)

    def of_metrics(self, names: Sequence[str]) -> Table:
        return self.rows(self.data["metric"].is_in(names).arg_true())

    def stacked(self, columns: Mapping[str, Mapping[str, pl.Series | pl.Expr]]) -> Table:
        """Each row once for each metric, with its name and with the columns given for it."""
        parts = [
            self.data.with_columns(metric=pl.repeat(metric, pl.len()), **values)
            for metric, values in columns.items()
        ]
        places = pl.int_range(self.data.height * len(parts), eager=True)
        row, part = places // len(parts), places % len(parts)
        return replace(self.rows(row), data=pl.concat(parts)[part * self.data.height + row])

    def scored_by(self, metrics: Sequence[MetricFacts]) -> Table:
        """With their facts. A result of one metric that does not name it gets a `metric`."""
        table = replace(self, facts={facts.name: facts for facts in metrics})
        if "metric" in self.data.columns:
            return table
        return table.with_columns(metric=pl.repeat(metrics[0].name, pl.len()))

    def facts_of(self, metric: str) -> MetricFacts:
        return self.facts.get(metric) or facts_of(metric)

    @property
    def runs_over_time(self) -> bool:
        """Whether the last key is a window or holds times, unless the caller has said otherwise."""
        last = self.positions[-1] if self.positions else None
        if last is None or self.has_lines is not None:
            return last is not None and bool(self.has_lines)
        return self.window == len(self.positions) - 1 or last.dtype.is_temporal()

    @property
    def last_key_in_order(self) -> list[str]:
        """Its distinct labels: by their numbers or times if they have any, else as they come."""
        labels, positions = self.data[self.series[-2]], self.positions[-1]
        if positions is not None:
            rows = pl.DataFrame({"label": labels, "at": positions})
            labels = rows.sort("at", nulls_last=True, maintain_order=True)["label"]
        return labels.unique(maintain_order=True).to_list()

    def with_first_key(self, column: str) -> Table:
        later = {f"key{place}": f"key{place + 1}" for place in range(len(self.key_names))}
        return replace(
            self.renamed(**later, **{column: "key0"}),
            key_names=[column, *self.key_names],
            positions=[None, *self.positions],
            window=None if self.window is None else self.window + 1,
        )

    def with_window_last(self) -> Table:
        """The last key is a chart's axis, and that is where time belongs."""
        if self.window is None:
            return self
        order = sorted(range(len(self.key_names)), key=lambda place: place == self.window)
        return replace(
            self,
            data=self.data.rename({f"key{old}": f"key{new}" for new, old in enumerate(order)}),
            key_names=[self.key_names[place] for place in order],
            positions=[self.positions[place] for place in order],
            window=len(order) - 1,
        )

    def by_class(self) -> Table:
        """The class of a curve of class scores becomes its last key, so that each has a line."""
        if not self.classes:
            return self
        return replace(
            self,
            data=self.data.with_columns(pl.col("label").alias(f"key{len(self.key_names)}")),
            key_names=[*self.key_names, "class"],
            positions=[*self.positions, None],
        )

    def distinct(self, column: str) -> list[Any]:
        return self.data[column].unique(maintain_order=True).to_list()

    def thinned(self, *along: str) -> Table:
        """Each point of a curve is two marks: a corner of its line, and a place for a tooltip."""
        if self.data.height <= MOST_MARKS // 2:
            return self
        lines = self.data.partition_by(self.series)
        most = MOST_MARKS // 2 // len(lines)
        return replace(self, data=pl.concat(thin(line, along, most) for line in lines))


def _column(stored: Stored, name: str) -> pl.Series:
    """Names become text, and the rest stays as it is."""
    kind = stored.kind
    if name in kind.answers:
        return _groups_as_text(stored.frame, name)
    if name in ("model", *kind.labels) and name not in kind.places:
        return stored.frame.texts(name)
    column = stored[name]
    # A CSV file gives back a column without any value as text.
    if stored.frame.is_stored and column.null_count() == len(column):
        dtype = pl.Boolean if name == "is_total" else pl.Float64
        return pl.repeat(None, len(column), dtype=dtype, eager=True)
    return column


def _groups_as_text(frame: PlainFrame, name: str) -> pl.Series:
    """A group of several keys is a struct or a tuple, and reads as its values."""

    def text(group: Any) -> str:
        values = group.values() if isinstance(group, dict) else group or [None]
        return ", ".join(MISSING if pd.isna(value) else str(value) for value in values)

    groups = frame.objects(name)
    has_several_keys = any(isinstance(group, dict | tuple) for group in groups)
    return pl.Series(map(text, groups)) if has_several_keys else frame.texts(name)


def thin(line: pl.DataFrame, along: Sequence[str], most: int) -> pl.DataFrame:
    """A line's ends, and points evenly spaced along its length, so that corners survive."""
    if line.height <= most:
        return line
    length = line.select(pl.sum_horizontal(pl.col(*along).diff().abs().fill_nan(0)).cum_sum())
    step = (pl.first() / pl.first().max() * max(most - 2, 1)).fill_nan(0).floor()
    is_last = pl.int_range(pl.len()) == pl.len() - 1
    return line.filter(length.select(step.ne_missing(step.shift()) | is_last).to_series())


def require_few(count: int, most: int, what: str, way_out: str) -> None:
    if count > most:
        raise MetricsError(
            f"this chart would have {count:,} {what}, and at most {most:,} can be read. {way_out}"
        )
