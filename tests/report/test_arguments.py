"""The task that a report infers, its periods, and what it refuses."""

import datetime as dt

import numpy as np
import polars as pl
import pytest

import frame_metrics as fm
from frame_metrics._core import progress
from tests.report.data import forecasts

pytestmark = pytest.mark.usefixtures("without_charts")

DF = pl.DataFrame(
    {
        "amount": [0.5, 1.5, 2.5, 4.0],
        "count": [0, 1, 2, 3],
        "flag": [True, False, True, False],
        "bit": [1.0, 0.0, 0.0, 1.0],
        "score": [0.8, 0.1, 0.6, 0.3],
        "rest": [0.2, 0.9, 0.4, 0.7],
        "pet": ["cat", "dog", "hen", "cat"],
        "answer": ["yes", "no", "no", "yes"],
        "tags": [["a"], [], ["b"], ["a"]],
    }
)


@pytest.mark.parametrize("frame", [DF, DF.lazy(), DF.to_pandas()], ids=["eager", "lazy", "pandas"])
@pytest.mark.parametrize(
    ("truth", "pred", "options", "lead"),
    [
        ("amount", "count", {}, "rmse"),
        ("count", "amount", {}, "rmse"),
        ("flag", "score", {}, "roc_auc"),
        ("bit", "amount", {}, "roc_auc"),
        ("flag", "bit", {}, "accuracy"),
        ("answer", "answer", {}, "accuracy"),
        ("answer", "score", {"pos_label": "yes"}, "roc_auc"),
        ("pet", "pet", {}, "accuracy"),
        ("answer", fm.class_scores({"yes": "score", "no": "rest"}), {}, "brier"),
        ("amount", fm.quantiles({0.9: "count"}), {}, "pinball"),
        (None, "answer", {"features": "amount"}, "silhouette"),
    ],
)
def test_where_the_columns_leave_no_doubt(frame, truth, pred, options, lead):
    names = frame.metrics.report(truth, pred, ci=None, **options).tables["scores"].columns
    assert next(name for name in names if not name.startswith(("n", "model"))) == lead


@pytest.mark.parametrize(
    ("truth", "pred", "options", "message"),
    [
        ("count", "count", {}, 'task="regression" or task="multiclass"'),
        ("bit", "score", {"per": "pet"}, 'task="binary" or task="ranking"'),
        ("count", "score", {"per": "pet"}, 'task="regression" or task="ranking"'),
        ("pet", "count", {}, 'task="clusters"'),
        ("count", ["score", "rest"], {}, "fm.class_scores"),
        ("count", ["score", "rest"], {"task": "multiclass"}, "fm.class_scores"),
        ("pet", ["score", "rest"], {}, "fm.class_scores"),
        ("answer", "score", {}, "pos_label="),
        ("tags", "tags", {}, "not sets of tags"),
        ("bit", "score", {"task": "ranking"}, "needs per="),
        ("amount", "score", {"task": "quantiles"}, "fm.quantiles"),
        ("amount", "score", {"task": "forecast"}, "task must be one of"),
        (None, "score", {"task": "binary"}, "needs a truth"),
        (None, "count", {}, "needs features="),
        ("amount", "score", {"metrics": ["me"]}, "to rank by"),
        ("amount", "score", {"by": "pat"}, 'Did you mean "pet"'),
        ("amount", "score", {"features": ["pat"]}, 'Did you mean "pet"'),
        ("amount", "score", {"time": "pet"}, "no ISO 8601 date or time"),
        ("amount", "score", {"ci": 95}, "level of an interval"),
    ],
)
def test_refusals(truth, pred, options, message):
    with pytest.raises(fm.MetricsError, match=message):
        DF.metrics.report(truth, pred, **options)


START = dt.datetime(2026, 1, 5)
MINUTES = pl.lit(START) + pl.duration(minutes=pl.int_range(pl.len()))


@pytest.mark.parametrize("host", ["polars", "pandas"])
@pytest.mark.parametrize(
    ("time", "n_periods"),
    [
        (pl.col("day"), 40),
        (pl.col("day").cast(pl.String), 40),
        (pl.col("day").dt.strftime("%Y-%m-%dT10:00:00Z"), 40),
        (pl.col("day").dt.strftime("%Y-%m"), 10),
        (pl.col("day").dt.truncate("1mo"), 10),
        (pl.col("day").dt.strftime("%Y%m").cast(pl.Int64), 10),
        (pl.col("day").dt.strftime("%Y%m%d").cast(pl.Int64), 40),
        (pl.col("day").dt.strftime("%G-W%V"), 40),
        (pl.datetime(1965 + 5 * (pl.int_range(pl.len()) % 12), 1, 1), 12),
        (MINUTES.dt.strftime("%Y%m%d%H%M").cast(pl.Int64), 47),
        (MINUTES.dt.strftime("%Y-%m-%dT%H:%M+05:30"), 47),
        (pl.col("step"), 56),
        (MINUTES, 47),
        (MINUTES.dt.replace_time_zone("Asia/Tokyo"), 47),
    ],
    ids=str,
)
def test_the_periods_suit_the_times(host, time, n_periods):
    df = forecasts(1).with_columns(time=time)
    given = df.to_pandas() if host == "pandas" else df
    sizes = given.metrics.report("y", "new", time="time").tables["over time"]["n"].to_numpy()
    assert len(sizes) == n_periods
    assert np.all(sizes > 0)
    assert sizes.sum() == len(df)


def test_text_keeps_its_local_days_and_other_text_is_refused():
    df = forecasts(1, days=7).with_columns(
        late=pl.col("day").dt.strftime("%Y-%m-%dT23:00-05:00"),
        american=pl.col("day").dt.strftime("%m/%d/%Y"),
    )
    periods = df.metrics.report("y", "new", time="late").tables["over time"]["late"]
    assert periods.to_list() == df["day"].unique().sort().to_list()
    with pytest.raises(fm.MetricsError, match=r'to_datetime\("%m/%d/%Y"\)'):
        df.metrics.report("y", "new", time="american")


def test_a_long_report_shows_a_bar(monkeypatch, capsys):
    monkeypatch.setattr(progress, "PATIENCE_SECONDS", -1)
    monkeypatch.setattr(progress, "_in_terminal", lambda: True)
    DF.metrics.report("amount", "score")
    assert "report:" in capsys.readouterr().err
