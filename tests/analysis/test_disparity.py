"""disparity against fairlearn."""

from itertools import product

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import recall_score, roc_auc_score

import frame_metrics as fm
from tests.support.hosts import HOSTS, call


@pytest.fixture(scope="module")
def people():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 600)
    return pl.DataFrame(
        {
            "site": rng.choice(["north", "south"], 600),
            "sex": rng.choice(["f", "m", "x"], 600),
            "band": rng.integers(0, 2, 600),
            "y": y,
            "a": rng.random(600) * 0.8 + 0.2 * y,
            "b": rng.random(600),
            "w": rng.random(600),
        }
    )


@pytest.mark.parametrize("across", [["sex"], ["sex", "band"]])
def test_matches_fairlearn(people, across):
    fairlearn = pytest.importorskip("fairlearn.metrics")
    peers = {"selection_rate": fairlearn.selection_rate, "recall": recall_score}
    peers["roc_auc"] = roc_auc_score
    expected = {}
    for site, model, metric in product(("north", "south"), "ab", peers):
        part = people.filter(site=site).to_pandas()
        expected[site, model, metric] = fairlearn.MetricFrame(
            metrics=peers[metric],
            y_true=part["y"],
            y_pred=part[model] if metric == "roc_auc" else (part[model] >= 0.5).astype(int),
            sensitive_features=part[across],
            sample_params={"sample_weight": part["w"]},
        )
    for frame in (people, people.to_pandas(), people.lazy()):
        table = frame.metrics.disparity(
            "y", ["a", "b"], across, list(peers), by="site", weight="w", threshold=0.5
        )
        is_pandas = isinstance(table, pd.DataFrame)
        rows = table.to_dict("records") if is_pandas else table.lazy().collect().to_dicts()
        assert [(row["site"], row["model"], row["metric"]) for row in rows] == list(expected)
        for row, peer in zip(rows, expected.values(), strict=True):
            assert [row[name] for name in ("min", "max", "difference", "ratio")] == pytest.approx(
                [peer.group_min(), peer.group_max(), peer.difference(), peer.ratio()]
            )
            ends = [row["min_group"], row["max_group"]]
            ends = [tuple(end.values()) if isinstance(end, dict) else end for end in ends]
            assert ends == [peer.by_group.idxmin(), peer.by_group.idxmax()]


@pytest.mark.parametrize("host", HOSTS)
def test_groups_without_an_answer_are_left_out(host):
    df = pl.DataFrame(
        {
            "g": [1, 1, 1, 2, 2, None],
            "metric": [7, 8, 9, 7, 8, 7],
            "y": [1, 1, 0, 1, 0, 0],
            "p": [0, 1, 1, 1, 0, 0],
        }
    )
    with pytest.warns(
        fm.MetricsWarning, match=r"recall has no answer for \(g = 1(.0)?, metric = 9\), "
    ):
        table = call(host, df, "disparity", "y", "p", "metric", "recall", by="g")
    assert table.rows() == [
        (1, "recall", 0, 1, 1, 0, 7, 8),
        (2, "recall", 1, 1, None, None, 7, 7),
        (None, "recall", *[None] * 6),
    ]
    assert call(host, df.clear(), "disparity", "y", "p", "metric", "recall").rows() == [
        ("recall", *[None] * 6)
    ]


@pytest.mark.parametrize("host", HOSTS)
def test_a_group_that_a_model_never_selects_is_named(host):
    regions = pl.Series(["north", "south", "west"] * 2, dtype=pl.Categorical)
    df = pl.DataFrame({"g": regions, "y": [1, 1, 1, 0, 0, 0], "a": 1, "b": [1, 1, 0, 1, 0, 0]})
    message = 'precision of the model "b" has no answer for "west", as when nothing is predicted'
    with pytest.warns(fm.MetricsWarning, match=message):
        call(host, df, "disparity", "y", ["a", "b"], "g", ["precision", "recall"])


def test_groups_keep_their_dtype(people):
    kinds = pl.Enum(["x", "m", "f"])
    table = people.cast({"sex": kinds}).lazy().metrics.disparity("y", "a", "sex", "me").collect()
    assert table.schema["min_group"] == table.schema["max_group"] == kinds
    bands = pd.cut(people["w"].to_pandas(), 3)
    table = people.to_pandas().metrics.disparity("y", "a", bands, "mae")
    assert table["min_group"].dtype == table["max_group"].dtype == bands.dtype


def test_negative_values_have_no_ratio():
    df = pl.DataFrame({"g": [1, 2], "y": [0, 0], "p": [1, -2]})
    assert df.metrics.disparity("y", "p", "g", "me").row(0) == ("me", -1, 2, 3, None, 1, 2)


@pytest.mark.parametrize(
    ("across", "by", "message"), [([], None, "no column"), ("sex", "sex", "same name")]
)
def test_refusals(people, across, by, message):
    with pytest.raises(fm.MetricsError, match=message):
        people.metrics.disparity("y", "a", across, "mae", by=by)
