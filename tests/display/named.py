"""A chart for each place where a caller can put a name."""

import polars as pl

import frame_metrics as fm
from tests.display.gallery import FEATURES, HOSTS, chart_of, example

FRAME = example(90)


def charts_named(name, host="polars"):
    """Functions that draw the charts."""

    def plot(column=None, **values):
        """The charts of a frame in which a column, or some values, have the name."""
        frame = FRAME.with_columns(
            pl.col(column).replace(old, name) for column, old in values.items()
        )
        return HOSTS[host](frame.rename({column: name} if column else {})).metrics.plot

    keyed = FRAME.with_columns(pl.col("segment").replace("north", name)).rename({"segment": name})
    labelled = plot(kind="ant", guess="ant")
    scores, values = {name: "score", "b": "rival"}, {name: "pred", "b": "other"}
    error, share, spread = (
        fm.metric(metric, name=name or " ") for metric in ("mae", "recall", "inertia")
    )
    return {
        "a key as rows": lambda: chart_of(HOSTS[host](keyed), "evaluate", by=name),
        "a key as facets": lambda: chart_of(HOSTS[host](keyed), "class_distribution", by=name),
        "models as bands": lambda: plot().evaluate("value", values, "mae", by="fold", ci=0.9),
        "models with areas": lambda: plot().roc_curve("label", scores),
        "models as facets": lambda: plot().residuals("value", values),
        "models as rows": lambda: plot().cv_summary("value", values, "mae"),
        "models as offsets": lambda: plot().evaluate("value", values, "mae", by="kind", ci=0.9),
        "models as lines": lambda: plot().predictions("value", values, "day"),
        "a baseline": lambda: plot().compare("value", values, "mae"),
        "a leaderboard": lambda: plot().leaderboard("value", values, "mae", by="segment"),
        "groups at the ends": lambda: labelled.disparity("value", values, "kind", "mae"),
        "columns that drift": lambda: plot("u").drift([name, "v"], FRAME.rename({"u": name})),
        "a stored table": lambda: fm.plot(
            keyed.metrics.evaluate("value", values, ["mae", "me"], by=name)
        ),
        "a metric that ranks": lambda: plot().leaderboard("value", ["pred", "other"], error),
        "compared metrics": lambda: plot().compare("value", ["pred", "other"], [error, "mse"]),
        "models in long form": lambda: labelled.evaluate("value", "pred", "mae", model="kind"),
        "a unit": lambda: plot("day").evaluate("value", "pred", "mae", per=name),
        "a window with a total": lambda: plot("day").evaluate(
            "value", "pred", "mae", by=fm.window(name, "2d"), total=True
        ),
        "labels as cells": lambda: labelled.confusion_matrix("kind", "guess"),
        "labels as bars": lambda: labelled.class_distribution("kind"),
        "labels as shapes": lambda: labelled.clusters(FEATURES, "guess", "kind"),
        "labels as clusters": lambda: labelled.silhouette_samples(FEATURES, "kind"),
        "a truth along x": lambda: plot("value").predictions(name, "pred", "day"),
        "a truth as shapes": lambda: plot("kind").clusters(FEATURES, "k3", name),
        "a feature": lambda: plot("u").clusters([name, "v"], "k3"),
        "a slice": lambda: plot("kind").worst_slices("value", "pred", [name], "mae", min_rows=10),
        "a fault": lambda: plot("kind").diagnose("value", {name: "pred"}, [name], min_rows=10),
        "an axis of times": lambda: plot("day").residuals("value", "pred", name),
        "a key of times": lambda: plot("day").evaluate("value", "pred", "mae", by=name),
        "an order": lambda: plot("day").folds(3, order_by=name),
        "a metric": lambda: plot().evaluate("value", "pred", error, by="fold"),
        "metrics as colours": lambda: plot().threshold_table("label", "score", 5, [share, "f1"]),
        "a metric of slices": lambda: plot().worst_slices("value", "pred", "kind", error, 1, 10),
        "a metric of clusters": lambda: plot().cluster_scores(FEATURES, ["k2", "k3"], None, spread),
    }
