"""Apply a condition that several aggregates share once, to a column, instead of in each of them.

SQL's arithmetic carries a null through, and its aggregates skip one. So `sum(y − p)` over some rows
is `sum(masked − p)` over all, where `masked` is y in those rows and null in the others.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

from frame_metrics._core.terms import ALWAYS, Term, substitute, walk

_CARRYING_NULL = {"add", "sub", "mul", "abs"}


def masked_once(aggregates: Mapping[str, Term]) -> dict[str, Term]:
    """Only the engines know the terms this makes: "masked", and an aggregate with no condition."""
    sharing = defaultdict(list)
    for name, term in aggregates.items():
        if term.op in ("sum", "min", "max") and term.operands[1] is not ALWAYS:
            sharing[_carrier(term.operands[0]), term.operands[1]].append(name)
    rewritten = dict(aggregates)
    for (column, rows), names in sharing.items():
        if column is not None and len(names) > 1:
            masked = {column: Term("masked", column, rows)}
            for name in names:
                term = aggregates[name]
                rewritten[name] = Term(term.op, substitute(term.operands[0], masked))
    return rewritten


def _carrier(value: Term) -> Term | None:
    """The first column whose null would make the value null."""
    carrying = walk([value], lambda term: term.operands if term.op in _CARRYING_NULL else ())
    return next((term for term in carrying if term.op == "number"), None)
