"""Whoever looks for a metric of scikit-learn finds it on the page that maps them."""

import inspect
import re
from pathlib import Path

from sklearn import metrics

PAGE = Path(__file__).parents[2] / "docs" / "from-scikit-learn.md"
DISTANCES_AND_SCORERS = {"sklearn.metrics.pairwise", "sklearn.metrics._scorer"}


def scoring_functions():
    """The public functions, but for those of two modules. Displays are classes."""
    return {
        name
        for name, function in inspect.getmembers(metrics, inspect.isfunction)
        if name in metrics.__all__ and function.__module__ not in DISTANCES_AND_SCORERS
    }


def test_the_rule_keeps_scores_and_drops_the_rest():
    names = scoring_functions()
    assert {"f1_score", "log_loss", "roc_curve", "silhouette_samples"} <= names
    assert not {"pairwise_distances", "RocCurveDisplay", "get_scorer", "cluster"} & names


def test_every_scoring_function_has_a_row():
    text = PAGE.read_text(encoding="utf-8")
    section = text.split("\n## Find a function's name\n")[1].split("\n## ")[0]
    first_cells = re.findall(r"^\|([^|]+)\|", section, flags=re.MULTILINE)
    named = set(re.findall(r"`(\w+)", " ".join(first_cells)))
    assert sorted(scoring_functions() - named) == []
