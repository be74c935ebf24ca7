"""Rows whose model cannot be bettered. Each design gives its frame and the call's keywords."""

import numpy as np
import polars as pl
from scipy import signal, stats
from scipy.special import expit

import frame_metrics as fm

FEATURES = ["age", "shop", "floor"]
LEVELS = (0.1, 0.5, 0.9)
QUANTILES = fm.quantiles({level: f"p{level}" for level in LEVELS})
DAYS = 280


def diagnosed(df, **keywords):
    return df.metrics.diagnose("y", keywords.pop("pred", "p"), FEATURES, **keywords)


def faults(df, **keywords):
    return diagnosed(df, **keywords).filter(pl.col("kind") != "noise")


def _lognormal(random, spread, n):
    """With a mean of 1."""
    return np.exp(spread * random.normal(size=n) - spread**2 / 2)


def _quantiles(law, random):
    columns = {f"p{level}": law.ppf(level) for level in LEVELS}
    return {"y": law.rvs(random_state=random), **columns}, {"pred": QUANTILES}


def _days(random, n, age, correlation):
    day = np.sort(random.integers(0, DAYS, n))
    shocks = random.lognormal(size=2 * DAYS) - np.exp(0.5)
    shared = signal.lfilter([(1 - correlation**2) ** 0.5 / 2], [1, -correlation], shocks)[DAYS:]
    columns = {"y": 10 * age + shared[day] + random.normal(size=n), "p": 10 * age, "day": day}
    ci = fm.Bootstrap(order_by="day") if correlation else fm.Bootstrap(cluster="day")
    # This feature is the month, so its slices are a few days that are all alike.
    return {**columns, "floor": day // 30}, {"ci": ci}


def _columns(design, random, n, age, shop, floor):
    rate = np.exp(age - 1 + (shop == "a"))
    logits = 1.5 * random.normal(size=n) + age
    match design:
        case "amounts":
            return {"y": 300 * rate * random.gamma(4, 1 / 4, n), "p": 300 * rate}, {}
        case "skewed amounts":
            mean = rate * random.lognormal(size=n)
            return {
                "y": mean * _lognormal(random, np.where(floor == 0, 1.5, 0.8), n),
                "p": mean,
            }, {}
        case "uneven noise":
            return {"y": age + random.standard_t(3, n) * np.where(floor == 0, 8, 1), "p": age}, {}
        case "counts":
            return {"y": random.poisson(rate), "p": rate}, {}
        case "rates with exposure":
            years = random.random(n) ** 2 + 0.01
            return {"y": random.poisson(rate * years) / years, "p": rate, "w": years}, {
                "weight": "w"
            }
        case "medians":
            return {"y": rate * random.lognormal(size=n), "p": rate}, {"metric": "mae"}
        case "probabilities":
            return {"y": random.random(n) < expit(logits - 1), "p": expit(logits - 1)}, {}
        case "rare events":
            return {"y": random.random(n) < expit(logits - 6), "p": expit(logits - 6)}, {}
        case "scores":
            return {"y": random.random(n) < expit(logits), "p": logits}, {"metric": "roc_auc"}
        case "labels":
            return {"y": random.random(n) < expit(logits - 1), "p": logits > 1}, {}
        case "quantiles":
            return _quantiles(stats.norm(5 * age, 1 + 3 * age), random)
        case "quantiles of counts":
            return _quantiles(stats.poisson(rate), random)
        case "shared days":
            return _days(random, n, age, 0)
    assert design == "days that stay alike"
    return _days(random, n, age, 0.8)


def sound(design, seed=0, n=8000):
    random = np.random.default_rng(seed)
    age, shop, floor = random.random(n), random.choice([*"abcde"], n), random.integers(0, 6, n)
    columns, keywords = _columns(design, random, n, age, shop, floor)
    return pl.DataFrame({"age": age, "shop": shop, "floor": floor, **columns}), keywords


def changed(df, where, change):
    """With the predictions changed in some rows."""
    names = [name for name in df.columns if name.startswith("p")]
    return df.with_columns(
        pl.when(where).then(change(pl.col(name))).otherwise(name).alias(name) for name in names
    )


def times_odds(factor):
    return lambda p: p * factor / (1 - p + p * factor)


def bolder(power):
    """It multiplies the logits."""
    return lambda p: p**power / (p**power + (1 - p) ** power)
