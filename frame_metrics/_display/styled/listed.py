"""Any table row for row, with each column written as its meaning asks."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from frame_metrics._display.digits import Digits
from frame_metrics._display.metric_facts import MetricFacts
from frame_metrics._display.stored import Stored
from frame_metrics._display.styled import words
from frame_metrics._display.styled.metrics import Metrics, Score, best_of, heading_of
from frame_metrics._display.styled.plain_columns import holds_quantities, number_cells, text_cells
from frame_metrics._display.styled.reading import (
    has_levels,
    keys_kept,
    labels_of,
    named_keys,
    numbers_of,
    rows_of,
)
from frame_metrics._display.styled.roles import ROLES, Roles
from frame_metrics._display.styled.sheet import MOST_ROWS, Cell, Column, Heading, Sheet, cut_note


def listed(stored: Stored, metrics: Metrics) -> Sheet:
    height = len(stored.frame)
    shown = replace(stored, frame=rows_of(stored.frame, range(min(height, MOST_ROWS))))
    sheet = _Listing(shown, metrics).sheet()
    notes = [cut_note(MOST_ROWS, height, "rows")] * (height > MOST_ROWS)
    return replace(sheet, notes=[*notes, *sheet.notes])


class _Listing:
    def __init__(self, stored: Stored, metrics: Metrics) -> None:
        self._stored, self._frame, self._metrics = stored, stored.frame, metrics
        self._roles = ROLES.get(stored.kind, Roles())
        self._own: list[str] = list(self._frame.columns[stored.n_keys :])
        self._kept = keys_kept(stored)
        self._keys = [own.to_list() for own in named_keys(stored, self._kept)]
        self._names_metrics = bool(self._roles.scores) and stored.has("metric")
        # Each row's metric, where the columns of scores are not named after it.
        self._row_metrics: list[str] = [metrics.unrecorded] * len(self._frame)
        if self._names_metrics:
            self._row_metrics = labels_of(self._frame["metric"]).to_list()

    def sheet(self) -> Sheet:
        if self._names_metrics:
            self._metrics.require_among(self._row_metrics or [*self._metrics.directions])
        else:
            self._metrics.require_among(
                [self._metrics.unrecorded] if self._roles.scores else self._own
            )
        keys = map(Column.of_texts, self._stored.keys, self._keys)
        hidden = {*self._hidden()}
        columns = [*keys, *(self._column(name) for name in self._own if name not in hidden)]
        summaries = (self._kept < self._stored.n_keys).arg_true().to_list()
        return Sheet(columns, summaries, notes=[*self._notes()])

    def _hidden(self) -> Iterator[str]:
        """The columns whose content is shown elsewhere, or that have none."""
        if self._stored.n_keys:
            yield from ["is_total", *["level"] * has_levels(self._stored)]
        for name in self._own:
            yield from self._ends(name)
        for name in self._roles.optional:
            if name in self._own and {*labels_of(self._frame[name])} == {"(missing)"}:
                yield name
        if self._baseline() is not None:
            yield "baseline"

    def _notes(self) -> Iterator[str]:
        if (baseline := self._baseline()) is not None:
            yield f"The baseline is {baseline}."

    def _baseline(self) -> str | None:
        names = {*labels_of(self._frame["baseline"])} if self._stored.kind == "compare" else {*()}
        return names.pop() if len(names) == 1 else None

    def _ends(self, name: str) -> Sequence[str]:
        ends = ("low", "high") if name == self._roles.estimate else (f"{name}_low", f"{name}_high")
        are_numbers = (
            own in self._own and holds_quantities(own, self._frame[own]) for own in (name, *ends)
        )
        return ends if all(are_numbers) else ()

    def _scores(self, name: str) -> list[Score]:
        return [*map(Score, *(numbers_of(self._frame[own]) for own in (name, *self._ends(name))))]

    def _column(self, name: str) -> Column:
        roles, column, heading = self._roles, self._frame[name], self._heading(name)
        if name in roles.labels:
            return replace(Column.of_texts("", labels_of(column).to_list()), heading=heading)
        if name == "metric" and self._names_metrics:
            named = [heading_of(self._metrics.facts(own)) for own in self._row_metrics]
            return Column.of_texts(
                name, [str(own) if roles.has_best else own.text for own in named]
            )
        if name in roles.scores:
            return Column(heading, self._score_cells(name))
        if name in roles.differences:
            return Column(heading, self._difference_cells(name))
        if self._stored.kind == "confusion_matrix_wide":
            counts = MetricFacts("count", is_count=True, is_known=True)
            every = [
                n
                for own in self._own
                if own not in roles.labels
                for n in numbers_of(self._frame[own])
            ]
            cells = [Cell(text) for text in map(counts.digits(every).text, numbers_of(column))]
            return Column(Heading(name), cells, spanner=Heading("predicted"))
        if name in roles.groups or not holds_quantities(name, column):
            return Column(heading, text_cells(column), is_text=True)
        facts = self._metrics.facts(name)
        if name in roles.shares:
            facts = MetricFacts(name, is_share=True, is_known=True)
        return Column(heading, number_cells(facts, self._scores(name)))

    def _heading(self, name: str) -> Heading:
        if name == "value" and self._roles.scores and not self._names_metrics:
            return heading_of(self._metrics.facts(self._metrics.unrecorded))
        if self._stored.kind == "other" or self._metrics.facts(name).is_known:
            return Heading(name)
        if name in (own.name for own in self._stored.metrics):
            return Heading(name)
        if name == "difference" and self._is_relative():
            return Heading("relative difference")
        return Heading(words.HEADINGS.get(name, name.replace("_", " ")))

    def _score_cells(self, name: str) -> list[Cell]:
        """All the scores of one metric have the same digits, in whichever column they are."""
        scores = {own: self._scores(own) for own in self._roles.scores if own in self._own}
        cells = {}
        for metric, rows in _places(self._row_metrics).items():
            facts, contests = self._metrics.facts(metric), self._contests(rows)
            rivals = [[scores[own][row].value for own, row in contest] for contest in contests]
            numbers = [number for own in scores.values() for row in rows for number in own[row]]
            digits, best = facts.digits(numbers, rivals), set[tuple[str, int]]()
            for contest, values in zip(contests, rivals, strict=True):
                marks = best_of(facts, values) if self._roles.has_best else ()
                best.update(
                    place for place, is_best in zip(contest, marks, strict=False) if is_best
                )
            cells |= {
                row: scores[name][row].cell(digits, is_best=(name, row) in best) for row in rows
            }
        if self._stored.kind == "leaderboard":
            # Its ranks hold the direction, also where the metric is not named.
            ranks = numbers_of(self._frame["rank"])
            cells = {row: replace(cell, is_best=ranks[row] == 1) for row, cell in cells.items()}
        return [cells[row] for row in sorted(cells)]

    def _contests(self, rows: Sequence[int]) -> list[list[tuple[str, int]]]:
        """The scores that a reader compares with each other, each as its column and row."""
        rivals = self._roles.rivals
        if len(rivals) > 1:
            return [[(name, row) for name in rivals] for row in rows]
        groups = _places([tuple(key[row] for key in self._keys) for row in rows])
        return [
            [(name, rows[place]) for place in own] for own in groups.values() for name in rivals
        ]

    def _difference_cells(self, name: str) -> list[Cell]:
        scores, cells, is_relative = self._scores(name), {}, self._is_relative()
        for metric, rows in _places(self._row_metrics).items():
            numbers = [number for row in rows for number in scores[row]]
            digits, unit = self._metrics.facts(metric).digits(numbers), "\N{NO-BREAK SPACE}points"
            if is_relative:
                digits, unit = Digits.fitting(numbers, is_share=True), "%"
            signed = self._roles.are_signed
            cells |= {row: scores[row].cell(digits, signed=signed, unit=unit) for row in rows}
        return [cells[row] for row in sorted(cells)]

    def _is_relative(self) -> bool:
        """`compare` does not record `relative=True`, but its numbers tell."""
        if self._stored.kind != "compare":
            return False
        columns = (
            numbers_of(self._frame[own]) for own in ("value", "baseline_value", "difference")
        )
        misses = [
            (abs(gap - (value - base)), abs(gap - (value - base) / abs(base)))
            for value, base, gap in zip(*columns, strict=True)
            if value is not None and base and gap and math.isfinite(value - base)
        ]
        return sum(relative for _, relative in misses) < sum(absolute for absolute, _ in misses)


def _places(values: Sequence[Hashable]) -> dict[Any, list[int]]:
    places = defaultdict(list)
    for place, value in enumerate(values):
        places[value].append(place)
    return places
