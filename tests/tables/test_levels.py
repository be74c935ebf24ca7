"""Models with different quantiles are refused by the metrics that read those, and by no others."""

import polars as pl
import pytest

import frame_metrics as fm

FRAME = pl.DataFrame({"t": range(6), "y": [3.0, 1, 4, 1, 5, 9], "p": [2.0, 2, 3, 3, 4, 6]})


def at(*levels):
    return fm.quantiles({level: pl.col("p") + 4 * (level - 0.5) for level in levels})


MODELS = {"narrow": at(0.1, 0.25, 0.5, 0.75, 0.9), "wide": at(0.01, 0.1, 0.5, 0.9, 0.99)}


@pytest.mark.parametrize("method", ["evaluate", "compare", "leaderboard"])
@pytest.mark.parametrize(
    "metric",
    [
        "crps",
        "pinball",
        "wql",
        "winkler",
        "interval_width",
        fm.metric("scaled_pinball", order_by="t"),
    ],
    ids=str,
)
def test_other_levels_are_refused(method, metric):
    with pytest.raises(
        fm.MetricsError, match=r'"narrow" at the quantiles 0.1, .* "wide" at 0.01, '
    ):
        getattr(FRAME.metrics, method)("y", MODELS, [metric] if method == "evaluate" else metric)


def test_the_widest_interval_must_be_the_same():
    with pytest.raises(fm.MetricsError, match="or pass a level= that all of them have"):
        FRAME.lazy().metrics.coverage("y", MODELS)


@pytest.mark.parametrize(
    ("metric", "models"),
    [
        ("mae", MODELS),
        ("median_ae", MODELS | {"point": "p"}),
        ("mae", {"flat": fm.quantiles({0.1: "p", 0.5: "p"}), "point": "p"}),
        (fm.metric("mase", order_by="t"), MODELS | {"point": "p"}),
        (fm.metric("winkler", level=0.8), MODELS),
        (fm.metric("d2_pinball", quantile=0.9), MODELS),
        ("winkler", {"all": MODELS["narrow"], "ends": at(0.1, 0.9)}),
        ("crps", {"exact": at(0.1, 0.9), "rounded": at(0.1, 0.899999976)}),
        ("crps", {"median": at(0.5), "point": "p"}),
    ],
)
def test_levels_that_a_metric_does_not_read_may_differ(metric, models):
    together = FRAME.metrics.evaluate("y", models, [metric]).drop("model").rows()
    assert together == [
        FRAME.metrics.evaluate("y", pred, [metric]).row(0) for pred in models.values()
    ]


def test_a_point_forecast_beside_quantiles():
    with pytest.raises(
        fm.MetricsError, match=r'"point" at 0.5, .*point forecast can stand for each'
    ):
        FRAME.metrics.crps("y", {"spread": at(0.1, 0.9), "point": "p"})
    models = {"spread": at(0.1, 0.9), "point": fm.quantiles({0.1: "p", 0.9: "p"})}
    assert FRAME.metrics.crps("y", models)["crps"][1] == pytest.approx(FRAME.metrics.mae("y", "p"))
