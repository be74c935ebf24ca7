"""What a report says, apart from how it is computed and how it is shown. All text is plain."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from great_tables import GT

    from frame_metrics._display.drawing.canvas import Chart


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
    chart: Callable[[], Chart] | None = None


@dataclass(frozen=True)
class Finding:
    sentence: str
    # The name of the exhibit that supports it.
    evidence: str
    # Whether it tells of a fault in the model or the data.
    is_warning: bool = False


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
