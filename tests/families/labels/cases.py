"""The cases of this family in the common tests."""

from functools import partial

from sklearn import metrics as sk

from tests.catalog.family import CLASS_SCORES, Family

MULTICLASS = ("kind", "guess")


def variants(definition):
    if definition.name == "net_benefit":
        yield ("kind", "score"), {"pos_label": "b"}
        return
    yield ("is_true", "score"), {"at": {"fpr": 0.25}}
    if "average" in definition.options:
        yield MULTICLASS, {"average": "macro", "labels": ("b", "unused", "a")}
    if definition.name in ("recall", "precision", "mcc"):
        yield ("kind", "logit"), {"at": {"recall": 0.6}, "pos_label": "b"}
    if definition.name in ("f1", "specificity"):
        yield CLASS_SCORES, {"average": "macro"}
        for average in ("micro", "weighted"):
            yield MULTICLASS, {"average": average, "labels": ("b", "unused", "a")}
    if definition.name in ("accuracy", "kappa"):
        yield CLASS_SCORES, {}
    yield ("is_true", "score"), {"threshold": 0.5}
    yield ("kind", "logit"), {"threshold": "cut", "pos_label": "b"}
    yield MULTICLASS, {"pos_label": "b"}
    if "average" in definition.options:
        yield from ((MULTICLASS, {"average": mean}) for mean in ("macro", "micro", "weighted"))
        yield ("is_true", "score"), {"threshold": 0.5, "average": "macro"}
    if definition.name in ("accuracy", "hamming_loss", "balanced_accuracy", "mcc", "kappa"):
        yield MULTICLASS, {}
    if "penalty" in definition.options:
        for penalty in ("linear", "quadratic"):
            yield ("is_true", "is_flagged"), {"penalty": penalty}
            yield MULTICLASS, {"penalty": penalty, "labels": ("d", "a", "unused", "e", "b", "c")}


def reads_truth(case):
    return case.name != "selection_rate" or bool({"at", "average"} & set(case.options))


def likelihood_ratio(side, y, p, sample_weight=None):
    return sk.class_likelihood_ratios(y, p, sample_weight=sample_weight)[side]


FAMILY = Family(
    columns=("is_true", "is_flagged"),
    remote_columns=("label", "guess"),
    resampled_columns=("label", "guess"),
    columns_by_metric={"net_benefit": ("is_true", "score")},
    needs={"fbeta": {"beta": 2}, "net_benefit": {"threshold": 0.3}},
    option_values={"beta": [0.5, 0], "adjusted": [True]},
    variants=variants,
    reads_first=reads_truth,
    counting=frozenset({"tp", "fp", "fn", "tn"}),
    scales=("tiny",),
    twins={
        "accuracy": sk.accuracy_score,
        "balanced_accuracy": sk.balanced_accuracy_score,
        "hamming_loss": sk.hamming_loss,
        "precision": partial(sk.precision_score, zero_division=0),
        "recall": partial(sk.recall_score, zero_division=0),
        "f1": partial(sk.f1_score, zero_division=0),
        "fbeta": partial(sk.fbeta_score, zero_division=0),
        "jaccard": partial(sk.jaccard_score, zero_division=0),
        "mcc": sk.matthews_corrcoef,
        "kappa": sk.cohen_kappa_score,
        "youden_j": partial(sk.balanced_accuracy_score, adjusted=True),
        "positive_likelihood_ratio": partial(likelihood_ratio, 0),
        "negative_likelihood_ratio": partial(likelihood_ratio, 1),
    },
)
