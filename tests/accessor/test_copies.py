"""Metrics, queries and results are the same after pickle, deepcopy or a trip to another process."""

import copy
import io
import pickle

import joblib
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import frame_metrics as fm
from tests.catalog.cases import PLAIN
from tests.catalog.data import ordinary
from tests.catalog.family import CLASS_COLUMNS

ROWS = ordinary(120, 1).with_columns(g=pl.int_range(pl.len()) // 60, time=pl.int_range(pl.len()))


def through_joblib(item):
    file = io.BytesIO()
    joblib.dump(item, file)
    file.seek(0)
    return joblib.load(file)


COPIERS = {
    "deepcopy": copy.deepcopy,
    "pickle": lambda item: pickle.loads(pickle.dumps(item)),
    "joblib": through_joblib,
}
each_copier = pytest.mark.parametrize("copier", COPIERS.values(), ids=COPIERS)


def worst(truth, pred, weight):
    return (truth - pred).abs().max()


def scores(case, metric, frame=ROWS, ci=0.9):
    per = case.per(pl.col("time") // 3)
    if case.family == "geometry":
        return frame.metrics.cluster_scores(*case.arguments, metrics=[metric], by="g")
    try:
        return frame.metrics.evaluate(*case.arguments, [metric], by="g", ci=ci, **per)
    except fm.MetricsError as refusal:
        assert "no valid interval" in str(refusal)  # noqa: PT017
        return scores(case, metric, frame, None)


@pytest.mark.parametrize("case", PLAIN, ids=str)
def test_a_copied_metric_has_the_same_value_and_interval(case):
    metric = fm.metric(case.name, name="mine", **case.options)
    ci = fm.Bootstrap(resamples=20) if case.family in ("regression", "clusters") else 0.9
    expected = scores(case, metric, ci=ci)
    for copier in COPIERS.values():
        assert repr(copier(metric)) == repr(metric)
        assert scores(case, copier(metric), ci=copier(ci)).equals(expected)


def queries():
    lazy, classes = ROWS.lazy().metrics, fm.class_scores(CLASS_COLUMNS)
    past = ROWS.with_columns(pl.col("time") - ROWS.height)
    # An eager call first, whose plan the lazy one then shares.
    ROWS.metrics.f1("kind", "guess", average="macro")
    yield lazy.f1("kind", "guess", average="macro")
    for case in PLAIN:
        score = getattr(fm, case.name)(*case.arguments, **case.options)
        yield ROWS.lazy().group_by("g").agg(score).sort("g")
        yield getattr(lazy, case.name)(
            *case.arguments, by="g", total=True, **case.options, **case.per("g")
        )
    yield lazy.evaluate("is_true", "score", ["recall", "roc_auc", "f1"], threshold=0.5, ci=0.9)
    yield lazy.evaluate("y", "p", [fm.custom_metric("worst", worst)])
    yield lazy.roc_auc("kind", classes)
    yield lazy.mase("y", "p", order_by="time", train=past)
    yield lazy.mase("y", "p", order_by="time", train=past.lazy(), series="g", cutoff="time")
    yield lazy.quantile_calibration("y", fm.interval("low", "high", 0.5))
    yield lazy.mase("y", "p", order_by="time", train=past.to_pandas())
    yield lazy.compare("is_true", ["score", "logit"], "roc_auc")
    yield lazy.threshold_table("is_true", "score", [0.5])
    yield lazy.roc_curve("is_true", "score")
    yield lazy.calibration_curve("is_true", "score")
    yield lazy.best_threshold("is_true", "score", cost={"fp": 1, "fn": "share"})
    yield lazy.confusion_matrix("kind", "guess")
    yield lazy.classification_report("kind", "guess")
    yield lazy.class_distribution("kind")
    yield lazy.disparity("y", "p", "g", "mae")
    yield lazy.worst_slices("y", "p", ["g"], "mae", min_rows=5)
    yield lazy.cluster_scores(["x1", "x2"], "cluster", "kind")
    yield lazy.silhouette_samples(["x1", "x2"], "cluster")
    yield lazy.folds(3).metrics.cv_summary("y", "p", "mae")
    yield from lazy.split()


def test_a_copied_query_gives_the_same_result():
    for query in queries():
        copies = [copier(query) for copier in COPIERS.values()]
        expected = query.collect()
        for copied in copies:
            assert_frame_equal(copied.collect(), expected)


@each_copier
def test_other_things_that_users_hold(copier):
    custom = fm.custom_metric("worst", worst, direction="minimize")
    classes = fm.class_scores(CLASS_COLUMNS)
    assert repr(copier(classes)) == repr(classes)
    assert ROWS.metrics.evaluate("y", "p", copier(custom))["worst"][0] == ROWS.metrics.max_error(
        "y", "p"
    )
    assert ROWS.select(copier(fm.r2("y", "p"))).item() == pytest.approx(ROWS.metrics.r2("y", "p"))
    assert copier(fm.mae) is fm.mae
    assert copier(ROWS.metrics.mae)("y", "p") == ROWS.metrics.mae("y", "p")
    table = ROWS.to_pandas().metrics.mae("y", "p", by="kind", total=True)
    pd.testing.assert_frame_equal(copier(table), table)
    chart = ROWS.metrics.plot.roc_curve("is_true", "score")
    assert copier(chart).to_dict() == chart.to_dict()
    assert copier(fm.MetricsError("why")).args == ("why",)


def test_a_pickle_names_nothing_private():
    """So it opens in later releases, wherever the code has moved."""
    held = [
        fm.metric("fbeta", beta=2),
        fm.custom_metric("worst", worst),
        fm.class_scores(CLASS_COLUMNS),
        fm.Bootstrap(cluster="g"),
    ]
    assert b"frame_metrics._" not in pickle.dumps(held)


@pytest.mark.process
def test_a_worker_process_gives_the_same_results():
    metrics = [fm.metric("accuracy"), fm.custom_metric("most", lambda y, p, w: (y - p).std())]
    chosen = list(queries())[::9]

    def work(frame, metrics, queries):
        table = fm.on(frame).evaluate("is_true", "is_flagged", metrics, ci=0.9)
        return [table, *(query.collect() for query in queries)]

    (found,) = joblib.Parallel(n_jobs=2)([joblib.delayed(work)(ROWS, metrics, chosen)])
    for theirs, ours in zip(found, work(ROWS, metrics, chosen), strict=True):
        assert_frame_equal(theirs, ours)
