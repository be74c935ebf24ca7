"""The cases of this family in the common tests."""

from functools import partial

from sklearn import metrics as sk

from tests.catalog.family import Family

MULTICLASS = ("kind", "guess")


def variants(definition):
    yield ("is_true", "score"), {"threshold": 0.5}
    yield ("kind", "logit"), {"threshold": "cut", "pos_label": "b"}
    yield MULTICLASS, {"pos_label": "b"}
    if "average" in definition.options:
        yield from ((MULTICLASS, {"average": mean}) for mean in ("macro", "micro", "weighted"))
        yield ("is_true", "score"), {"threshold": 0.5, "average": "macro"}
    if definition.name in ("accuracy", "balanced_accuracy", "mcc", "kappa"):
        yield MULTICLASS, {}
    if "penalty" in definition.options:
        yield from ((MULTICLASS, {"penalty": penalty}) for penalty in ("linear", "quadratic"))
        for penalty in ("linear", "quadratic"):
            yield MULTICLASS, {"penalty": penalty, "labels": ("d", "a", "unused", "e", "b", "c")}


def likelihood_ratio(side, y, p, sample_weight=None):
    return sk.class_likelihood_ratios(y, p, sample_weight=sample_weight)[side]


FAMILY = Family(
    columns=("is_true", "is_flagged"),
    remote_columns=("label", "guess"),
    resampled_columns=("label", "guess"),
    needs={"fbeta": {"beta": 2}},
    option_values={"beta": [0.5]},
    variants=variants,
    counting=frozenset({"tp", "fp", "fn", "tn"}),
    scales=("tiny",),
    twins={
        "accuracy": sk.accuracy_score,
        "balanced_accuracy": sk.balanced_accuracy_score,
        "precision": partial(sk.precision_score, zero_division=0),
        "recall": partial(sk.recall_score, zero_division=0),
        "f1": sk.f1_score,
        "fbeta": sk.fbeta_score,
        "jaccard": sk.jaccard_score,
        "mcc": sk.matthews_corrcoef,
        "kappa": sk.cohen_kappa_score,
        "youden_j": partial(sk.balanced_accuracy_score, adjusted=True),
        "positive_likelihood_ratio": partial(likelihood_ratio, 0),
        "negative_likelihood_ratio": partial(likelihood_ratio, 1),
    },
)
