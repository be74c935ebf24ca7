"""Find the parts of some terms that a query should compute once, as columns.

A query is a tree, where terms share their parts. Written out, the condition that a row is complete
would stand in every aggregate, and a query over many columns would grow with their square.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from frame_metrics._core.terms import AGGREGATES, Term, walk

_NEVER_SHARED = {"constant", "always", "number", *AGGREGATES}


def stages_of_columns(
    roots: Sequence[Term], repeating: Collection[str] = (), required: Collection[str] = ()
) -> list[list[Term]]:
    """The terms that get a column, each in a later stage than those that it is made of.

    The operations in `repeating` write their operands out more than once. Those in `required` get
    a column even if they are used only once.
    """
    terms = list(walk(roots))
    uses = Counter(roots)
    for term in terms:
        uses.update(term.operands * (2 if term.op in repeating else 1))
    depth: dict[Term, int] = {}
    stages = defaultdict(list)
    for term in terms:
        depth[term] = max((depth[operand] for operand in term.operands), default=0)
        is_shared = uses[term] > 1 and term.op not in _NEVER_SHARED
        if is_shared or term.op in required:
            depth[term] += 1
            stages[depth[term]].append(term)
    return [stages[level] for level in sorted(stages)]


def counted_by_its_opposite(condition: Term) -> Term | None:
    """If the condition is that a value is missing: its opposite, whose rows are counted anyway.

    Neither is ever null, so each row meets exactly one of the two.
    """
    if condition.op != "not":
        return None
    (opposite,) = condition.operands
    return opposite if all(term.op in ("present", "and") for term in walk([opposite])) else None
