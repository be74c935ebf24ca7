"""A report while it is written."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from frame_metrics._core.errors import MetricsError
from frame_metrics._display.digits import SIGNS_IN_ASCII
from frame_metrics._report.answer import Answer
from frame_metrics._report.columns import UNNAMED
from frame_metrics._report.content import Exhibit, Finding, Section


@dataclass
class Draft:
    findings: list[Finding] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    # One model's scores by each key, for the checks of the data.
    groups: list[Answer] = field(default_factory=list)

    def find(self, sentence: str, evidence: Exhibit, *, is_warning: bool = False) -> str:
        sentence = sentence.replace("t", "T", 1) if sentence.startswith(UNNAMED) else sentence
        sentence = sentence.translate(SIGNS_IN_ASCII)
        self.findings.append(Finding(sentence, evidence.name, is_warning))
        return sentence

    def add(self, question: str, sentences: list[str], exhibits: list[Exhibit]) -> None:
        if exhibits:
            self.sections.append(Section(question, " ".join(sentences), exhibits))

    @contextmanager
    def if_possible(self, what: str) -> Iterator[None]:
        """For a part that some frames or metrics refuse. The report then says why it lacks it."""
        try:
            yield
        except MetricsError as error:
            self.left_out[what] = str(error)
