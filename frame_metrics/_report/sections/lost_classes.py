"""Does a model stop predicting a class? Its accuracy may hardly show that."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from frame_metrics._analysis.changes.periods import Periods
from frame_metrics._catalog.metric import Metric, metric
from frame_metrics._core.errors import quote
from frame_metrics._display.metric_facts import facts_of
from frame_metrics._display.worst import LEAST_CLASS_ROWS
from frame_metrics._report.draft import Draft
from frame_metrics._report.inquiry import Inquiry
from frame_metrics._report.sections.classes import NEGLECT
from frame_metrics._report.sections.movements import REMEDIES, movements_in
from frame_metrics._report.tasks import are_class_probabilities
from frame_metrics._report.words import as_label

MOST_CLASSES = 6


def rates_of(inquiry: Inquiry) -> dict[object, Metric]:
    """For each class that is followed, how often it is predicted."""
    subject = inquiry.subject
    is_labels = inquiry.task.form == "labels" and not are_class_probabilities(subject)
    if not is_labels or inquiry.confidence.has_units:
        return {}
    labels = subject.columns.labels(subject.truth) or []
    # With two classes, the accuracy shows it.
    if not 2 < len(labels) <= MOST_CLASSES:
        return {}
    # The rates are held against the truth's shares, so they must be of the rows that have a truth.
    # An average over one class is, whereas pos_label= would count every row with a prediction.
    rate = partial(metric, "selection_rate", average="micro")
    return {
        label: rate(labels=[label], name=f"selection_rate of {label}")
        for label in map(as_label, labels)
    }


def write(draft: Draft, inquiry: Inquiry, periods: Periods, n_calls: int) -> None:
    subject, rates = replace(inquiry.subject, options={}), rates_of(inquiry)
    metrics, ci = list(rates.values()), inquiry.confidence.for_faults("changes", n_calls)
    found = subject.table("changes", metrics, inquiry.time, of=metrics, ci=ci)
    has_fallen = found.numbers("value") <= NEGLECT * found.numbers("rest")
    shown = found.rows(has_fallen & (np.array(found.texts("kind"), str) != "trend"))
    if not len(shown):
        return
    shown, title = shown.listed_with_first(inquiry.leader), "Classes that stop being predicted"
    note = "The selection_rate of a class is the share of labelled rows for which it is predicted."
    draft.show("changes of classes", title, found, note, shown=shown)
    fallen = [rate for rate in metrics if rate.name in shown.texts("metric")]
    title = f"How often they are predicted, by {periods.noun}"
    by_period = subject.scores(fallen, by=periods.key)
    exhibit = draft.show("classes over time", title, by_period, is_drawn=True)
    draft.mark(exhibit, found)
    truth = subject.with_models({"truth": subject.truth}, like=inquiry.leader)
    shares = truth.scores(metrics, by=periods.key).without_missing_key()
    labels = {rate.name: label for label, rate in rates.items()}
    facts, time = [*map(facts_of, metrics)], str(subject.columns.time(inquiry.time).name)
    overall, copies = subject.scores(metrics), len(subject.models) if subject.is_long else 1
    for fall in movements_in(shown, facts, overall, inquiry.leader, time):
        inside = shares.rows(fall.covers(shares.values(shares.key)))
        sizes = inside.sizes / copies
        n_true = np.nansum(sizes * inside.numbers(fall.metric.name))
        # The class may have left the truth too.
        if n_true < LEAST_CLASS_ROWS or fall.value * sizes.sum() > NEGLECT * n_true:
            continue
        sentence = (
            f"{fall.model} {'almost ' if fall.value else ''}never predicts the class "
            f"{quote(labels[fall.metric.name])} {fall.when}, though it still occurs: "
            f"{fall.numbers}. Try {REMEDIES[fall.kind]}."
        )
        draft.find(
            sentence, exhibit, kind="change", is_fault=True, model=fall.model, where=fall.span
        )
