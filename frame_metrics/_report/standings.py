"""The order of a report's models, and the one that it recommends."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from frame_metrics._analysis.comparing.omissions import SparseModelsError
from frame_metrics._catalog.metric import MetricSpec
from frame_metrics._core.errors import MetricsError, quote
from frame_metrics._report.answer import Answer
from frame_metrics._report.confidence import Confidence
from frame_metrics._report.contests import Contest, Gap
from frame_metrics._report.draft import Draft
from frame_metrics._report.subject import Subject

# Many rows show any gap in AUC to be real. One that is smaller than this is left to the tiebreak.
LEAST_GAP_IN_RANKING = 0.002


@dataclass(frozen=True)
class Standings:
    # The scores of the models that can be recommended, on all the rows that each has.
    scores: Answer
    # The leaderboard. None in long form with a sparse model, since no call can leave that out.
    order: Answer | None
    # The recommended model.
    leader: str
    # The models that lack too many rows to be ranked.
    sparse: Sequence[str] = ()
    # The contests that chose the leader: by the lead metric, and then by the tiebreak if need be.
    rounds: Sequence[Contest] = ()
    # Likewise those of all the other models against the one in use.
    against_in_use: Sequence[Contest] = ()
    # The models that beat the one in use but cannot replace it, since they lack its predictions.
    held_back: Sequence[str] = ()

    @property
    def order_of_all(self) -> Answer | None:
        return None if self.sparse else self.order


@dataclass(frozen=True)
class Judge:
    """Ranks the models, and runs the contests that choose one."""

    draft: Draft
    subject: Subject
    confidence: Confidence
    lead: MetricSpec
    tiebreak: MetricSpec | None = None

    def standings(
        self, scores: Answer, barred: Sequence[str] = (), incomplete: Sequence[str] = ()
    ) -> Standings:
        """Two kinds of model are ranked, but not recommended.

        The `barred` have a fault, and the `incomplete` lack predictions that the model in use has.
        """
        if self.subject.is_long and not {"pair_on", "per"} & self.subject.shared.keys():
            raise MetricsError(
                "with model=, a report must know which rows belong together. Pass pair_on=, the "
                "keys that identify a row across models, or per= to pair whole units."
            )
        standings = self._ranked(self.subject, scores)
        order, scores = standings.order, standings.scores
        if order is None:
            order = scores.rows(np.argsort(scores.losses(self.lead), kind="stable"))
        standings = replace(standings, scores=scores.without_models(barred))
        eligible = [name for name in order.texts("model") if name not in barred]
        if (in_use := self.subject.in_use) is not None:
            contests = [self.contest(self.lead, in_use)]
            if self.tiebreak and not all(map(self._is_decisive, contests[0].gaps)):
                contests.append(self.contest(self.tiebreak, in_use))
            winners = [
                name
                for name in self.subject.models
                if name != in_use and self._prevails(self.deciding(contests, name))
            ]
            held_back = [name for name in winners if name in incomplete]
            standings = replace(standings, against_in_use=contests, held_back=held_back)
            eligible = [name for name in eligible if name in winners and name not in held_back]
            eligible = eligible or [in_use]
        leader, rounds = self._best_of(eligible)
        return replace(standings, leader=leader, rounds=rounds)

    def contest(self, metric: MetricSpec, rival: str, by: object = None) -> Contest:
        return Contest.of(self.draft, self.subject, metric, rival, self.confidence, by)

    def deciding(self, contests: Sequence[Contest], model: str) -> Gap:
        """A model's gap by the lead metric, or by the tiebreak where the lead does not decide."""
        gap = contests[0].of_model(model)
        return gap if self._is_decisive(gap) else contests[-1].of_model(model)

    @property
    def chance(self) -> float:
        return 0 if self.confidence.ci is None else self.confidence.chance()

    @property
    def chance_among_all(self) -> float:
        """A contest of k models allows for k - 1 tests. But any of k(k - 1)/2 pairs could lead."""
        return self.chance * 2 / len(self.subject.models)

    def _best_of(self, ranked: Sequence[str]) -> tuple[str, list[Contest]]:
        first = ranked[0]
        if len(ranked) == 1:
            return first, []
        by_lead = self.contest(self.lead, first).among(ranked)
        level = [gap.model for gap in by_lead.gaps if not self._is_decisive(gap)]
        if not (self.tiebreak and level):
            return first, [by_lead]
        others = Contest.untested(self.subject, self.tiebreak, first).among(level).gaps
        leader = next((gap.model for gap in others if gap.is_ahead), first)
        return leader, [by_lead, self.contest(self.tiebreak, leader).among([first, *level])]

    def _is_decisive(self, gap: Gap) -> bool:
        has_winner = self._prevails(gap) or self._prevails(gap.reversed)
        return has_winner and gap.size >= LEAST_GAP_IN_RANKING

    def _prevails(self, gap: Gap) -> bool:
        """Any score beats none. Where the report makes no tests, the scores alone must decide."""
        if np.isnan(gap.rival_value):
            return not np.isnan(gap.value)
        is_untested = self.confidence.for_metrics([self.lead]) is None
        return gap.is_ahead if is_untested else gap.wins(self.chance)

    def _ranked(self, subject: Subject, scores: Answer) -> Standings:
        try:
            order = subject.table("leaderboard", self.lead, of=[self.lead], ci=None)
        except SparseModelsError as error:
            sparse = error.models
        else:
            if not order.number("n"):
                emptiest = scores.texts("model")[int(np.argmin(scores.numbers("n")))]
                raise MetricsError(
                    f"no row has a value for every model, and {quote(emptiest)} has the fewest. "
                    "Leave it out, or report on each model apart."
                )
            return Standings(scores, order, order.texts("model")[0])
        scores = scores.without_models(sparse)
        if subject.is_long:
            leader = scores.texts("model")[scores.best_row(self.lead)]
            return Standings(scores, None, leader, sparse)
        rest = self._ranked(subject.without(sparse), scores)
        return replace(rest, sparse=[*sparse, *rest.sparse])
