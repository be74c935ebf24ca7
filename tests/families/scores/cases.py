"""The cases of this family in the common tests."""

from sklearn import metrics as sk
from sklearn.preprocessing import label_binarize

from tests.catalog.family import CLASS_SCORES, Family

LOSSES = ("log_loss", "brier", "d2_log_loss", "d2_brier")
OF_CALIBRATION = ("ece", "observed_expected", "calibration_slope", "calibration_intercept")


def variants(definition):
    name, options = definition.name, definition.options
    if "pos_label" in options:
        score = "score" if name in LOSSES + OF_CALIBRATION else "logit"
        yield ("kind", score), {"pos_label": "b"}
        yield CLASS_SCORES, {"pos_label": "b"}
    if name in ("ece", "hinge_loss"):
        yield CLASS_SCORES, {}
    if "max_fpr" in options:
        yield from (
            (CLASS_SCORES, {"max_fpr": 0.3, "average": mean}) for mean in ("macro", "micro")
        )
    if name in LOSSES:
        yield CLASS_SCORES, {}
        yield ("is_true", {1: "score", 0: "complement"}), {}
    if "average" in options:
        yield from ((CLASS_SCORES, {"average": mean}) for mean in ("macro", "micro", "weighted"))
    if "multi_class" in options:
        yield CLASS_SCORES, {"multi_class": "ovo"}
        yield CLASS_SCORES, {"multi_class": "ovo", "average": "weighted"}


def their_roc_auc(y, s, sample_weight=None, **options):
    """scikit-learn takes max_fpr for several classes only if they come as 0/1 columns."""
    if "max_fpr" in options and s.ndim == 2:
        y = label_binarize(y, classes=sorted(set(y)))
    return sk.roc_auc_score(y, s, sample_weight=sample_weight, **options)


FAMILY = Family(
    columns=("is_true", "score"),
    remote_columns=("label", {"one": "s", "two": "r"}),
    resampled_columns=("label", "s"),
    columns_by_metric={"top_k_accuracy": CLASS_SCORES},
    option_values={"bins": [1, 4], "k": [1, 3, 9], "max_fpr": [1, 0.25], "strategy": ["quantile"]},
    variants=variants,
    # An interpolated quantile lies between two rows, and a weight of 2 is two rows.
    counting=frozenset({"ece-score-strategy=quantile"}),
    not_remote=frozenset({"top_k_accuracy"}),
    scales=("tiny", "fine offset"),
    twins={
        "roc_auc": their_roc_auc,
        "average_precision": sk.average_precision_score,
        "log_loss": sk.log_loss,
        "brier": sk.brier_score_loss,
        "d2_log_loss": sk.d2_log_loss_score,
        "d2_brier": sk.d2_brier_score,
        "hinge_loss": sk.hinge_loss,
        "top_k_accuracy": sk.top_k_accuracy_score,
    },
)
