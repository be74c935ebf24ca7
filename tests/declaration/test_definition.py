"""A metric's declaration is checked when it is made, and is all that the rest needs."""

import duckdb
import numpy as np
import polars as pl
import pytest
from statsmodels.stats.proportion import proportion_confint

import frame_metrics as fm
from frame_metrics._catalog import _definitions_in
from frame_metrics._core.terms import ratio
from frame_metrics._declaration.definition import DECLARED
from frame_metrics._families.labels.family import FAMILY, rate_metric
from frame_metrics._families.labels.policies import BOOTSTRAP, NOT_A_RATE, Rate, wilson

FACTS = {"direction": "minimize", "range": (0, 1), "formula": "", "example": 0}


@pytest.fixture
def register(monkeypatch):
    """Declare a metric, and put it in the catalog for one test."""

    def declare(kind, function, **facts):
        catalog = _definitions_in(kind.family.name)
        monkeypatch.setitem(DECLARED, kind.family, dict(DECLARED[kind.family]))
        kind(**facts)(function)
        name = function.__name__
        monkeypatch.setitem(catalog, name, DECLARED[kind.family][name])

    return declare


def made_up_rate(c):
    return ratio(c.fn, c.unflagged)


@pytest.mark.parametrize(
    ("facts", "absent"),
    [({"slices": NOT_A_RATE}, "interval"), ({"interval": BOOTSTRAP}, "slices")],
)
def test_a_metric_without_a_policy_is_not_registered(facts, absent):
    with pytest.raises(TypeError, match=f"made_up_rate needs {absent}="):
        rate_metric(**FACTS, **facts)(made_up_rate)
    assert "made_up_rate" not in DECLARED[FAMILY]


def test_an_option_must_be_declared_by_the_family():
    def odd(c, *, gamma=1):
        return c.tp

    with pytest.raises(TypeError, match="odd takes gamma=, which its family does not declare"):
        rate_metric(**FACTS, interval=BOOTSTRAP, slices=NOT_A_RATE)(odd)


@pytest.mark.parametrize(("name", "prediction", "fault"), [("made_up_rate", 0, 1), ("fdr", 1, 0)])
def test_a_proportion_gets_its_abilities_from_its_declaration(register, name, prediction, fault):
    policies = {
        "interval": wilson(among=lambda c: c.unflagged),
        "slices": Rate(among=lambda c: c.unflagged),
    }
    register(rate_metric, made_up_rate, **FACTS, **policies)
    rng = np.random.default_rng(0)
    shop, pred = rng.choice([*"abcd"], 4000), rng.integers(0, 2, 4000)
    is_wrong = rng.random(4000) < np.where((shop == "c") & (pred == prediction), 0.5, 0.1)
    df = pl.DataFrame({"shop": shop, "y": pred ^ is_wrong, "p": pred})
    among = df.filter(p=prediction)
    faults = among.filter(y=fault).height
    expected = faults / among.height, *proportion_confint(faults, among.height, 0.05, "wilson")
    for frame in (df, duckdb.from_arrow(df.to_arrow())):
        assert fm.on(frame).evaluate("y", "p", name, ci=0.95).row(0)[2:] == pytest.approx(expected)
    assert df.metrics.worst_slices("y", "p", ["shop"], name)["slice"].to_list() == ["shop = c"]


def test_a_renamed_metric_keeps_the_reason_for_having_no_interval():
    df = pl.DataFrame({"y": range(50), "p": 0})
    with pytest.raises(fm.MetricsError, match="worst has no valid interval: no resample can"):
        df.metrics.evaluate("y", "p", fm.metric("max_error", name="worst"), ci=0.95)
