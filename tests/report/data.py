"""Frames in which what is true is known, and the claims of a report about them."""

import numpy as np
import polars as pl
from scipy.signal import lfilter
from scipy.special import expit

ARGUMENTS = {"by": "shop", "features": ["size", "kind", "weather"]}


def series(random, length, correlation):
    """An AR(1) series of unit variance."""
    shocks = random.normal(size=length + 100) * np.sqrt(1 - correlation**2)
    return lfilter([1], [1, -correlation], shocks)[100:]


def rows(random, days, rows_a_day):
    day = np.repeat(np.arange(days), rows_a_day)
    return pl.DataFrame(
        {
            "step": day,
            "day": np.datetime64("2026-01-05") + day,
            "shop": random.choice([*"abcde"], len(day), p=[0.4, 0.3, 0.15, 0.1, 0.05]),
            "kind": random.choice([*"uvw"], len(day)),
            "size": random.uniform(0, 100, len(day)).round(1),
            # It moves slowly, so that a slice of it is a few stretches of time.
            "weather": series(random, days, 0.9)[day],
        }
    )


def forecasts(seed, correlation=0.0, days=280, rows_a_day=10, heavy=False):
    """Two equally good models without a fault. The rows of a day share most of their error."""
    random = np.random.default_rng(seed)
    frame = rows(random, days, rows_a_day)
    shared = random.normal(50, 10, len(frame))

    def error():
        noise = random.standard_t(2.5, len(frame)) if heavy else random.normal(size=len(frame))
        if not correlation:
            return noise
        return 0.8 * series(random, days, correlation)[frame["step"]] + 0.6 * noise

    # Each sees one of two causes, and the other is its error.
    first, second = error(), error()
    return frame.with_columns(y=shared + first + second, old=shared + second, new=shared + first)


def risks(seed, days=280, rows_a_day=15):
    """Two equally good models, each calibrated: it sees one of two causes."""
    random = np.random.default_rng(seed)
    frame = rows(random, days, rows_a_day)
    old, new = expit(random.normal(-1, 2, (2, len(frame))))
    truth = random.random(len(frame)) < (old + new) / 2
    # The mean of the other cause's risk.
    unseen = expit(np.random.default_rng(0).normal(-1, 2, 1_000_000)).mean()
    return frame.with_columns(y=truth, old=(old + unseen) / 2, new=(new + unseen) / 2)


def with_larger_errors(frame, where, factor=2, models=("old", "new")):
    errors = pl.col(*models) - pl.col("y")
    return frame.with_columns(errors * pl.when(where).then(factor).otherwise(1) + pl.col("y"))


def claims(report):
    """The findings that tell of a difference or a fault. Both models do beat a constant."""
    harmless = ("beats a trivial baseline", "beat a trivial baseline", "The data do not tell")
    return [finding for finding in report.findings if not any(text in finding for text in harmless)]


def sentences(report, **columns):
    """Those of the findings whose row in the table has these values."""
    return pl.DataFrame(report.tables["findings"]).filter(**columns)["sentence"].to_list()
