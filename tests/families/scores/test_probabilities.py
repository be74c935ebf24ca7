"""Class probabilities that do not add up to 1, and quantile bins of tied probabilities."""

import numpy as np
import polars as pl
import pytest

import frame_metrics as fm
from tests.support.agreement import assert_columns
from tests.support.hosts import HOSTS, call


def in_digits(count):
    return np.vectorize(lambda value: float(f"{value:.{count}g}"))


def as_bfloat16(values):
    bits = values.astype(np.float32).view(np.uint32)
    return ((bits + 0x8000) & 0xFFFF0000).view(np.float32)


ROUNDED = {
    "two decimals": lambda values: values.round(2),
    "three decimals in Float32": lambda values: values.round(3).astype(np.float32),
    "four decimals": lambda values: values.round(4),
    "two files": lambda values: np.vstack([values[:50].round(2), values[50:].round(4)]),
    "three digits": in_digits(3),
    "six digits": in_digits(6),
    "Float16": lambda values: values.astype(np.float16).astype(np.float64),
    "bfloat16": as_bfloat16,
}


def log_loss(host, probabilities):
    columns = {label: f"c{label}" for label in range(probabilities.shape[1])}
    df = pl.DataFrame(probabilities, list(columns.values()), orient="row").with_columns(y=0)
    if host == "expression":
        return df.select(fm.log_loss("y", fm.class_scores(columns)))
    return call(host, df, "evaluate", "y", fm.class_scores(columns), "log_loss")


def exact(n_classes):
    return np.random.default_rng(0).dirichlet([30, *[1] * (n_classes - 1)], 100)


@pytest.mark.parametrize("host", ["polars", "lazy", "kernels", "expression"])
@pytest.mark.parametrize("rounding", ROUNDED)
def test_the_rounding_that_values_show_is_allowed(host, rounding):
    for n_classes in (3, 20):
        probabilities = ROUNDED[rounding](exact(n_classes))
        expected = -np.log(probabilities[:, 0].astype(np.float64)).mean()
        assert_columns(log_loss(host, probabilities), log_loss=[expected])


@pytest.mark.parametrize("host", ["polars", "lazy", "kernels", "expression"])
@pytest.mark.parametrize(
    ("probabilities", "added"),
    [
        (np.full((3, 20), 0.0545), "1.09"),
        (exact(20) * 1.001, "1.001"),
        (exact(20) * 0.98, "0.98"),
        (np.array([[0.5, 0.2534, 0.2566]]), "1.01"),
        (np.array([[0.33, 0.33, 0.33], [0.5, 0.3, 0.1]]), "0.9"),
        (np.array([[0.33, 0.33, 0.33], [0.3321, 0.3321, 0.3321]]), "0.9963"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_sum_that_rounding_does_not_explain_is_refused(host, probabilities, added):
    with pytest.raises(fm.MetricsError, match=f"add up to {added} in a row"):
        log_loss(host, probabilities)


TIES = {
    "a tied top": ([0.02] * 8 + [1.0] * 92, [8, 92]),
    "a tied bottom": ([0.0] * 92 + [0.9] * 8, [92, 8]),
    "a tied middle": ([0.1] * 4 + [0.5] * 90 + [0.9] * 6, [4, 90, 6]),
    "a tie that fills no bin": ([0.1] * 8 + [0.2] * 7 + [0.9] * 85, [15, 85]),
}


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("name", TIES)
def test_a_score_that_fills_a_quantile_bin_has_it_alone(host, name):
    scores, sizes = TIES[name]
    df = pl.DataFrame({"y": 1, "p": scores})
    table = call(host, df, "calibration_curve", "y", "p", strategy="quantile")
    assert_columns(table, n=sizes)
    counted = df.group_by("y", "p").len()
    weighted = call(host, counted, "calibration_curve", "y", "p", strategy="quantile", weight="len")
    assert_columns(weighted, bin=table["bin"], predicted=table["predicted"])


@pytest.mark.parametrize("host", HOSTS)
def test_class_scores_may_be_rounded_to_two_decimals(host):
    frame = pl.DataFrame({"y": ["a"], "a": 0.33, "b": 0.33, "c": 0.33})
    table = call(host, frame, "evaluate", "y", fm.class_scores({c: c for c in "abc"}), ["log_loss"])
    assert_columns(table, log_loss=[-np.log(0.33)])
