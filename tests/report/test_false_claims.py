"""How often a report claims what is not so, and how often it names a planted fault."""

from functools import partial

import polars as pl
import pytest

from tests.report.data import ARGUMENTS, claims, forecasts, risks, with_larger_errors

pytestmark = pytest.mark.simulation

N_REPORTS = 100
NOISE = {
    "normal errors": (forecasts, None),
    "heavy tails": (partial(forecasts, heavy=True), "day"),
    "days alike, 0.5": (partial(forecasts, correlation=0.5), "day"),
    "days alike, 0.9": (partial(forecasts, correlation=0.9), "day"),
    "one series, 0.9": (partial(forecasts, correlation=0.9, days=1000, rows_a_day=1), "step"),
    "calibrated risks": (risks, "day"),
}
FAULTS = {
    "a worse model": (pl.lit(True), 1.3, ["old"], "new is the best model"),
    "a bad shop": (pl.col("shop") == "d", 2, ["old", "new"], "where shop is d:"),
    "four bad weeks": (pl.col("step").is_between(140, 167), 3, ["old", "new"], "2026-05-25"),
    "a bad slice": (
        (pl.col("kind") == "v") & (pl.col("size") >= 70),
        3,
        ["old", "new"],
        "kind = v",
    ),
}


@pytest.mark.parametrize("design", NOISE)
def test_at_most_one_report_in_twenty_claims_anything_of_noise(design):
    frame, time = NOISE[design]
    found = [
        claims(frame(seed).metrics.report("y", ["old", "new"], time=time, **ARGUMENTS))
        for seed in range(N_REPORTS)
    ]
    false = [sentences for sentences in found if sentences]
    print(f"\n{design}: {len(false)} of {N_REPORTS} reports claim something")
    assert len(false) <= 0.05 * N_REPORTS, false


@pytest.mark.parametrize(("correlation", "least_share"), [(0, 0.9), (0.5, 0.5)])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_named(fault, correlation, least_share):
    where, factor, models, words = FAULTS[fault]
    frames = (
        with_larger_errors(forecasts(seed, correlation), where, factor, models)
        for seed in range(20)
    )
    reports = [df.metrics.report("y", ["old", "new"], time="day", **ARGUMENTS) for df in frames]
    named = sum(any(words in finding for finding in report.findings) for report in reports)
    print(f"\n{fault}, {correlation}: named in {named} of {len(reports)} reports")
    assert named >= least_share * len(reports)
