"""The library's error and warning, and the checks on plain arguments."""

from __future__ import annotations

import math
import sys
import traceback
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from numbers import Integral, Real

import numpy as np


class MetricsError(ValueError):
    """The input cannot be scored. The message names the cause and the way out."""

    __module__ = "frame_metrics"


class MetricsWarning(UserWarning):
    """The input can be scored, but probably does not mean what was intended."""

    __module__ = "frame_metrics"


def warn(message: str) -> None:
    """Warn at the caller's line, however deep in the library the cause was found."""
    # The outermost frame counts, since decorators such as NumPy's put frames between ours.
    outermost = max(
        level
        for level, (frame, _) in enumerate(traceback.walk_stack(sys._getframe()), start=1)
        if frame.f_globals.get("__name__", "").partition(".")[0] == "frame_metrics"
    )
    warnings.warn(message, MetricsWarning, stacklevel=outermost + 1)


@contextmanager
def located_in(frame: str) -> Iterator[None]:
    """A second frame has the same column names, so an error must say which frame it is about."""
    try:
        yield
    except MetricsError as error:
        raise MetricsError(f"in {frame}, {error}") from None


def warn_of_no_effect(argument: str, reason: str) -> None:
    warn(f"{argument}= has no effect: {reason}.")


def quote(value: object) -> str:
    """Show a name or label so that 1 and "1" look different."""
    return f'"{value}"' if isinstance(value, str) else str(value)


def listing(values: Iterable[object], most: int = 8) -> str:
    shown = [quote(value) for value in values]
    rest = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest


def unknown(kind: str, name: object, known: Iterable[object]) -> MetricsError:
    """The error for a name that does not exist, with the nearest one that does."""
    if kind == "column" and isinstance(name, bool | float):
        return MetricsError(
            f"there is no column {name}. A constant is written pl.lit({name}). A list means "
            "several columns, so give a column's values as a Series or an array."
        )
    by_text = {str(candidate).casefold(): candidate for candidate in known}
    for header in by_text if kind == "column" and len(by_text) == 1 else ():
        for separator in ";\t|,":
            if str(name).casefold() in header.split(separator):
                return MetricsError(
                    f"there is no column {quote(name)}, only {quote(by_text[header])}. Read the "
                    f"file again with its own separator, {separator!r}."
                )
    nearest = get_close_matches(str(name).casefold(), by_text, n=1, cutoff=0.5)
    if nearest:
        hint = f"Did you mean {quote(by_text[nearest[0]])}?"
    else:
        hint = f"Choose from {listing(by_text.values(), 20)}." if by_text else "There are none."
    return MetricsError(f"there is no {kind} {quote(name)}. {hint}")


def require_choice(argument: str, value: object, choices: Sequence[object]) -> None:
    if not any(isinstance(value, type(choice)) and value == choice for choice in choices):
        raise MetricsError(f"{argument} must be one of {listing(choices)}, not {quote(value)}.")


def require_flag(argument: str, value: object) -> None:
    if not isinstance(value, bool | np.bool_):
        raise MetricsError(f"{argument} must be True or False, not {quote(value)}.")


def require_count(argument: str, value: object, least: int = 1) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise MetricsError(
            f"{argument} must be a whole number of at least {least}, not {quote(value)}."
        )


def require_number(
    argument: str,
    value: object,
    low: float = -math.inf,
    high: float = math.inf,
    *,
    exclusive: bool = False,
) -> None:
    """Refuse anything but a finite number from `low` to `high`, or strictly between them."""
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    inside = low < number < high if exclusive else low <= number <= high
    if not (inside and math.isfinite(number)):
        above, below = ("above", "below") if exclusive else ("at least", "at most")
        ends = [
            f"{word} {end:g}" for word, end in ((above, low), (below, high)) if abs(end) < 1e308
        ]
        bounds = f", {' and '.join(ends)}" if ends else ""
        raise MetricsError(f"{argument} must be a finite number{bounds}, not {quote(value)}.")
