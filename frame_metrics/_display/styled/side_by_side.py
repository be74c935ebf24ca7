"""Lay a grid of scores out, with the models side by side and as few columns as may be."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from statistics import median

from frame_metrics._display.digits import NO_ANSWER
from frame_metrics._display.metric_facts import MetricFacts
from frame_metrics._display.styled import words
from frame_metrics._display.styled.cutting import kept, which_are_kept
from frame_metrics._display.styled.grid import Grid, Row
from frame_metrics._display.styled.metrics import Metrics, best_of, heading_of
from frame_metrics._display.styled.sheet import (
    MOST_COLUMNS,
    MOST_ROWS,
    Cell,
    Heading,
    Sheet,
    SheetColumn,
    on_cut,
)
from frame_metrics._tables.kind import TableKind

# With more columns of scores than this, each metric gets a part of the table instead. A column
# with intervals counts for more, as it is wider.
MOST_ABREAST, WITH_INTERVALS = 6, 1.5
# For more models than this, n is given as a range.
MOST_LISTED = 4


def side_by_side(grid: Grid, metrics: Metrics) -> Sheet:
    metrics.require_among(grid.metrics)
    n_models, n_metrics = len(grid.models), len(grid.metrics)
    has_intervals = any(score.low is not None for score in grid.scores.values())
    width = n_models * n_metrics * (WITH_INTERVALS if has_intervals else 1)
    has_parts = min(n_models, n_metrics) > 1 and width > MOST_ABREAST
    if has_parts:
        grid = grid.shortened(max(MOST_ROWS // n_metrics, 1))
    layout = _Layout(grid, metrics)
    if grid.row_headings:
        sheet = layout.metrics_in_parts() if has_parts else layout.metrics_abreast()
    elif n_models > n_metrics:
        sheet = layout.models_as_rows()
    else:
        sheet = layout.metrics_as_rows()
    return replace(sheet, notes=[*sheet.notes, *layout.notes()])


def _facts(kind: TableKind, name: str, metrics: Metrics) -> MetricFacts:
    """Cells that hold no scores hold shares, or else counts of the labels that run across."""
    if kind.cell is None or kind.cell in kind.scores:
        return metrics.facts(name)
    if kind.cell in kind.shares:
        return MetricFacts(name, is_share=True)
    return MetricFacts(kind.across or name, is_count=True)


def _cells(grid: Grid, metric: str, facts: MetricFacts) -> dict[Row, list[Cell]]:
    """For each row, a cell for each model."""
    scores = {row: grid.rivals(row, metric) for row in grid.rows}
    values = {row: [score.value for score in rivals] for row, rivals in scores.items()}
    numbers = [number for rivals in scores.values() for score in rivals for number in score]
    # Beside an interval, digits that only tell two close models apart are noise.
    has_intervals = any(score.low is not None for rivals in scores.values() for score in rivals)
    digits = facts.digits(numbers, () if has_intervals else values.values())
    return {
        row: [
            score.cell(digits, is_best=is_best)
            for score, is_best in zip(rivals, best_of(facts, values[row]), strict=True)
        ]
        for row, rivals in scores.items()
    }


class _Layout:
    def __init__(self, grid: Grid, metrics: Metrics) -> None:
        self.grid = grid
        self.facts = {name: _facts(grid.kind, name, metrics) for name in grid.metrics}
        self.cells = {name: _cells(grid, name, facts) for name, facts in self.facts.items()}

    def models_as_rows(self) -> Sheet:
        (row,), (places, notes) = self.grid.rows, self._few_models(MOST_ROWS)
        models = [self.grid.models[place] for place in places]
        columns = [SheetColumn.of_texts("model", models)]
        for name, facts in self.facts.items():
            cells = [self.cells[name][row][place] for place in places]
            columns.append(SheetColumn(heading_of(facts), cells))
        for name in self.grid.counts:
            cells = [self._count(name, row, [model]) for model in models]
            columns.append(SheetColumn(Heading(words.COUNTS[name]), cells))
        return Sheet(columns, notes=notes)

    def metrics_as_rows(self) -> Sheet:
        (row,), counts = self.grid.rows, self.grid.counts
        names = [Cell(name, hint=facts.better) for name, facts in self.facts.items()]
        stub = [*names, *(Cell(words.COUNTS[name]) for name in counts)]
        columns = [SheetColumn(Heading("metric"), stub, is_text=True)]
        for place, model in enumerate(self.grid.models):
            cells = [by_row[row][place] for by_row in self.cells.values()]
            cells += [self._count(name, row, [model]) for name in counts]
            columns.append(SheetColumn(Heading(model or "value"), cells))
        return Sheet(columns, summaries=range(len(names), len(names) + len(counts)))

    def metrics_abreast(self) -> Sheet:
        rows, scores, (places, notes) = self.grid.rows, [], self._few_models(self._room)
        for name, facts in self.facts.items():
            for place in places:
                model = self.grid.models[place]
                cells, heading = [self.cells[name][row][place] for row in rows], heading_of(facts)
                if self.grid.models == [""]:
                    scores.append(SheetColumn(heading, cells))
                else:
                    scores.append(SheetColumn(Heading(model), cells, spanner=heading))
        return replace(self._around(scores, rows), notes=notes)

    def metrics_in_parts(self) -> Sheet:
        rows, (places, notes) = self.grid.rows, self._few_models(self._room)
        lines = [by_row[row] for by_row in self.cells.values() for row in rows]
        scores = [
            SheetColumn(Heading(self.grid.models[place]), [line[place] for line in lines])
            for place in places
        ]
        parts = [str(heading_of(facts)) for facts in self.facts.values() for _ in rows]
        return replace(self._around(scores, [*rows] * len(self.facts)), parts=parts, notes=notes)

    def notes(self) -> Iterable[str]:
        grid = self.grid
        yield from on_cut(len(grid.rows), grid.n_rows, "rows", which_are_kept(grid.worst))
        if any(row.is_summary for row in grid.rows) and "is_total" in grid.kind.columns:
            yield words.TOTALS
        sizes = [name for name in words.SIZES if name in grid.counts]
        if any(self._differ(name, row) for name in sizes for row in grid.rows):
            yield words.DIFFERENT_ROWS
            if grid.row_headings and len(grid.models) <= MOST_LISTED:
                yield words.IN_ORDER

    @property
    def _room(self) -> int:
        """How many columns the keys and the counts leave for models."""
        return max(MOST_COLUMNS - len(self.grid.row_headings) - len(self.grid.counts), 1)

    def _few_models(self, most: int) -> tuple[list[int], list[str]]:
        """The places of the models that are shown, and a note if those are not all."""
        count = len(self.grid.models)
        ranked = self._models_from_worst() if count > most else []
        places = kept(count, most, [*chain.from_iterable(zip(ranked, ranked[::-1], strict=True))])
        which = "the first, the best and the worst" if ranked else "the first"
        return places, on_cut(len(places), count, "models", which)

    def _models_from_worst(self) -> list[int]:
        """By their median in the first metric that has a better side."""
        medians = {}
        for name in [name for name, facts in self.facts.items() if facts.better][:1]:
            by_row = (self.grid.rivals(row, name) for row in self.grid.rows)
            for place, scores in enumerate(zip(*by_row, strict=True)):
                if values := [score.value for score in scores if score.value is not None]:
                    medians[place] = median(map(self.facts[name].as_loss, values))
        return sorted(medians, key=medians.__getitem__, reverse=True)

    def _around(self, scores: Sequence[SheetColumn], rows: Sequence[Row]) -> Sheet:
        """The keys go before the scores, and the counts after them."""
        keys = [
            SheetColumn.of_texts(heading, [row.labels[place] for row in rows])
            for place, heading in enumerate(self.grid.row_headings)
        ]
        counts = [
            SheetColumn(
                Heading(words.COUNTS[name]), [self._shared_count(name, row) for row in rows]
            )
            for name in self.grid.counts
        ]
        summaries = [place for place, row in enumerate(rows) if row.is_summary]
        return Sheet([*keys, *scores, *counts], summaries)

    def _shared_count(self, name: str, row: Row) -> Cell:
        models = self.grid.models
        if name in words.SIZES and self._differ(name, row) and len(models) <= MOST_LISTED:
            return Cell(" / ".join(self._count(name, row, [model]).text for model in models))
        return self._count(name, row, models)

    def _differ(self, name: str, row: Row) -> bool:
        return len({*self._numbers(name, row, self.grid.models)}) > 1

    def _numbers(self, name: str, row: Row, models: Sequence[str]) -> list[float]:
        places = (place for model in models for place in self.grid.places.get((row, model), ()))
        counts = (self.grid.counts[name][place] for place in places)
        return [count for count in counts if count is not None]

    def _count(self, name: str, row: Row, models: Sequence[str]) -> Cell:
        if not (numbers := self._numbers(name, row, models)):
            return Cell(NO_ANSWER)
        ends = min(numbers), max(numbers)
        digits = MetricFacts(name, is_count=True).digits(ends)
        return Cell(" to ".join(dict.fromkeys(map(digits.text, ends))))
