"""Any table row for row, with each column written as its meaning asks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from frame_metrics._display.digits import Digits
from frame_metrics._display.metric_facts import MetricFacts
from frame_metrics._display.reading.stored import Stored
from frame_metrics._display.styled import words
from frame_metrics._display.styled.listed_scores import ListedScores
from frame_metrics._display.styled.metrics import Metrics, Score, heading_of
from frame_metrics._display.styled.plain_columns import holds_quantities, number_cells, text_cells
from frame_metrics._display.styled.reading import (
    has_levels,
    keys_kept,
    labels_of,
    named_keys,
    numbers_of,
    rows_of,
    values_of,
)
from frame_metrics._display.styled.roles import ROLES, Roles
from frame_metrics._display.styled.sheet import (
    MOST_COLUMNS,
    MOST_ROWS,
    Cell,
    Column,
    Heading,
    Sheet,
    cut_note,
)


def listed(stored: Stored, metrics: Metrics) -> Sheet:
    return _Listing(stored, metrics).sheet()


class _Listing:
    def __init__(self, whole: Stored, metrics: Metrics) -> None:
        self._height, self._metrics = len(whole.frame), metrics
        self._frame = rows_of(whole.frame, range(min(self._height, MOST_ROWS)))
        self._stored = replace(whole, frame=self._frame)
        self._roles = ROLES.get(whole.kind, Roles())
        self._own: list[str] = list(self._frame.columns[whole.n_keys :])
        self._kept = keys_kept(self._stored)
        self._keys = [own.to_list() for own in named_keys(self._stored, self._kept)]
        self._names_metrics = bool(self._roles.scores) and whole.has("metric")
        if not self._names_metrics:
            metrics.require_among([metrics.unrecorded] if self._roles.scores else self._own)
        elif self._height:
            metrics.require_among(labels_of(whole.frame["metric"]).unique().sort().to_list())

    def sheet(self) -> Sheet:
        hidden = {*self._hidden()}
        names = [name for name in self._own if name not in hidden]
        if self._roles.scores:
            # On a narrow screen the answer should be in view, rather than the counts.
            names.sort(key=lambda name: name in words.COUNTS)
        keys = map(Column.of_texts, self._stored.keys, self._keys)
        parts = [str(heading_of(own)) for own in self._scores.metrics]
        return Sheet(
            [*keys, *map(self._column, names[:MOST_COLUMNS])],
            summaries=(self._kept < self._stored.n_keys).arg_true().to_list(),
            parts=parts if self._names_metrics else (),
            notes=[*self._notes()],
            more_columns=len(names[MOST_COLUMNS:]),
            best_note=words.BETTER_OF_TWO if self._stored.kind == "compare" else words.BEST,
        )

    @cached_property
    def _scores(self) -> ListedScores:
        roles, height = self._roles, len(self._frame)
        names = [name for name in (*roles.scores, *roles.differences) if name in self._own]
        metrics = [self._metrics.unrecorded] * height
        if self._names_metrics:
            metrics = labels_of(self._frame["metric"]).to_list()
        return ListedScores(
            roles,
            {name: self._with_intervals(name) for name in names},
            [*map(self._metrics.facts, metrics)],
            [tuple(key[row] for key in self._keys) for row in range(height)],
            is_cut=height < self._height,
        )

    @cached_property
    def _baseline(self) -> str | None:
        """Where all rows have the same one."""
        if self._stored.kind != "compare":
            return None
        names = labels_of(self._frame["baseline"]).unique()
        return names.item() if len(names) == 1 else None

    @cached_property
    def _matrix_digits(self) -> Digits:
        labels = [name for name in self._own if name not in self._roles.labels][:MOST_COLUMNS]
        counts = [count for name in labels for count in numbers_of(self._frame[name])]
        return MetricFacts("count", is_count=True).digits(counts)

    def _hidden(self) -> Iterator[str]:
        """The columns whose content is shown elsewhere, or that have none."""
        if self._stored.n_keys:
            yield from ["is_total", *["level"] * has_levels(self._stored)]
        for name in self._own:
            yield from self._ends(name)
        for name in self._roles.optional:
            if name in self._own and all(own is None for own in values_of(self._frame[name])):
                yield name
        if self._names_metrics:
            yield "metric"
        if self._baseline is not None:
            yield "baseline"

    def _notes(self) -> Iterator[str]:
        if self._height > MOST_ROWS:
            yield cut_note(MOST_ROWS, self._height, "rows")
        if self._baseline is not None:
            yield f"The baseline is {self._baseline}."

    def _ends(self, name: str) -> Sequence[str]:
        ends = ("low", "high") if name == self._roles.estimate else (f"{name}_low", f"{name}_high")
        if not all(own in self._frame.columns and own in self._own for own in ends):
            return ()
        return ends if all(holds_quantities(own, self._frame[own]) for own in (name, *ends)) else ()

    def _with_intervals(self, name: str) -> list[Score]:
        return [*map(Score, *(numbers_of(self._frame[own]) for own in (name, *self._ends(name))))]

    def _column(self, name: str) -> Column:
        roles, column, heading = self._roles, self._frame[name], self._heading(name)
        if name in roles.labels:
            return Column.of_texts(name, labels_of(column).to_list())
        if name in self._scores.columns:
            return Column(heading, self._with_first_ranks(self._scores.cells(name)))
        if self._stored.kind == "confusion_matrix_wide":
            cells = [Cell(self._matrix_digits.text(count)) for count in numbers_of(column)]
            return Column(Heading(name), cells, spanner=Heading("predicted"))
        if name in roles.groups or not holds_quantities(name, column):
            return Column(heading, text_cells(column), is_text=True)
        facts = self._metrics.facts(name)
        if name in roles.shares:
            facts = MetricFacts(name, is_share=True, is_known=True)
        return Column(heading, number_cells(facts, self._with_intervals(name)))

    def _with_first_ranks(self, cells: Sequence[Cell]) -> Sequence[Cell]:
        """A leaderboard's ranks hold the direction, also where its metric is not named."""
        if self._stored.kind != "leaderboard":
            return cells
        ranks = numbers_of(self._frame["rank"])
        return [replace(cell, is_best=rank == 1) for cell, rank in zip(cells, ranks, strict=True)]

    def _heading(self, name: str) -> Heading:
        if name == "value" and self._roles.scores and not self._names_metrics:
            return heading_of(self._metrics.facts(self._metrics.unrecorded))
        is_metric = (
            any(own.name == name for own in self._stored.metrics) and name not in words.COUNTS
        )
        if self._stored.kind == "other" or is_metric:
            return Heading(name)
        if name == "difference" and self._scores.is_relative:
            return Heading("relative difference")
        return Heading(words.HEADINGS.get(name, name.replace("_", " ")))
