"""What an error suggests for an unknown name: a synonym, a near miss, or the list of all."""

from __future__ import annotations

import re
from collections.abc import Iterable

from frame_metrics._catalog import DEFINITIONS
from frame_metrics._core.errors import MetricsError, quote

# Short names that differ by one letter are different metrics, as "gini" and "qini" or "rmse" and
# "nrmse" are. Up to this length, only letters in the wrong order count as a typing slip.
SHORT = 5
# Real metrics that this library lacks, and whose names look like slips for one that it has.
OTHER_METRICS = re.compile(r"amse|parity|minerror|maratk|precisionatr|f\dmeasure|median.+error")
# Measures that other libraries offer as metrics: the method whose table has each, and its column.
IN_TABLES = {
    "psi": ("drift", "psi"),
    "populationstabilityindex": ("drift", "psi"),
    "lift": ("gains_table", "lift"),
}


def unknown_metric(given: object) -> MetricsError:
    name = getattr(given, "__name__", given)
    if not callable(given):
        return MetricsError(f"there is no metric {quote(name)}. {_guess(str(name))}")
    if meant := _name_here(str(name)):
        return MetricsError(f"a metric is given by its name. Did you mean {quote(meant)}?")
    return MetricsError(f"{name} is a function. Make it a metric with fm.custom_metric.")


def hint_for_attribute(name: str, methods: Iterable[str] = ()) -> str:
    """The end of an error. `methods` are the names that the object has besides the metrics."""
    if name.startswith("_"):
        return ""
    meant = _name_here(name)
    return f" Here it is called {meant}." if meant else f" {_guess(name, methods)}"


def _guess(name: str, methods: Iterable[str] = ()) -> str:
    if meant := _name_here(name):
        return f"Did you mean {quote(meant)}?"
    if _stem(name) in IN_TABLES:
        method, column = IN_TABLES[_stem(name)]
        return f"It is the column {quote(column)} of df.metrics.{method}(...)."
    if with_option := _with_option(name):
        return f"Did you mean {with_option}?"
    known = {_letters(method): method for method in methods} | _spellings()
    if near := _near_miss(_stem(name), known) or _near_miss(_letters(name), known):
        return f"Did you mean {quote(known[near])}?"
    return "fm.list_metrics() names all the metrics."


def _name_here(name: str) -> str | None:
    """What this library calls a metric that is known elsewhere by `name`."""
    spellings, stem = _spellings(), _stem(name)
    return spellings.get(stem) or spellings.get(stem.removeprefix("mean"))


def _spellings() -> dict[str, str]:
    """The metric of each name that is known here or elsewhere."""
    elsewhere = {name: metric.name for metric in DEFINITIONS.values() for name in metric.elsewhere}
    names = {name: name for name in DEFINITIONS}
    return {_letters(spelling): name for spelling, name in (elsewhere | names).items()}


def _stem(name: str) -> str:
    return _letters(name.casefold().removeprefix("neg_")).removesuffix("score")


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _with_option(name: str) -> str | None:
    """scikit-learn's scorers have an option in their name, as "f1_macro" has."""
    head, _, value = name.rpartition("_")
    if meant := _name_here(head):
        for option in DEFINITIONS[meant].options.values():
            if quote(value) in option.annotation:
                return f"{quote(meant)} with {option.name}={quote(value)}"
    return None


def _near_miss(typed: str, known: Iterable[str]) -> str | None:
    if OTHER_METRICS.fullmatch(typed):
        return None
    # Another first letter makes another metric too, as in "r_precision" and "h_measure".
    known = [
        name
        for name in known
        if sorted(name) == sorted(typed) or (len(name) > SHORT and name[0] == typed[:1])
    ]
    most = 1 if len(typed) < 8 else 2
    slips = {name: _slips(typed, name) for name in known if abs(len(name) - len(typed)) <= most}
    nearest = min(slips, key=slips.__getitem__, default=None)
    return nearest if nearest is not None and slips[nearest] <= most else None


def _slips(typed: str, meant: str) -> int:
    """How many letters were added, dropped, changed, or swapped with their neighbour."""
    rows = [list(range(len(meant) + 1))]
    for i, letter in enumerate(typed, start=1):
        row = [i]
        for j, wanted in enumerate(meant, start=1):
            ways = [rows[-1][j] + 1, row[-1] + 1, rows[-1][j - 1] + (letter != wanted)]
            if i > 1 and j > 1 and (letter, typed[i - 2]) == (meant[j - 2], wanted):
                ways.append(rows[-2][j - 2] + 1)
            row.append(min(ways))
        rows.append(row)
    return rows[-1][-1]
