"""Any table row for row, with each column written as its meaning asks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import polars as pl

from frame_metrics._analysis.comparing.comparison import COMPARE
from frame_metrics._analysis.comparing.leaderboard import LEADERBOARD
from frame_metrics._display.digits import Digits
from frame_metrics._display.metric_facts import MetricFacts
from frame_metrics._display.reading.differences import has_relative_differences
from frame_metrics._display.reading.kinds import OTHER
from frame_metrics._display.reading.requirements import with_requirements
from frame_metrics._display.reading.stored import Stored
from frame_metrics._display.reading.table import Table
from frame_metrics._display.signals import SIGNALS, urgent_rows
from frame_metrics._display.styled import words
from frame_metrics._display.styled.cutting import kept, which_are_kept
from frame_metrics._display.styled.listed_scores import ListedScores
from frame_metrics._display.styled.metrics import Metrics, Score, heading_of, scores_in
from frame_metrics._display.styled.plain_columns import holds_quantities, number_cells, text_cells
from frame_metrics._display.styled.reading import marks_of_totals, named_keys, numbers_of
from frame_metrics._display.styled.sheet import (
    MOST_COLUMNS,
    MOST_ROWS,
    Cell,
    Heading,
    Sheet,
    SheetColumn,
    on_cut,
)
from frame_metrics._display.worst import worst_rows
from frame_metrics._tables.kind import LABELS


class Listing:
    def __init__(self, whole: Stored, metrics: Metrics) -> None:
        self._height, self._metrics, self._kind = len(whole), metrics, whole.kind
        self._worst = worst_rows(whole, metrics.of_column) if self._height > MOST_ROWS else []
        self._signals = SIGNALS.get(self._kind.name)
        self._urgent = urgent_rows(whole) if self._height > MOST_ROWS else []
        # A total for each of many groups must leave room for the other rows.
        totals = (whole.keys_kept < len(whole.keys)).arg_true().tail(MOST_ROWS // 4).to_list()
        places = kept(self._height, MOST_ROWS, self._worst, [*totals, *self._urgent])
        self._whole, self._places = whole, places
        self._shown, self._cut_groups = whole.rows(places), _groups_outside(whole, places)
        self._frame = self._shown.frame
        self._keys = [key.to_list() for key in named_keys(self._shown)]
        self._names_metrics = bool(self._kind.scores) and whole.has("metric")
        if not self._names_metrics:
            metrics.require_among([metrics.unrecorded] if self._kind.scores else whole.columns)
        elif self._height:
            metrics.require_among(whole.frame.texts("metric").unique().sort().to_list())

    def sheet(self) -> Sheet:
        hidden = {*self._hidden()}
        names = [name for name in self._shown.columns if name not in hidden]
        if self._kind.scores:
            # On a narrow screen the answer should be in view, rather than the counts.
            names.sort(key=lambda name: name in self._kind.counts)
        if self._signals:
            # And a verdict or an alert should be, before the numbers behind it.
            first = (*self._kind.labels, self._signals.column)
            names.sort(key=lambda name: name not in first)
        keys = map(SheetColumn.of_texts, self._shown.keys, self._keys)
        parts = [str(heading_of(facts)) for facts in self._scores.metrics]
        notes = on_cut(MOST_ROWS, self._height, "rows", self._which_are_kept())
        if self._height and (explanation := words.EXPLANATIONS.get(self._kind.name)):
            notes += [explanation, *[words.RELATIVE] * any(self._scores.is_relative)]
        if self._baseline is not None:
            notes.append(f"The baseline is {self._baseline}.")
        return Sheet(
            [*keys, *map(self._column, names[:MOST_COLUMNS])],
            summaries=(self._shown.keys_kept < len(self._keys)).arg_true().to_list(),
            parts=parts if self._names_metrics else (),
            notes=notes,
            more_columns=len(names[MOST_COLUMNS:]),
            best_note=words.BETTER_OF_TWO if self._kind is COMPARE else words.BEST,
            empty_note=f"{self._kind.when_empty}.",
        )

    def texts(self, name: str) -> list[str]:
        """A column as the sheet has it, for a sentence that must quote the same digits."""
        return [cell.text for cell in self._column(name).cells]

    @cached_property
    def _scores(self) -> ListedScores:
        kind, height = self._kind, len(self._shown)
        names = filter(self._shown.has, (*kind.scores, *kind.differences, *kind.spreads))
        metrics = [self._metrics.unrecorded] * height
        if self._names_metrics:
            metrics = self._frame.texts("metric").to_list()
        return ListedScores(
            kind,
            {name: self._with_intervals(name) for name in names},
            [*map(self._metrics.facts, metrics)],
            [tuple(key[row] for key in self._keys) for row in range(height)],
            cut_groups=self._cut_groups,
            is_relative=self._relative_rows(),
        )

    def _relative_rows(self) -> list[bool]:
        if self._kind.name != "check":
            is_relative = self._kind is COMPARE and has_relative_differences(self._frame.data)
            return [is_relative] * len(self._shown)
        checks = Table.of_columns(self._whole, self._whole.declared)
        found = with_requirements(checks, self._metrics.facts).data["is_relative"]
        return found.gather(self._places).to_list()

    def _which_are_kept(self) -> str:
        if self._signals is None or not self._urgent:
            return which_are_kept(self._worst)
        if {*self._urgent} <= {*self._places}:
            return f"all {self._signals.noun}, and of the others {which_are_kept(self._worst)}"
        return f"the gravest of {self._signals.noun}, which are {len(self._urgent):,} in all"

    @cached_property
    def _baseline(self) -> str | None:
        """Where all rows have the same one."""
        if "baseline" not in self._shown.declared:
            return None
        names = self._frame.texts("baseline").unique()
        return names.item() if len(names) == 1 else None

    @cached_property
    def _matrix_digits(self) -> Digits:
        labels = self._shown.undeclared[:MOST_COLUMNS]
        counts = [count for name in labels for count in numbers_of(self._shown, name)]
        return MetricFacts("count", is_count=True).digits(counts)

    def _hidden(self) -> Iterator[str]:
        """The columns whose content is shown elsewhere, or that have none."""
        if self._keys:
            yield from marks_of_totals(self._shown)
        for name in self._shown.columns:
            yield from self._ends(name)
        for name in filter(self._shown.has, self._kind.on_request):
            if all(value is None for value in self._frame.objects(name)):
                yield name
        if self._names_metrics:
            yield "metric"
        if self._baseline is not None:
            yield "baseline"

    def _ends(self, name: str) -> Sequence[str]:
        ends = self._shown.interval_of(name)
        return ends if ends and holds_quantities(self._frame, name) else ()

    def _with_intervals(self, name: str) -> list[Score]:
        return scores_in(self._shown, [name, *self._ends(name)])

    def _column(self, name: str) -> SheetColumn:
        kind, heading = self._kind, self._heading(name)
        if name in kind.labels and name not in kind.answers:
            return SheetColumn.of_texts(name, self._frame.texts(name).to_list())
        if self._signals and name == self._signals.column:
            # Among dashes, the few alerts would be harder to find than among blanks.
            said = ["" if word is None else str(word) for word in self._frame.objects(name)]
            cells = [Cell(word, tone=self._signals.tones.get(word)) for word in said]
            return SheetColumn(heading, cells, is_text=True)
        if name in self._scores.columns:
            return SheetColumn(heading, self._with_first_ranks(self._scores.cells(name)))
        if name in kind.pair:
            pairs = zip(*(numbers_of(self._shown, side) for side in kind.pair), strict=True)
            place = kind.pair.index(name)
            return SheetColumn(heading, [Cell(Digits.of_pair(*p).text(p[place])) for p in pairs])
        if kind.pair and name in kind.shares:
            # Such rows are of all sizes, and the many small shares must not lengthen the large.
            texts = map(Digits(1, is_share=True).text, numbers_of(self._shown, name))
            return SheetColumn(heading, [*map(Cell, texts)])
        if LABELS in kind.layout:
            texts = map(self._matrix_digits.text, numbers_of(self._shown, name))
            return SheetColumn(Heading(name), [*map(Cell, texts)], spanner=Heading("predicted"))
        if name in kind.answers or not holds_quantities(self._frame, name):
            return SheetColumn(heading, text_cells(self._frame, name), is_text=True)
        facts = self._metrics.facts(name)
        if name in kind.shares:
            facts = MetricFacts(name, is_share=True, is_known=True)
        return SheetColumn(heading, number_cells(facts, self._with_intervals(name)))

    def _with_first_ranks(self, cells: Sequence[Cell]) -> Sequence[Cell]:
        """A leaderboard's ranks hold the direction, also where its metric is not named."""
        if self._kind is not LEADERBOARD:
            return cells
        ranks = numbers_of(self._shown, "rank")
        return [replace(cell, is_best=rank == 1) for cell, rank in zip(cells, ranks, strict=True)]

    def _heading(self, name: str) -> Heading:
        if name == "value" and self._kind.scores and not self._names_metrics:
            return heading_of(self._metrics.facts(self._metrics.unrecorded))
        if self._kind is OTHER or (name in self._shown.metrics and name not in words.COUNTS):
            return Heading(name)
        if name == "difference" and any(self._scores.is_relative):
            return Heading("relative difference")
        return Heading(words.HEADINGS.get(name, name.replace("_", " ")))


def _groups_outside(whole: Stored, places: Sequence[int]) -> set[tuple[str, ...]]:
    """The keys of the rows that are not at these places."""
    if len(places) == len(whole):
        return set()
    keys = pl.DataFrame({str(place): key for place, key in enumerate(named_keys(whole))})
    others = keys.filter(~pl.int_range(pl.len()).is_in(places))
    return {*others.unique().rows()} if whole.keys else {()}
