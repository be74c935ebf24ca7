"""The order of a report's models, without those that lack too many rows to be ranked."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from frame_metrics._analysis.comparing.omissions import SparseModelsError
from frame_metrics._catalog.metric import MetricSpec
from frame_metrics._core.errors import MetricsError, quote
from frame_metrics._report.answer import Answer
from frame_metrics._report.subject import Subject


@dataclass(frozen=True)
class Standings:
    # The ranked models, and their scores on all the rows that each has.
    subject: Subject
    scores: Answer
    leader: str
    # The leaderboard. None in long form with a sparse model, since no call can leave that out.
    order: Answer | None
    sparse: Sequence[str] = ()

    @classmethod
    def of(cls, subject: Subject, lead: MetricSpec, scores: Answer) -> Standings:
        try:
            order = subject.table("leaderboard", lead, of=[lead], ci=None)
        except SparseModelsError as error:
            sparse = error.models
        else:
            if not order.numbers("n")[0]:
                emptiest = scores.texts("model")[int(np.argmin(scores.numbers("n")))]
                raise MetricsError(
                    f"no row has a value for every model, and {quote(emptiest)} has the fewest. "
                    "Leave it out, or report on each model apart."
                )
            return cls(subject, scores, order.texts("model")[0], order)
        scores = scores.rows(~np.isin(scores.texts("model"), sparse))
        if subject.is_long:
            return cls(subject, scores, scores.texts("model")[scores.best_row(lead)], None, sparse)
        rest = cls.of(subject.without(sparse), lead, scores)
        return replace(rest, sparse=[*sparse, *rest.sparse])

    @property
    def order_of_all(self) -> Answer | None:
        return None if self.sparse else self.order
