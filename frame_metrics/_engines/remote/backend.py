"""The few steps that narwhals does not offer, and that Spark and DuckDB each spell differently."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import narwhals.stable.v2 as nw
import polars as pl
import pyarrow as pa

from frame_metrics._engines.grain import Grain

Query: TypeAlias = nw.LazyFrame[Any]


class Backend(ABC):
    """One frame of the caller's. Every name that a method takes is an alias of this library."""

    name: str
    # How a caller adds a column in this engine, and takes some rows out of it.
    adding: str
    sampling: str
    # Whether the engine by itself shares one partition of a window among its workers.
    spreads_windows = False
    # A step that makes more columns than this makes one struct of them instead.
    most_loose_columns: float = math.inf

    def __init__(self, frame: Any) -> None:
        self.frame = frame
        self.names: list[str] = list(frame.columns)

    @property
    @abstractmethod
    def zone(self) -> str:
        """The time zone of the session, which is that of every time that has one."""

    @abstractmethod
    def dtype(self, position: int) -> pl.DataType | None:
        """What a column would be in polars, if polars can hold it. No row is read."""

    @abstractmethod
    def picked(self, positions: Mapping[str, int]) -> Query:
        """Columns under aliases. By position, since both engines parse names and ignore case.

        Their text groups, sorts and compares byte by byte, whatever its collation was. An Enum
        also comes as such text, under `as_text(alias)`.
        """

    @abstractmethod
    def uploaded(self, table: pl.DataFrame, like: Query) -> Query:
        """A small table in the engine. A column that `like` also has can be joined with it."""

    @abstractmethod
    def joined(self, left: Query, right: Query, on: Sequence[str], *, is_small: bool) -> Query:
        """A left join in which null keys are equal. `is_small` is said of the right side."""

    @abstractmethod
    def numbered(self, query: Query, name: str) -> Query:
        """With a column that tells the rows apart."""

    @abstractmethod
    def hashed(self, query: Query, name: str, columns: Sequence[str]) -> Query:
        """With a hash of some columns, as one of HASH_VALUES steps from 0 to 1."""

    @abstractmethod
    def with_seconds(self, query: Query, name: str, time: str) -> Query:
        """With the seconds from 1970 to a column of dates or times, as a float."""

    @abstractmethod
    def truncated(self, query: Query, name: str, time: str, grain: Grain) -> Query:
        """With the start of each time's step, as the grain's `start_of` gives it."""

    @abstractmethod
    def with_elements(self, query: Query, name: str, lists: Sequence[str]) -> Query:
        """Each row once for every distinct element of its lists, which are not null.

        The Boolean column `<name>_in_<list>` says whether a list holds the element.
        """

    @abstractmethod
    def with_shared_count(self, query: Query, name: str, first: str, second: str) -> Query:
        """With the number of distinct elements, neither null nor NaN, that two lists both hold."""

    @abstractmethod
    def drawn(self, query: Query, size: int) -> Query:
        """At most `size` rows, at random."""

    @abstractmethod
    def with_step(self, query: Query, place: str, step: int, edges: str, value: str) -> Query:
        """Move `place` on by `step` where the edge there, counted from 1, is at most `value`.

        `edges` holds numbers between commas: one literal is built far sooner than thousands.
        """

    def as_element(self, label: Any, lists: pl.DataType) -> Any:
        """A label as the lists that `picked` gives would hold it."""
        return label

    def collected(self, query: Query) -> pl.DataFrame:
        return query.collect("polars").to_native()

    def warn_if_used_up(self) -> None:  # noqa: B027
        """Called when the frame gave no rows, which may be because it was read before."""


def as_query(frame: Any) -> Query:
    query: Query = nw.from_native(frame)
    return query


def as_text(alias: str) -> str:
    return f"{alias}_text"


def polars_dtype(arrow_type: pa.DataType) -> pl.DataType | None:
    if pa.types.is_interval(arrow_type) or pa.types.is_union(arrow_type):
        return None
    if arrow_type.num_fields and not all(
        polars_dtype(arrow_type.field(index).type) for index in range(arrow_type.num_fields)
    ):
        return None
    return pl.Series(pa.nulls(0, arrow_type)).dtype
