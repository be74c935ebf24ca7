"""The table that a public call gave, with that call."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._catalog.metric import MetricSpec
from frame_metrics._core.arrays import Floats, Ints, Mask
from frame_metrics._display.metric_facts import facts_of
from frame_metrics._display.reading.columns import MISSING
from frame_metrics._display.reading.door import PlainFrame, name_of
from frame_metrics._display.reading.recognition import recognise
from frame_metrics._display.styled.listed import Listing
from frame_metrics._display.styled.metrics import Metrics
from frame_metrics._display.styled.sheet import MOST_ROWS
from frame_metrics._display.worst import worst_rows
from frame_metrics._report.words import as_slice


@dataclass(frozen=True)
class Answer:
    frame: PlainFrame
    # The Python source that gives this table.
    call: str

    def __len__(self) -> int:
        return self.frame.data.height

    @property
    def table(self) -> Any:
        """The frame as the call returned it, in pandas or polars."""
        return self.frame.given

    @property
    def metrics(self) -> Sequence[str]:
        """The names of the metrics that have a column."""
        return recognise(self.table).metrics

    def has(self, column: str) -> bool:
        return column in self.frame.data.columns

    def numbers(self, column: str) -> Floats:
        """A column as floats, with NaN for no answer."""
        return np.asarray(self.frame.data[column].to_numpy(), np.float64)

    def number(self, column: str) -> float:
        """That of the first row, which is mostly the only one."""
        return float(self.numbers(column)[0])

    def losses(self, metric: MetricSpec) -> Floats:
        """A metric's column, turned so that lower is better."""
        facts = facts_of(metric)
        return facts.as_loss(self.numbers(facts.name))

    def best_row(self, metric: MetricSpec) -> int:
        return int(np.argmin(np.nan_to_num(self.losses(metric), nan=np.inf)))

    def worst_groups(self, metrics: Sequence[MetricSpec]) -> list[str]:
        """The values of the first key that have a score, from the worst on."""
        facts, names = {one.name: one for one in map(facts_of, metrics)}, self.group_names
        rows = worst_rows(recognise(self.table), lambda name: facts.get(name) or facts_of(name))
        return list(dict.fromkeys(names[row] for row in rows))

    def texts(self, column: Hashable) -> list[str]:
        return self.frame.texts(name_of(column)).to_list()

    def as_styled(self, metric: MetricSpec | None = None) -> list[dict[str, str]]:
        """Each row's cells as `fm.style` lists them. Pass `metric` if the table lacks its name."""
        listing = Listing(recognise(self.table), Metrics(None, metric))
        names = self.frame.data.columns
        rows = zip(*map(listing.texts, names), strict=True)
        return [dict(zip(names, row, strict=True)) for row in rows]

    def values(self, column: Hashable) -> list[Any]:
        return self.frame.objects(name_of(column))

    @property
    def sizes(self) -> Floats:
        """How many observations each score rests on: units, or else rows."""
        return self.numbers("n_units" if self.has("n_units") else "n")

    @property
    def key(self) -> Any:
        """The name of the first key."""
        return self.table.columns[0]

    @property
    def group_names(self) -> list[str]:
        """Each row's value of the first key, as text."""
        return self.texts(self.key)

    @property
    def slices(self) -> list[str]:
        """The same as conditions, such as "shop = a"."""
        return [as_slice(self.key, value) for value in self.values(self.key)]

    @property
    def has_numbers_as_key(self) -> bool:
        """Nothing in such a table says whether they are ids or times."""
        return self.frame.data.dtypes[0].is_numeric()

    @property
    def has_positions_as_key(self) -> bool:
        """Whether the first key holds or spells numbers or times."""
        name = name_of(self.key)
        return self.frame.positions(name, self.frame.texts(name)) is not None

    @property
    def is_total(self) -> Mask:
        return self.numbers("is_total") > 0 if self.has("is_total") else np.zeros(len(self), bool)

    def rows(self, chosen: Ints | Mask | Sequence[int]) -> Answer:
        places = np.arange(len(self))[np.asarray(chosen) if len(chosen) else slice(0)]
        return replace(self, frame=self.frame.rows(places))

    def counts(self, **first: Sequence[str]) -> Answer:
        """A table of the text columns in `first`, and then the counts of rows and units."""
        names = filter(self.has, recognise(self.table).kind.counts)
        counts = {name: self.numbers(name).astype(np.int64) for name in names}
        counts.pop("n_clusters", None)
        return replace(self, frame=PlainFrame.of(pl.DataFrame({**first, **counts})))

    def models(self, lone_model: str) -> list[str]:
        """Each row's model. A table of one model does not name it."""
        return self.texts("model") if self.has("model") else [lone_model] * len(self)

    def of_model(self, name: str) -> Answer:
        return self.rows([model == name for model in self.models(name)])

    def of_kind(self, name: str) -> Answer:
        return self.rows([kind == name for kind in self.texts("kind")])

    def without_totals(self) -> Answer:
        return self.rows(~self.is_total)

    def without_models(self, names: Sequence[str]) -> Answer:
        return self.rows(~np.isin(self.texts("model"), names))

    def listed_with_first(self, name: str) -> Answer:
        """As many rows as a styled table lists, those of one model first."""
        is_of_another = [model != name for model in self.models(name)]
        return self.rows(np.argsort(is_of_another, kind="stable")[:MOST_ROWS])

    def without_missing_key(self) -> Answer:
        return self.rows(np.array(self.group_names) != MISSING)

    def of_groups(self, names: Sequence[str]) -> Answer:
        """The rows with these values of the first key, and any totals."""
        return self.rows(np.isin(self.group_names, names) | self.is_total)
