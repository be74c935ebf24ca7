"""How often `diagnose` blames a perfect model, and how often it names a fault."""

import numpy as np
import polars as pl
import pytest

from tests.analysis.diagnosis.designs import bolder, changed, diagnosed, faults, sound, times_odds

pytestmark = pytest.mark.simulation

SOUND = [
    "skewed amounts",
    "uneven noise",
    "counts",
    "rates with exposure",
    "medians",
    "probabilities",
    "rare events",
    "scores",
    "labels",
    "quantiles of counts",
    "shared days",
    "days that stay alike",
]
IN_SHOP = pl.col("shop") == "c"


@pytest.mark.parametrize("design", SOUND)
def test_a_perfect_model_is_seldom_blamed(design):
    frames = (sound(design, seed, 3000) for seed in range(5000, 5060))
    blamed = sum(len(faults(df, **keywords)) > 0 for df, keywords in frames)
    print(f"{blamed} of 60")
    assert blamed <= 3


def in_shop(change):
    return lambda df, size: changed(df, IN_SHOP, change(size))


def noisier(df, size):
    return df.with_columns(y=pl.col("p") + (pl.col("y") - pl.col("p")) * (1 + IN_SHOP * (size - 1)))


def with_rival(df, size):
    noise = pl.Series(np.random.default_rng(len(df.filter(IN_SHOP))).normal(size=len(df)))
    worse = pl.col("p") * (1 + size * noise * IN_SHOP)
    return df.with_columns(p=worse, old=pl.col("p") * (1 + 0.5 * noise * ~IN_SHOP))


PLANTED = {
    "bias of amounts": ("amounts", "bias", in_shop(lambda k: lambda p: p * k), (1.2, 3, 100)),
    "bias of counts": ("counts", "bias", in_shop(lambda k: lambda p: p / k), (1.6, 3, 100)),
    "bias of risks": ("probabilities", "bias", in_shop(times_odds), (2, 5, 100)),
    "bias of quantiles": ("quantiles", "bias", in_shop(lambda k: lambda p: p + k), (1, 3, 100)),
    "bias among days": ("shared days", "bias", in_shop(lambda k: lambda p: p + k), (0.5, 2, 100)),
    "slope": ("probabilities", "slope", in_shop(bolder), (2, 4, 8)),
    "beaten": ("amounts", "beaten", with_rival, (0.5, 1, 2)),
    "noise": ("uneven noise", "noise", noisier, (3, 10, 100)),
}


@pytest.mark.parametrize("name", PLANTED)
def test_the_larger_a_fault_the_surer_it_is_named(name):
    design, kind, plant, sizes = PLANTED[name]
    named = np.zeros(len(sizes), int)
    for seed in range(6000, 6020):
        df, keywords = sound(design, seed, 5000)
        keywords |= {"pred": ["p", "old"]} if kind == "beaten" else {}
        for place, size in enumerate(sizes):
            found = diagnosed(plant(df, size), **keywords).filter(kind=kind)
            named[place] += found["slice"].str.contains("shop = c").any()
    print(dict(zip(sizes, named.tolist(), strict=True)))
    assert named[0] >= 18
    assert (np.diff(named) >= 0).all()
