"""Are the clusters sound? A clustering can score well by leaving most rows undivided or out."""

from __future__ import annotations

from typing import Any

import numpy as np

from frame_metrics._display.metric_facts import facts_of
from frame_metrics._report.answer import Answer
from frame_metrics._report.draft import Draft
from frame_metrics._report.subject import Subject
from frame_metrics._report.words import counted, share

# A cluster with this share of the rows leaves them undivided.
NEARLY_ALL = 0.95


def write(
    draft: Draft, subject: Subject, features: list[Any], scores: Answer, sample: int | None
) -> list[str]:
    """Examine every clustering, and return those that cannot be recommended."""
    barred = []
    arguments = features, subject.pred, subject.truth
    shared = subject.arguments(None)
    found = subject.calls.table("cluster_summary", *arguments, shared=shared, sample=sample)
    note = "A silhouette near 1 means well apart, and near 0 on the border with another."
    exhibit = draft.show("cluster_summary", "Each cluster", found, note)
    for model in subject.models:
        clusters, overall = found.of_model(model), scores.of_model(model)
        if not len(clusters):
            continue
        if sentence := _of_noise(model, overall) or _of_one_cluster(model, clusters):
            draft.find(sentence, exhibit, kind="clusters", is_fault=True, model=model)
            barred.append(model)
        elif sentence := _of_overlap(model, clusters):
            draft.find(sentence, exhibit, kind="clusters", model=model)
    draft.end_section("Are the clusters sound?")
    return barred


def _of_one_cluster(model: str, clusters: Answer) -> str | None:
    shares, sizes = clusters.numbers("share"), clusters.numbers("n")
    row = int(np.argmax(shares))
    # Where one class has nearly all the rows, so should one cluster.
    has_one_class = clusters.has("purity") and clusters.numbers("purity")[row] >= NEARLY_ALL
    if shares[row] < NEARLY_ALL or has_one_class:
        return None
    if len(clusters) == 1:
        return f"{model} puts all the rows in one cluster. Ask it for more clusters."
    return (
        f"{model} puts {share(shares[row], 1)} of the rows in cluster "
        f"{clusters.texts('cluster')[row]}, and splits off only "
        f"{counted(sizes.sum() - sizes[row], 'row')}. Scores of shape reward that, but it "
        "leaves the rest undivided. Remove the outliers or rescale the features, and cluster "
        "again."
    )


def _of_noise(model: str, scores: Answer) -> str | None:
    n, n_noise = scores.number("n"), scores.number("n_noise") if scores.has("n_noise") else 0
    if n_noise <= n:
        return None
    return (
        f"{model} calls {share(n_noise, n + n_noise)} of the rows noise, and is scored only on the "
        f"other {int(n):,}. Loosen its settings, so that more rows join a cluster."
    )


def _of_overlap(model: str, clusters: Answer) -> str | None:
    silhouettes = np.nan_to_num(clusters.numbers("silhouette"))
    if silhouettes[row := int(np.argmin(silhouettes))] >= 0:
        return None
    return (
        f"In {model}, the rows of cluster {clusters.texts('cluster')[row]} "
        f"({counted(clusters.numbers('n')[row], 'row')}) are on average nearer to another cluster "
        f"than to each other: its silhouette is {facts_of('silhouette').text(silhouettes[row])}. "
        f"Try merging it with cluster {clusters.texts('nearest')[row]}, or splitting it."
    )
