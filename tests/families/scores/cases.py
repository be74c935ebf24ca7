"""The cases of this family in the common tests."""

from sklearn import metrics as sk

from tests.catalog.family import CLASS_SCORES, Family

OF_PROBABILITIES = ("log_loss", "brier", "ece", "observed_expected")


def variants(definition):
    name, options = definition.name, definition.options
    if "pos_label" in options:
        score = "score" if name in OF_PROBABILITIES else "logit"
        yield ("kind", score), {"pos_label": "b"}
        yield CLASS_SCORES, {"pos_label": "b"}
    if name in ("log_loss", "brier"):
        yield CLASS_SCORES, {}
        yield ("is_true", {1: "score", 0: "complement"}), {}
    if "average" in options:
        yield from ((CLASS_SCORES, {"average": mean}) for mean in ("macro", "micro", "weighted"))
    if "multi_class" in options:
        yield CLASS_SCORES, {"multi_class": "ovo"}
        yield CLASS_SCORES, {"multi_class": "ovo", "average": "weighted"}


FAMILY = Family(
    columns=("is_true", "score"),
    remote_columns=("label", {"one": "s", "two": "r"}),
    resampled_columns=("label", "s"),
    own_columns={"top_k_accuracy": CLASS_SCORES},
    option_values={"bins": [1, 4], "k": [1, 3, 9]},
    variants=variants,
    not_remote=frozenset({"top_k_accuracy"}),
    scales=("tiny", "fine offset"),
    twins={
        "roc_auc": sk.roc_auc_score,
        "average_precision": sk.average_precision_score,
        "log_loss": sk.log_loss,
        "brier": sk.brier_score_loss,
        "top_k_accuracy": sk.top_k_accuracy_score,
    },
)
