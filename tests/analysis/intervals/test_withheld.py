"""A metric that gets no interval at all says why. Any other warning fails a test by itself."""

import numpy as np
import polars as pl
import pytest

import frame_metrics as fm
from tests.support.hosts import HOSTS, call

ROWS = pl.DataFrame(
    {
        "y": np.arange(40.0),
        "p": np.arange(40.0) ** 0.9,
        "q": np.arange(40.0) ** 0.8,
        "rare": [1, 1] + [0] * 38,
        "guess": [1] + [0] * 39,
        "day": [*range(8)] * 5,
        "w": [1e3] + [1.0] * 39,
    }
)
REASONS = {
    "needs at least 10 rows": ("mae", ("y", "p"), {"by": "day"}),
    "needs at least 10 clusters": ("mae", ("y", "p"), {"ci": fm.Bootstrap(cluster="day")}),
    "hold most of the weight": ("mae", ("y", "p"), {"weight": "w"}),
    "many resamples have no answer": ("recall", ("rare", "guess"), {"ci": fm.Bootstrap()}),
    "same in nearly every resample": ("mae", ("y", "y"), {}),
    "is infinite": ("mape", ("y", pl.col("p") + 1), {}),
    "difference in mae .* 10 rows": ("compare", ("y", ["p", "q"], "mae"), {"by": "day"}),
    "5 rows of each class": ("compare", ("rare", ["p", "y"], "roc_auc"), {}),
}


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("reason", REASONS)
def test_the_warning_names_the_reason(host, reason):
    method, args, options = REASONS[reason]
    with pytest.warns(fm.MetricsWarning, match=reason) as caught:
        found = call(host, ROWS, method, *args, **{"ci": 0.95, **options})
    assert len(caught) == 1
    ends = found.select(pl.selectors.ends_with("low", "high", "p_value"))
    assert set(ends.null_count().row(0)) == {found.height}


def test_only_the_metric_without_an_interval_is_named():
    with pytest.warns(fm.MetricsWarning, match="^f1 gets no interval") as caught:
        found = ROWS.head(8).metrics.evaluate("rare", "guess", ["accuracy", "f1"], ci=0.95)
    assert len(caught) == 1
    assert found["accuracy_low"].item() is not None


@pytest.mark.parametrize("host", HOSTS)
def test_one_group_model_or_total_with_an_interval_is_enough(host):
    def given(*args, **options):
        return call(host, ROWS, "mae", *args, ci=0.95, **options)["mae_low"].count()

    assert given("y", "p", by="rare") == 1
    assert given("y", ["y", "p"]) == 1
    assert given("y", "p", by="day", total=True) == 1


def test_a_total_without_an_interval_warns_once():
    with pytest.warns(fm.MetricsWarning, match="the total of mae") as caught:
        ROWS.head(9).metrics.evaluate("y", "p", "mae", by="day", total=True, ci=0.95)
    assert len(caught) == 1


@pytest.mark.parametrize("host", HOSTS)
def test_no_warning_where_the_score_has_no_answer(host):
    negatives = ROWS.filter(rare=0)
    call(host, negatives, "evaluate", "rare", "p", ["roc_auc", "ks"], ci=0.95)
    call(host, negatives, "recall", "rare", "guess", ci=0.95)
    call(host, negatives, "compare", "rare", ["p", "q"], "roc_auc")
    call(host, ROWS.clear(), "evaluate", "rare", "guess", ["tp", "f1"], ci=fm.Bootstrap())
    call(host, ROWS.clear(), "compare", "rare", ["guess", "rare"], "tp")


def test_a_lazy_call_warns_when_it_is_collected():
    query = ROWS.head(5).lazy().metrics.mae("y", "p", ci=0.95)
    with pytest.warns(fm.MetricsWarning, match="10 rows"):
        query.collect()


def test_the_warning_points_at_the_callers_line():
    df = pl.DataFrame({"y": range(5), "p": 1.0, "q": 2.0})
    with pytest.warns(fm.MetricsWarning, match="no interval") as caught:
        df.metrics.compare("y", ["p", "q"], "mae")
    assert caught[0].filename == __file__
