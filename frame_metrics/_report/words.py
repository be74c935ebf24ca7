"""Phrases that several sections use."""

from __future__ import annotations

from collections.abc import Sequence

from frame_metrics._display.digits import Digits
from frame_metrics._display.metric_facts import MetricFacts

MOST_LISTED = 3


def listed(items: Sequence[str], most: int = MOST_LISTED) -> str:
    """As in "a, b and c", or "a, b, c and 4 more"."""
    shown = [*items[:most], *([f"{len(items) - most:,} more"] if len(items) > most else [])]
    return shown[0] if len(shown) == 1 else f"{', '.join(shown[:-1])} and {shown[-1]}"


def counted(count: float, noun: str, plural: str = "") -> str:
    return f"{int(count):,} {noun if count == 1 else plural or noun + 's'}"


def on_the_worst(shown: int, whole: int, plural: str) -> str:
    """A sentence, if an exhibit leaves some out."""
    return (
        f"Only the worst {shown:,} of {whole:,} such {plural} are shown." if shown < whole else ""
    )


def share(part: float, whole: float) -> str:
    return Digits(1, is_share=True).text(part / whole)


def against(facts: MetricFacts, value: float, other: float) -> str:
    digits = facts.digits([value, other], [[value, other]])
    return f"{digits.text(value)} against {digits.text(other)}"


def as_slice(key: object, value: object) -> str:
    """A group, worded as `diagnose` words it."""
    return f"{key} is missing" if value is None else f"{key} = {as_label(value)}"


def as_label(value: object) -> object:
    """One gap makes floats of ids in pandas, but they must read as whole numbers."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def meaning(*metrics: MetricFacts) -> str:
    """As in "For mae, lower is better."."""
    return " ".join(f"For {facts.name}, {facts.better}." for facts in metrics if facts.better)
