"""The order of a report's findings, and their table."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import polars as pl

from frame_metrics._report.content import Finding

COLUMNS = ["level", "kind", "model", "where", "sentence"]


def recommended(findings: Sequence[Finding]) -> str | None:
    return next((finding.model for finding in findings if finding.kind == "best"), None)


def in_order(findings: Sequence[Finding]) -> list[Finding]:
    """The faults by their gain, then the best model, then the other notes.

    A gain is a share of one model's loss, so a hopeless rival has the largest. The recommended
    model's faults therefore come before those of the others. A fault of the data, or one without
    a gain such as a leak, puts the rest in doubt, and so comes first.
    """
    best = recommended(findings)

    def place(finding: Finding) -> tuple[bool, bool, bool, float]:
        is_of_a_rival = best is not None and finding.model not in (None, best)
        if not finding.is_fault:
            return True, finding.kind != "best", is_of_a_rival, 0
        gain = math.inf if finding.gain is None else finding.gain
        return False, finding.kind != "data", is_of_a_rival, -gain

    return sorted(findings, key=place)


def table_of(findings: Sequence[Finding], like: object) -> Any:
    """A pandas or polars frame, as `like` is."""
    rows = [[getattr(finding, column) for column in COLUMNS] for finding in findings]
    table = pl.DataFrame(rows, dict.fromkeys(COLUMNS, pl.String), orient="row")
    return table if isinstance(like, pl.DataFrame) else table.to_pandas()
