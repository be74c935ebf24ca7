"""The manual is true: its examples run, its links lead somewhere, its made pages are current."""

import doctest
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

import frame_metrics as fm
from scripts.write_from_catalog import FILES

ROOT = Path(__file__).parents[2]
MANUAL = sorted((ROOT / "docs").glob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *MANUAL]
WITH_EXAMPLES = [page for page in PAGES if ">>>" in page.read_text(encoding="utf-8")]
# How the manual prints polars' tables, as docs/index.md tells its readers.
COMPACT = {
    "float_precision": 3,
    "tbl_cols": -1,
    "tbl_hide_column_data_types": True,
    "tbl_hide_dataframe_shape": True,
    "tbl_width_chars": 120,
}


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples_give_what_they_show(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    text = re.sub(r"^ *```.*$", "", page.read_text(encoding="utf-8"), flags=re.MULTILINE)
    names = {} if "import frame_metrics" in text else {"fm": fm, "pd": pd, "pl": pl}
    examples = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    with (
        pl.Config(**COMPACT if page in MANUAL else {}),
        pd.option_context("display.width", 200, "display.max_columns", 30),
    ):
        assert runner.run(examples).failed == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", ["CONTRIBUTING.md", "docs/architecture.md"])
def test_source_files_that_are_named_exist(page):
    named = re.findall(r"`(_\w+/[\w/]+\.py)`", (ROOT / page).read_text(encoding="utf-8"))
    assert named
    assert [path for path in named if not (ROOT / "frame_metrics" / path).exists()] == []


def test_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in MANUAL if f"docs/{page.name}" not in readme] == []


@pytest.mark.parametrize("path", FILES)
def test_files_made_from_the_catalog_are_current(path):
    written = (ROOT / path).read_text(encoding="utf-8")
    assert written == FILES[path](), "run python -m scripts.write_from_catalog"


def test_the_tour_prints_its_three_tables():
    printed = subprocess.check_output([sys.executable, ROOT / "notebooks/tour.py"], text=True)
    headers = [line.replace("|", " ").split() for line in printed.splitlines()]
    assert ["carrier", "model", "n", "n_missing", "me", "mae", "rmse", "r2"] in headers
    assert any({"origin", "threshold", "tp", "roc_auc"} <= set(header) for header in headers)
    assert [row[0] for row in headers[-5:]] == ["k2", "k3", "k4", "k5", "k6"]
