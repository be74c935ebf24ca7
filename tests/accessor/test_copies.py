"""Metrics, queries and results are the same after pickle, deepcopy or a trip to another process."""

import copy
import io
import pickle
from pathlib import Path
from types import MappingProxyType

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
        return frame.metrics.evaluate(*case.pair, [metric], by="g", ci=ci, **per)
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
    yield lazy.diagnose("y", "p", ["g"], min_rows=5)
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
    custom = fm.custom_metric("worst", worst, direction="minimize")
    held = [
        *(fm.metric(case.name, **case.options) for case in PLAIN),
        fm.metric("recall", at=MappingProxyType({"fpr": 0.01})),
        fm.metric("f1", threshold={"a": 0.4, 2: "cut"}),
        fm.metric("f1", threshold="cut", pos_label="a"),
        fm.metric("f1", average="macro", labels=iter([2, 1])),
        fm.metric("mase", order_by="time", series=["g"], train=ROWS),
        custom,
        fm.scorer(custom, response_method="predict"),
        fm.scorer("recall", at={"fpr": 0.01}),
        fm.scorer(fm.metric("recall", at={"fpr": 0.01})),
        fm.class_scores(CLASS_COLUMNS),
        fm.class_scores("proba", labels=["b", "a"]),
        fm.label_set({"a": "is_a"}),
        fm.label_set("tags", labels=["b", "a"]),
        fm.quantiles({0.1: "low"}),
        fm.interval("low", "high", 0.8),
        fm.window("time", "1d", "3d", label="right"),
        fm.per("g", weight="w", average="median"),
        fm.Bootstrap(cluster="g"),
    ]
    for item in held:
        assert b"frame_metrics._" not in (pickled := pickle.dumps(item)), item
        assert repr(pickle.loads(pickled)) == repr(item)


def test_a_pickled_metric_has_its_options_as_they_were_when_it_was_made():
    target = {"fpr": 0.25}
    metric = fm.metric("recall", at=target)
    target["fpr"] = 0.5
    assert "0.25" in repr(pickle.loads(pickle.dumps(metric)))


def test_the_pickles_of_the_first_release_load():
    """They name private classes, which must therefore keep their modules and their fields."""
    loaded = pickle.loads(Path(__file__).with_name("released.pickle").read_bytes())
    expected = [
        fm.metric("recall", at={"fpr": 0.25}),
        fm.metric("f1", threshold={"a": 0.4, "b": "cut"}),
        fm.class_scores("p", labels=[0, 1]),
        fm.scorer("r2"),
        fm.Bootstrap(0.9, cluster="g"),
    ]
    assert repr(loaded) == repr(expected)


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
