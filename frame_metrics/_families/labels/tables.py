"""Which label metrics the tables show."""

from __future__ import annotations

from collections.abc import Mapping

from frame_metrics._core.terms import Term, ratio
from frame_metrics._families.labels.confusion import TABLE
from frame_metrics._families.labels.metrics import f1, fnr, fpr, precision, recall, selection_rate

IN_CLASSIFICATION_REPORT = {"precision": precision, "recall": recall, "f1": f1}
# The last rows of that report, and the average that each shows.
AVERAGES = {"accuracy": "micro", "macro": "macro", "weighted": "weighted"}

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
