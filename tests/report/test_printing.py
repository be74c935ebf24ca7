"""A report prints where output is not Unicode, as when Windows redirects it to a file."""

import io

import numpy as np
import polars as pl
import pytest


@pytest.mark.parametrize(
    ("prediction", "number"),
    [
        (pl.col("y") + 0.5, "the mean, -5."),
        (pl.when(pl.int_range(pl.len()) > 0).then("y").otherwise(np.inf), "inf"),
    ],
    ids=["negative", "infinite"],
)
def test_a_report_and_its_findings_print_in_a_windows_code_page(prediction, number):
    rng = np.random.default_rng(0)
    df = pl.DataFrame({"y": rng.normal(-5, 1, 500), "noise": rng.normal(0, 0.01, 500)})
    report = df.with_columns(p=prediction + pl.col("noise")).metrics.report("y", "p")
    for text in (report, *report.findings):
        print(text, file=io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert number in " ".join(report.findings)
