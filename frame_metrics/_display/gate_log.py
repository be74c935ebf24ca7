"""The rows of `check` that keep a gate closed, as lines for a test log."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

from frame_metrics._analysis.gates.table import CHECK
from frame_metrics._analysis.gates.verdicts import FEWEST_ROWS
from frame_metrics._core.errors import MetricsError, listing
from frame_metrics._display.digits import SIGNS_IN_ASCII, Digits
from frame_metrics._display.metric_facts import MetricFacts, facts_of
from frame_metrics._display.reading.recognition import recognise
from frame_metrics._display.reading.requirements import with_requirements
from frame_metrics._display.reading.table import Table
from frame_metrics._tables.skipping import percent

MOST_LINES = 20
# A smaller share of skipped rows would read as 0%.
NOTABLE_SKIPS = 0.005


def objections(result: object, accepted: Collection[str]) -> str:
    """Empty if every verdict is accepted."""
    stored = recognise(result)
    if stored.kind is not CHECK:
        raise MetricsError(
            f"require takes the table of check, which has the columns {listing(CHECK.required)}."
        )
    if not len(stored):
        return "the table has no checks, so nothing has passed."
    table = with_requirements(Table.of_columns(stored, stored.declared))
    rows = [row for row in table.data.iter_rows(named=True) if not _passes(row, accepted)]
    if not rows:
        return ""
    rows.sort(key=lambda row: (row["verdict"] != "fail", not row.get("is_total")))
    lines = [f"  {row['verdict']}: {_line(table, row)}" for row in rows[:MOST_LINES]]
    if rest := len(rows) - len(lines):
        lines.append(f"  and {rest:,} more")
    checks = f"{len(stored):,} check{'s' * (len(stored) > 1)}"
    return "\n".join([f"{len(rows):,} of {checks} did not pass:", *lines]).translate(SIGNS_IN_ASCII)


def _passes(row: Mapping[str, Any], accepted: Collection[str]) -> bool:
    """A total without any row shows a broken input, and not a want of evidence."""
    return row["verdict"] in accepted and not (row.get("is_total") and row.get("n") == 0)


def _line(table: Table, row: Mapping[str, Any]) -> str:
    keys = (f"{name} = {row[f'key{place}']}" for place, name in enumerate(table.key_names))
    where = "in all rows" if row.get("is_total") or not table.key_names else f"at {', '.join(keys)}"
    facts, value, reference = facts_of(row["metric"]), row["value"], row["reference"]
    found = "has no answer"
    if value is not None:
        digits = facts.digits([value, reference], [[value, reference]])
        found = f"is {digits.text(value)} against {digits.text(reference)}{_gap(facts, row)}"
    sentences = [f"{row['metric']} of {row['model']} {where} {found}."]
    n, skipped = row.get("n"), row.get("n_skipped")
    if n is not None and skipped and row["verdict"] == "fail":
        skips = f"skips {skipped:,.0f} of {n + skipped:,.0f} rows ({percent(skipped, n + skipped)})"
        # The table does not give the cause, but a model that may be no worse has only this one.
        if (row.get("low") or 0) <= 0 or n < FEWEST_ROWS:
            return f"{row['model']} {where} {skips}, which is more than max_skipped allows."
        if skipped >= NOTABLE_SKIPS * (n + skipped):
            sentences.append(f"It {skips}.")
    if n is not None and row["verdict"] == "undecided":
        if needed := row.get("rows_needed"):
            about = max(float(f"{needed:.2g}"), n + 1)
            sentences.append(f"It has {n:,.0f} rows, and about {about:,.0f} would decide.")
        elif n < FEWEST_ROWS:
            sentences.append(f"It has {n:,.0f} of the {FEWEST_ROWS} rows that a verdict needs.")
    return " ".join(sentences)


def _gap(facts: MetricFacts, row: Mapping[str, Any]) -> str:
    worse_by, low, high = row["worse_by"], row.get("low"), row.get("high")
    if worse_by is None:
        return ""
    if row["is_relative"]:
        digits, unit = Digits.fitting([worse_by, low, high], is_share=True), "%"
    else:
        digits, unit = facts.digits([worse_by, low, high]), " points"
    if worse_by < 0:
        low, high = (None if end is None else -end for end in (high, low))
    ends = "" if low is None or high is None else f" ({digits.interval(low, high, unit=unit)})"
    side = "better" if worse_by < 0 else "worse"
    return f", {side} by {digits.text(abs(worse_by), unit=unit)}{ends}"
