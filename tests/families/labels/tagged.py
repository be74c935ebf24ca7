"""The digits as a multilabel problem, with its tags in every form."""

from functools import cache

import numpy as np
import polars as pl
from sklearn.datasets import load_digits
from sklearn.naive_bayes import GaussianNB

import frame_metrics as fm

TAGS = {
    "even": (0, 2, 4, 6, 8),
    "large": (7, 8, 9),
    "prime": (2, 3, 5, 7),
    "it's round": (0, 6, 8, 9),
}
TRUE, FLAGS, SCORES = ({tag: f"{side} {tag}" for tag in TAGS} for side in "yps")
# The truth, the prediction and the options that they need.
FORMS = {
    "lists": ("y", "p", {}),
    "columns": (fm.label_set(TRUE), fm.label_set(FLAGS), {}),
    "columns and lists": (fm.label_set(TRUE), "p", {}),
    "lists and scores": ("y", fm.class_scores(SCORES), {"threshold": 0.5}),
}
AVERAGES = ("micro", "macro", "weighted", "samples")


@cache
def tagged():
    x, digit = (part[:300] for part in load_digits(return_X_y=True))
    rng, columns = np.random.default_rng(0), {}
    for tag, digits in TAGS.items():
        has = np.isin(digit, digits)
        scores = GaussianNB().fit(x[:100, 18:30], has[:100]).predict_proba(x[:, 18:30])[:, 1]
        columns |= {TRUE[tag]: has.astype(int), FLAGS[tag]: scores >= 0.5, SCORES[tag]: scores}
    for name, side in (("y", TRUE), ("p", FLAGS)):
        columns[name] = [[tag for tag in TAGS if columns[side[tag]][i]] for i in range(len(x))]
    return pl.DataFrame(columns).with_columns(
        g=rng.integers(0, 3, len(x)), w=rng.uniform(0.1, 3, len(x))
    )


def matrices(rows):
    return [rows.select(side.values()).cast(pl.Int64).to_numpy() for side in (TRUE, FLAGS)]


def averages(name, **options):
    return [fm.metric(name, name=f"{name} {how}", average=how, **options) for how in AVERAGES]
