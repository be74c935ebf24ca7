"""Which label metrics the tables show."""

from __future__ import annotations

from collections.abc import Mapping

from frame_metrics._core.terms import Term, ratio
from frame_metrics._families.labels.confusion import TABLE
from frame_metrics._families.labels.metrics import fnr, fpr, precision, recall, selection_rate

# The last rows of a classification report, and the average that each shows.
AVERAGES = {"accuracy": "micro", "macro": "macro", "weighted": "weighted"}
AVERAGES_OF_TAGS = {name: name for name in ("micro", "macro", "weighted", "samples")}

# The columns of each curve, as terms over those of a threshold table.
CURVES: Mapping[str, Mapping[str, Term]] = {
    "roc": {"fpr": fpr(TABLE), "tpr": recall(TABLE)},
    "pr": {"recall": recall(TABLE), "precision": precision(TABLE)},
    "det": {"fpr": fpr(TABLE), "fnr": fnr(TABLE)},
    "gain": {
        "share": selection_rate(TABLE),
        "gain": recall(TABLE),
        "lift": ratio(recall(TABLE), selection_rate(TABLE)),
    },
}
