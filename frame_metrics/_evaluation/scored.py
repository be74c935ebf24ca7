"""Read the rows of a call as the arrays that a ranking takes."""

from __future__ import annotations

from frame_metrics._core.terms import ALWAYS, Term
from frame_metrics._engines.ranked.scored_rows import ScoredRows
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.inputs import Inputs


def scored_rows(
    rows: Rows, inputs: Inputs, positive: Term, score: Term, among: Term = ALWAYS
) -> ScoredRows:
    """Only the used rows that meet the condition `among` are to be ranked."""
    used = rows.mask(inputs.used)
    if among is not ALWAYS:
        used = rows.values(among) if used is None else rows.values(among) & used
    weights = rows.floats(inputs.row_weight) if inputs.weight else None
    columns = rows.values(positive), rows.floats(score), weights, used
    return ScoredRows(rows.groups, rows.n_groups, *columns)
