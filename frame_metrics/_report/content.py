"""What a report says, apart from how it is computed and how it is shown. All text is plain."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

if TYPE_CHECKING:
    from great_tables import GT

    from frame_metrics._display.drawing.canvas import Chart

FindingKind: TypeAlias = Literal[
    "bias",
    "slope",
    "beaten",
    "noise",
    "best",
    "baseline",
    "change",
    "class",
    "too good",
    "clusters",
    "data",
]


@dataclass(frozen=True)
class Exhibit:
    """One piece of evidence: a table, a chart or both, with the call that gives it."""

    # Unique in a report, and the table's key in `Report.tables`. It may hold a caller's names.
    name: str
    title: str
    # Python source of one or more lines.
    call: str
    # How to read it.
    note: str = ""
    # The call's result, as a frame of the caller's kind.
    table: Any = None
    # These two are run when the page is written. Either may raise a `MetricsError`, as for too
    # many facets, and the page then gives its message in that place.
    styled: Callable[[], GT] | None = None
    chart: Callable[..., Chart] | None = None


@dataclass(frozen=True)
class Finding:
    sentence: str
    # The name of the exhibit that supports it.
    evidence: str
    kind: FindingKind
    # A fault asks for a change to a model or to the data. Any other finding is a note.
    is_fault: bool = False
    model: str | None = None
    # A slice, a group worded as a slice, or a span of time.
    where: str | None = None
    # The share of the model's loss that mending this would remove.
    gain: float | None = None
    # The model that does better there.
    rival: str | None = None

    @property
    def level(self) -> str:
        return "fault" if self.is_fault else "note"


@dataclass(frozen=True)
class Section:
    # Such as "Which model is best?".
    question: str
    # A sentence or two, which may be empty.
    answer: str
    exhibits: Sequence[Exhibit]


@dataclass(frozen=True)
class Content:
    title: str
    # What was scored, such as {"Task": "regression", "Rows": "61,921"}.
    facts: Mapping[str, str]
    findings: Sequence[Finding]
    # How the findings were tested.
    method: str
    sections: Sequence[Section]
    # Each part that the report lacks, with the reason.
    left_out: Mapping[str, str] = field(default_factory=dict)
    # Python source that the exhibits' calls assume, such as the imports.
    preamble: str = ""
    # The findings, as a frame of the caller's kind.
    findings_table: Any = None
    # What stands in place of the faults if there is none.
    all_clear: str = "No fault was found."
    # Why the searches may have missed a fault.
    caveats: Sequence[str] = ()

    @property
    def faults(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.is_fault]

    @property
    def notes(self) -> list[Finding]:
        return [finding for finding in self.findings if not finding.is_fault]
