"""A report while it is written, one section after another."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from frame_metrics._catalog.metric import MetricSpec
from frame_metrics._core.errors import MetricsError, MetricsWarning
from frame_metrics._display.digits import SIGNS_IN_ASCII
from frame_metrics._report.answer import Answer
from frame_metrics._report.calls import Calls
from frame_metrics._report.columns import UNNAMED
from frame_metrics._report.content import Exhibit, Finding, FindingKind, Section


@dataclass
class Draft:
    calls: Calls
    findings: list[Finding] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    # One model's scores by each key, for the checks of the data.
    groups: list[Answer] = field(default_factory=list)
    # Each key and group in which that model lacks most of its predictions.
    unpredicted: set[tuple[object, str]] = field(default_factory=set)
    # What the first scoring warned of.
    warnings: list[str] = field(default_factory=list)
    # Why the searches may have missed a fault.
    caveats: list[str] = field(default_factory=list)
    # The section that is being written.
    sentences: list[str] = field(default_factory=list)
    exhibits: list[Exhibit] = field(default_factory=list)

    def show(
        self,
        name: str,
        title: str,
        answer: Answer,
        note: str = "",
        *,
        shown: Answer | None = None,
        is_drawn: bool = False,
        metric: MetricSpec | None = None,
        lines: bool | None = None,
    ) -> Exhibit:
        """Add a table, or its `shown` rows. `metric` and `lines` are as for `fm.plot`.

        If those rows are drawn, the table is folded under their chart, and keeps the others too.
        """
        rows, source = (answer if shown is None else shown).table, self.calls.source
        table = answer.table if is_drawn else rows
        kwargs = {} if metric is None else {"metric": metric}
        of_chart = kwargs if lines is None else {**kwargs, "lines": lines}
        functions = {**({"fm.plot": of_chart} if is_drawn else {}), "fm.style": kwargs}
        variable = source.written(object(), "table")
        calls = [source.statement(name, [variable], given) for name, given in functions.items()]
        call = "\n".join([answer.call, *calls])
        chart = partial(self.calls.plot, rows, **of_chart) if is_drawn else None
        styled = partial(self.calls.style, table, **kwargs) if len(table) else None
        note = note or ("" if len(table) else "Nothing was found, so the table has no rows.")
        self.exhibits.append(Exhibit(name, title, call, note, answer.table, styled, chart))
        return self.exhibits[-1]

    def mark(self, over_time: Exhibit, changes: Answer) -> None:
        """Mark a table of `changes` on the chart of an exhibit of scores by period."""
        assert over_time.chart is not None
        call = over_time.call.replace("\nfm.plot(table", "\nfm.plot(table, changes=changes")
        place = [exhibit.name for exhibit in self.exhibits].index(over_time.name)
        self.exhibits[place] = replace(
            over_time,
            call=f"changes{changes.call.removeprefix('table')}\n{call}",
            chart=partial(over_time.chart, changes=changes.table),
        )

    def draw(self, title: str, method: str, note: str, *args: object, **keywords: Any) -> None:
        """Add a chart of the frame, if it can be drawn."""
        with self.if_possible(title):
            chart, call = self.calls.chart(method, *args, **keywords)
            self.exhibits.append(Exhibit(method, title, call, note, chart=lambda: chart))

    def say(self, sentence: str) -> None:
        self.sentences.append(sentence)

    def find(
        self,
        sentence: str,
        evidence: Exhibit,
        *,
        kind: FindingKind,
        is_fault: bool = False,
        model: str | None = None,
        where: str | None = None,
        gain: float | None = None,
        rival: str | None = None,
        is_said: bool = True,
    ) -> None:
        """Add a finding. If it `is_said`, it is also part of its section's answer."""
        sentence = sentence.replace("t", "T", 1) if sentence.startswith(UNNAMED) else sentence
        sentence = sentence.translate(SIGNS_IN_ASCII)
        finding = Finding(sentence, evidence.name, kind, bool(is_fault), model, where, gain, rival)
        self.findings.append(finding)
        if is_said:
            self.say(sentence)

    def has_found(self, kind: FindingKind, model: str, where: str | None) -> bool:
        return (kind, model, where) in [(one.kind, one.model, one.where) for one in self.findings]

    def end_section(self, question: str) -> None:
        if self.exhibits:
            self.sections.append(Section(question, " ".join(self.sentences), self.exhibits))
        self.sentences, self.exhibits = [], []

    @contextmanager
    def at_the_front(self) -> Iterator[None]:
        """For a section that is read first, but must know what the others found."""
        n_findings, n_sections = len(self.findings), len(self.sections)
        yield
        self.findings = self.findings[n_findings:] + self.findings[:n_findings]
        self.sections = self.sections[n_sections:] + self.sections[:n_sections]

    @contextmanager
    def if_possible(self, what: str) -> Iterator[None]:
        """For a part that some frames or metrics refuse. The report then says why it lacks it."""
        try:
            yield
        except MetricsError as error:
            self.left_out[what] = str(error)

    @contextmanager
    def searching(self, what: str) -> Iterator[None]:
        """For a search. If it is refused or warns, finding no fault says little."""
        with recorded_warnings() as messages, self.if_possible(what):
            yield
        if what in self.left_out:
            self.caveats.append(f"{what} is left out: {self.left_out[what]}")
        for message in dict.fromkeys(messages):
            if message not in self.warnings:
                self.caveats.append(f"{what} warns that {message}")
                self.say(self.caveats[-1])


@contextmanager
def recorded_warnings() -> Iterator[list[str]]:
    """Hold back the library's warnings. Most are about calls that the report chose to make."""
    messages: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", MetricsWarning)
        yield messages
    for found in caught:
        if found.category is MetricsWarning:
            messages.append(str(found.message))
        else:
            warnings.warn_explicit(found.message, found.category, found.filename, found.lineno)
