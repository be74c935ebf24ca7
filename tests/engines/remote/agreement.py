"""Awkward data, and the comparison of an engine with polars."""

import warnings

import numpy as np
import polars as pl
from polars.testing import assert_frame_equal

import frame_metrics as fm


def predictions(size=240):
    """Gaps in every column, null keys, ties, zero weights, and groups of one row and of none."""
    random = np.random.default_rng(0)

    def gappy(values):
        values = pl.Series(values).scatter(random.choice(size, 6), None)
        return values.scatter(random.choice(size, 6), np.nan) if values.dtype.is_float() else values

    y, shares = random.gamma(3, size=size) + 0.1, random.dirichlet([1, 1, 1], size)
    frame = pl.DataFrame(
        {
            "g": gappy(random.choice(["a", "b", "it's"], size)).scatter([0, 1], ["lone", "void"]),
            "k": gappy(random.choice([0.0, 1.5], size)),
            "w": gappy(random.choice([0, 0.1, 1, 2.5], size)).scatter([0, 1], [1, None]),
            "t": random.permutation(size),
            "y": gappy(y),
            "p": gappy(y * random.uniform(0.5, 1.5, size)),
            "q": gappy(np.ceil(y)),
            "label": gappy(random.integers(0, 2, size)),
            "guess": gappy(random.integers(0, 2, size).astype(float)),
            "s": gappy(random.random(size).round(1)).cast(pl.Float32),
            "r": gappy(random.random(size)),
            "kind": gappy(random.choice(["x", "y'", "z"], size)),
            "seen": gappy(random.choice(["x", "y'", "z"], size)),
            "cluster": gappy(random.integers(-1, 3, size)),
        }
    )
    frame = frame.with_columns(low=pl.col("p") * 0.8, high=pl.col("p") * 1.3)
    return frame.hstack(pl.DataFrame(shares, ["px", "py", "pz"]))


def result_and_warnings(frame, method, args, kwargs):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", fm.MetricsWarning)
        result = getattr(fm.on(frame), method)(*args, **kwargs)
    return result, {str(warning.message) for warning in caught}


def assert_agrees(put, frame, method, *args, **kwargs):
    expected, expected_warnings = result_and_warnings(frame, method, args, kwargs)
    found, found_warnings = result_and_warnings(put(frame), method, args, kwargs)
    assert found_warnings == expected_warnings
    assert type(found) is type(expected)
    if isinstance(expected, float):
        np.testing.assert_allclose(found, expected, rtol=1e-9)
    else:
        assert_frame_equal(found, expected, rel_tol=1e-9, abs_tol=1e-13)
