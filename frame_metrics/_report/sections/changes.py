"""Which changes in time are faults? `changes` follows every model, in all rows and in groups."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from frame_metrics._analysis.changes.periods import Periods
from frame_metrics._catalog.metric import MetricSpec
from frame_metrics._display.metric_facts import facts_of
from frame_metrics._evaluation.window import Window
from frame_metrics._report.content import Exhibit
from frame_metrics._report.draft import Draft
from frame_metrics._report.inquiry import Inquiry
from frame_metrics._report.sections import lost_classes
from frame_metrics._report.sections.diagnosis import loss_of
from frame_metrics._report.sections.episodes import Episode, grouped
from frame_metrics._report.sections.history import SKILL, PeriodScores
from frame_metrics._report.sections.movements import BIASES, movements_in
from frame_metrics._report.words import listed, meaning

SEARCH = "The search for changes in time"
# How many of a model's changes become findings. A rival's notes stay in the exhibit.
MOST_FAULTS, MOST_NOTES, MOST_FAULTS_OF_A_RIVAL = 3, 1, 1
# Where the first metric of the task will not do. Squared errors hide a change among their outliers.
ERRORS = {"numbers": "mae"}
# The errors of a perfect model grow with the truth, as in a busy season. These do not.
RELATIVE_ERRORS = {"numbers": "wape", "quantiles": "wql"}
HOW_TO_READ = (
    "A step lasts to the end, and a stretch comes and goes. The value is the score in it, and "
    "the rest that outside it. For a trend they are those of the last and the first fifth."
)
# Each group of each model is a series for each metric, and each series takes time to search.
MOST_SERIES_OF_GROUPS = 24
# A key cannot have one of these names.
RESULT_COLUMNS = ("metric", "kind", "start", "end", "value", "rest", "p_value")


def watched_metrics(inquiry: Inquiry) -> list[MetricSpec]:
    """The error, then any relative errors and any bias."""
    subject, form = inquiry.subject, inquiry.task.form
    metrics = [inquiry.asked_for or ERRORS.get(form, inquiry.task.metrics[0])]
    if form in RELATIVE_ERRORS and subject.columns.is_never_negative(subject.truth):
        metrics.append(RELATIVE_ERRORS[form])
    if form == "numbers" and not inquiry.confidence.has_units:
        metrics.append(SKILL)
    if form == "probabilities":
        metrics.append("observed_expected")
    elif inquiry.aims_at_the_mean:
        metrics.append("me")
    return _distinct(metrics)


def _distinct(metrics: Sequence[MetricSpec]) -> list[MetricSpec]:
    names = [facts_of(metric).name for metric in metrics]
    return [metrics[names.index(name)] for name in dict.fromkeys(names)]


def write(
    draft: Draft,
    inquiry: Inquiry,
    metrics: Sequence[MetricSpec],
    periods: Periods,
    over_time: Exhibit | None,
) -> None:
    """`over_time` is the exhibit that draws these metrics of every model, if one does."""
    # To spare time, groups get no relative error or mean error. The skill stands for both.
    of_groups = _distinct([metrics[0], SKILL]) if SKILL in metrics else metrics
    keys, too_fine = _keys(inquiry, len(of_groups))
    has_classes = bool(lost_classes.rates_of(inquiry))
    search = _ChangeSearch(draft, inquiry, metrics, periods, 1 + len(keys) + has_classes)
    episodes = search.episodes(metrics)
    for key in keys:
        with draft.if_possible("The search for changes in groups"):
            for local in search.episodes(of_groups, key):
                if local.is_fault and local.is_of_its_group:
                    episodes = [*(one for one in episodes if not local.explains(one)), local]
    chosen = _chosen(episodes, inquiry.leader)
    _find(draft, chosen, search.marked(chosen, over_time), inquiry.leader)
    if has_classes:
        lost_classes.write(draft, inquiry, periods, search.n_calls)
    if not episodes and not draft.sentences:
        draft.say("No change stands out from the usual swing between periods.")
    if too_fine:
        draft.say(f"The groups of {listed(too_fine)} are too many to follow. Use changes with by=.")


def _keys(inquiry: Inquiry, n_metrics: int) -> tuple[list[object], list[str]]:
    """Those whose groups are searched, from the fewest groups on, and the names of the rest."""
    columns, keys, too_fine = inquiry.subject.columns, [], []
    time, room = columns.time(inquiry.time).name, MOST_SERIES_OF_GROUPS
    others = [key for key in inquiry.keys if not isinstance(key, Window)]
    for key in sorted(others, key=lambda key: len(columns.distinct(key))):
        name, n_groups = columns.key(key).name, len(columns.distinct(key))
        if n_groups < 2 or name == time:
            continue
        if (room := room - n_groups * n_metrics * len(inquiry.subject.models)) >= 0:
            keys.append(key)
        else:
            too_fine.append(str(name))
    return keys, too_fine


@dataclass(frozen=True)
class _ChangeSearch:
    draft: Draft
    inquiry: Inquiry
    watched: Sequence[MetricSpec]
    periods: Periods
    # How many calls share the chance of a false fault.
    n_calls: int

    def episodes(self, metrics: Sequence[MetricSpec], key: object = None) -> list[Episode]:
        inquiry, subject = self.inquiry, self.inquiry.subject
        by = None if key is None else str(subject.columns.key(key).name)
        ci = inquiry.confidence.for_faults("changes", self.n_calls)
        given = {"by": self._renamed(key), "ci": ci}
        found = subject.table("changes", list(metrics), inquiry.time, of=metrics, **given)
        shown = found.listed_with_first(inquiry.leader)
        name = "changes" if by is None else f"changes by {by}"
        note = HOW_TO_READ if len(found) else ""
        if len(shown) < len(found):
            note += f" Only {len(shown)} of {len(found):,} are shown, {inquiry.leader}'s first."
        self.draft.show(name, f"C{name[1:]}", found, note, shown=shown)
        if not len(found):
            return []
        # A mean error is large or small beside the mae.
        scored = _distinct([*metrics, "mae"]) if inquiry.aims_at_the_mean else metrics
        facts, time = [*map(facts_of, metrics)], str(subject.columns.time(inquiry.time).name)
        movements = movements_in(shown, facts, subject.scores(scored), inquiry.leader, time, by)
        loss, keys = loss_of(inquiry), [*([] if key is None else [key]), self.periods.key]
        history = PeriodScores(subject, _distinct([*self.watched, loss]), facts_of(loss), keys)
        errors = [one for one in self.watched if facts_of(one).direction not in BIASES][:2]
        return [Episode(one, movements, errors, history, found, key) for one in grouped(movements)]

    def marked(self, episodes: Sequence[Episode], over_time: Exhibit | None) -> list[Exhibit]:
        """For each episode, a chart on which it is marked. Those of one table share a chart."""
        charts = {}
        for table_id, first in {id(one.changes): one for one in episodes}.items():
            if first.key is None and over_time:
                chart = over_time
            else:
                told = {one.main.metric.name for one in episodes if id(one.changes) == table_id}
                chart = self._chart(
                    [m for m in self.watched if facts_of(m).name in told], first.key
                )
            self.draft.mark(chart, first.changes)
            charts[table_id] = chart
        return [charts[id(one.changes)] for one in episodes]

    def _chart(self, metrics: Sequence[MetricSpec], key: object) -> Exhibit:
        subject, title = self.inquiry.subject, f"Scores by {self.periods.noun}"
        if key is None:
            name, title = "over time, of all models", f"{title}, of all models"
            found = subject.scores(metrics, by=self.periods.key)
        else:
            by = subject.columns.key(key).name
            name, title = f"over time, by {by}", f"{title} and {by}"
            found = subject.scores(metrics, by=[self._renamed(key), self.periods.key])
        return self.draft.show(name, title, found, meaning(*map(facts_of, metrics)), is_drawn=True)

    def _renamed(self, key: object) -> object:
        is_taken = isinstance(key, str) and key in RESULT_COLUMNS
        return self.inquiry.subject.calls.source.renamed(key, f"{key}_key") if is_taken else key


def _chosen(episodes: Sequence[Episode], leader: str) -> list[Episode]:
    """Those that become findings."""

    def first(most: int, model: str, *, is_fault: bool) -> list[Episode]:
        of_model = (one for one in episodes if one.main.model == model)
        found = [one for one in of_model if one.is_fault == is_fault]
        return (sorted(found, key=lambda one: -one.gain) if is_fault else found)[:most]

    chosen = first(MOST_FAULTS, leader, is_fault=True) + first(MOST_NOTES, leader, is_fault=False)
    for rival in dict.fromkeys(one.main.model for one in episodes if one.main.model != leader):
        chosen += first(MOST_FAULTS_OF_A_RIVAL, rival, is_fault=True)
    return chosen


def _find(
    draft: Draft, episodes: Sequence[Episode], charts: Sequence[Exhibit], leader: str
) -> None:
    faults = [one for one in episodes if one.main.model == leader and one.is_fault]
    for episode, chart in zip(episodes, charts, strict=True):
        main = episode.main
        alike = (one for one in faults if one.main.complaint == main.complaint)
        draft.find(
            episode.sentence(None if main.model == leader else next(alike, None)),
            chart,
            kind="change",
            is_fault=episode.is_fault,
            model=main.model,
            where=main.where,
            gain=episode.gain,
            is_said=not draft.sentences,
        )
