"""The table that a public call gave, read alike for pandas and polars."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats, Ints, Mask
from frame_metrics._display.reading.columns import MISSING, as_text
from frame_metrics._display.reading.stored import unnamed


@dataclass(frozen=True)
class Answer:
    table: Any
    # The statement that gives it.
    call: str

    def __len__(self) -> int:
        return len(self.table)

    def has(self, column: str) -> bool:
        return column in self.table.columns

    def numbers(self, column: str) -> Floats:
        """With NaN for no answer."""
        return np.asarray(self.table[column].to_numpy(), np.float64)

    def texts(self, column: object) -> list[str]:
        return as_text(unnamed(self.table[column])).to_list()

    def ranks(self, column: object) -> list[int]:
        """Each row's place among the distinct values of a key, in their order."""
        values = unnamed(self.table[column])
        if isinstance(values, pl.Series):
            return values.rank("dense").fill_null(0).to_list()
        return (values.factorize(sort=True)[0] + 1).tolist()

    @property
    def sizes(self) -> Floats:
        """How many observations each score rests on: units, or else rows."""
        return self.numbers("n_units" if self.has("n_units") else "n")

    @property
    def key(self) -> Any:
        """The name of the first key."""
        return self.table.columns[0]

    @property
    def is_total(self) -> Mask:
        return self.numbers("is_total") > 0 if self.has("is_total") else np.zeros(len(self), bool)

    def rows(self, chosen: Ints | Mask | Sequence[int]) -> Answer:
        places = np.arange(len(self))[np.asarray(chosen) if len(chosen) else slice(0)]
        if isinstance(self.table, pl.DataFrame):
            return replace(self, table=self.table[places])
        return replace(self, table=self.table.iloc[places].reset_index(drop=True))

    def counts(self, **first: Sequence[str]) -> Answer:
        """Only the counts of rows and units, after some columns of text."""
        names = filter(self.has, ("n", "n_missing", "n_noise", "n_units", "n_unscored"))
        counts = {name: self.numbers(name).astype(np.int64) for name in names}
        return replace(self, table=pl.DataFrame({**first, **counts}))

    def of_model(self, name: str) -> Answer:
        """A table without a column of models is of one model already."""
        if not self.has("model"):
            return self
        return self.rows(np.array([own == name for own in self.texts("model")], bool))

    def without_missing_key(self) -> Answer:
        return self.rows(np.array(self.texts(self.key)) != MISSING)

    def of_groups(self, names: Sequence[str]) -> Answer:
        """The rows with these values of the first key, and any totals."""
        return self.rows(np.isin(self.texts(self.key), names) | self.is_total)
