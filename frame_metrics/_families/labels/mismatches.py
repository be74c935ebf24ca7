"""True and predicted labels that are meant to be equal, but are written differently."""

from __future__ import annotations

import re
from typing import Any

from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError, listing, quote, warn
from frame_metrics._core.spellings import spelling

# A list or a set as a CSV file holds it. A range such as "[0, 5]" looks the same, but is a label.
_LIST = re.compile(r"\[.*\]|\{.*\}|set\(\)", re.DOTALL)
_RANGE = re.compile(r"\[[^,'\"]+,[^,'\"]+\]")


def check_labels_match(truth: Column, pred: Column, in_truth: set[Any], in_pred: set[Any]) -> None:
    if truth.kind == "text":
        _refuse_written_lists(truth, in_truth)
        if warn_of_spellings(truth, pred, in_truth, in_pred):
            return
    if min(len(in_truth), len(in_pred)) > 1 and in_truth.isdisjoint(in_pred):
        warn(
            f"{truth} and {pred} share no label: one has {listing(sorted(in_truth))} "
            f"and the other {listing(sorted(in_pred))}. Map one to the other, "
            "or if these are scores, apply a threshold."
        )


def warn_of_spellings(truth: Column, pred: Column, in_truth: set[str], in_pred: set[str]) -> bool:
    """Warn of labels that differ only in case or spaces. Returns whether there were any."""
    if pairs := _near_misses(in_truth, in_pred):
        warn(
            f"{truth} and {pred} have labels that differ only in case or spaces, and "
            f"count as different: {'; '.join(pairs[:5])}. Strip and lower-case both to match them."
        )
    return bool(pairs)


def _refuse_written_lists(truth: Column, labels: set[str]) -> None:
    """Refuse text such as "[a, b]". Each list would be a class, and "[b, a]" another one."""
    if not all(map(_LIST.fullmatch, labels)) or all(map(_RANGE.fullmatch, labels)):
        return
    if lists := sorted(label for label in labels if "," in label):
        raise MetricsError(
            f"{truth} holds lists that are written as text, such as {quote(lists[0])}. To score "
            "their tags, turn both columns into lists, as with pandas' map(ast.literal_eval). If "
            "each text is one class, strip its brackets."
        )


def _near_misses(in_truth: set[str], in_pred: set[str]) -> list[str]:
    """Labels that would be equal but for their case or spaces."""
    spellings = {spelling(label): label for label in sorted(in_truth)}
    pairs = [
        f"{quote(twin)} and {quote(label)}"
        for label in sorted(in_pred)
        if (twin := spellings.get(spelling(label))) not in (None, label)
        and not (label in in_truth and twin in in_pred)
    ]
    pairs += [
        f"{quote(label)} and {quote(twin)}"
        for label in sorted(in_truth - in_pred)
        if (twin := spellings[spelling(label)]) != label and twin in in_pred
    ]
    return pairs
