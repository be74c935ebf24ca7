"""The manual is true: its examples run, its links lead somewhere, its made pages are current."""

import doctest
import re
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

from scripts import site_reference
from scripts.write_from_catalog import FILES

ROOT = Path(__file__).parents[2]
MANUAL = sorted((ROOT / "docs").glob("*.md"))
OUTSIDE = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "benchmarks/README.md"]
PAGES = [*(ROOT / name for name in OUTSIDE), *MANUAL]
FOR_USERS = [page for page in MANUAL if page.stem not in {"architecture", "performance"}]
WITH_EXAMPLES = [page for page in PAGES if ">>>" in page.read_text(encoding="utf-8")]
# How the manual prints polars' tables, as docs/index.md tells its readers.
COMPACT = {
    "float_precision": 3,
    "tbl_cols": -1,
    "tbl_hide_column_data_types": True,
    "tbl_hide_dataframe_shape": True,
    "tbl_width_chars": 120,
}


def failed_examples(markdown, name):
    """How many examples fail for a reader who starts with no names defined."""
    text = re.sub(r"^ *```.*$", "", markdown, flags=re.MULTILINE)
    examples = doctest.DocTestParser().get_doctest(text, {}, name, name, 0)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    return runner.run(examples).failed


def skip_without_openmp():
    """LightGBM loads it from the system, where pip cannot put it."""
    try:
        import lightgbm  # noqa: F401
    except OSError as error:
        pytest.skip(f"needs OpenMP, from libgomp1 on Debian or libomp on macOS: {error}")


@pytest.fixture(scope="module")
def api_pages():
    return {path: site_reference.page_text(*page) for path, page in site_reference.pages().items()}


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples_give_what_they_show(page, tmp_path, monkeypatch):
    text = page.read_text(encoding="utf-8")
    if "import lightgbm" in text:
        skip_without_openmp()
    # A folder with only the example data, so that no page finds a file that another wrote.
    shutil.copytree(ROOT / "notebooks/data", tmp_path / "notebooks/data")
    monkeypatch.chdir(tmp_path)
    with pl.Config(**COMPACT if page in MANUAL else {}):
        assert failed_examples(text, page.name) == 0


def test_each_example_of_the_api_reference_needs_only_the_top_of_its_page(api_pages):
    failing = []
    for text in api_pages.values():
        top, *entries = re.split(r"^##+ ", text, flags=re.MULTILINE)
        for entry in entries:
            name = entry.split("`")[1]
            if failed_examples(top + entry, name):
                failing.append(name)
    assert failing == []


def test_every_example_in_a_docstring_is_in_the_api_reference(api_pages):
    """Otherwise no test would run it."""
    shown = "".join(api_pages.values())
    source = "".join(path.read_text("utf-8") for path in ROOT.glob("frame_metrics/**/*.py"))
    examples = re.findall(r"^ *(>>> .*)", source, flags=re.MULTILINE)
    assert examples
    assert [example for example in examples if example not in shown] == []


def test_the_readme_gets_from_a_csv_file_to_a_saved_report(tmp_path, monkeypatch, capsys):
    rng = np.random.default_rng(0)
    sales = rng.normal(100, 20, 300)
    columns = {
        "date": pd.date_range("2024-01-01", periods=300),
        "region": rng.choice(["north", "south"], 300),
        "channel": rng.choice(["shop", "web"], 300),
        "price": rng.uniform(1, 9, 300),
        "sales": sales,
        "old_model": sales + rng.normal(0, 10, 300),
        "new_model": sales + rng.normal(0, 1, 300),
    }
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(columns).to_csv("predictions.csv", index=False)
    (code,) = re.findall(r"```python\n(.*?)```", PAGES[0].read_text(encoding="utf-8"), re.DOTALL)
    exec(code, {})
    assert "new_model is the best" in capsys.readouterr().out
    assert "new_model is the best" in Path("report.html").read_text(encoding="utf-8")


def linked_files(page):
    return re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text(encoding="utf-8"))


def anchors(page):
    """Those that GitHub gives the headings. Those of the site are checked in test_site.py."""
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    assert [target for target in linked_files(page) if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_headings(page):
    links = re.findall(r"\]\(([\w./-]*)#([^)]+)\)", page.read_text(encoding="utf-8"))
    broken = [
        f"{path}#{anchor}"
        for path, anchor in links
        if anchor not in anchors(page.parent / (path or page.name))
    ]
    assert broken == []


@pytest.mark.parametrize("page", ["CONTRIBUTING.md", "docs/architecture.md"])
def test_source_files_that_are_named_exist(page):
    named = re.findall(r"`(_\w+/[\w/]+\.py)`", (ROOT / page).read_text(encoding="utf-8"))
    assert named
    assert [path for path in named if not (ROOT / "frame_metrics" / path).exists()] == []


@pytest.mark.parametrize("contents", ["README.md", "docs/index.md"])
def test_the_contents_list_every_page(contents):
    path = ROOT / contents
    listed = {path.parent / target for target in linked_files(path)} | {path}
    assert [page.name for page in MANUAL if page not in listed] == []


@pytest.mark.parametrize("page", FOR_USERS, ids=lambda page: page.name)
def test_a_page_opens_with_an_example(page):
    assert "```pycon" in page.read_text(encoding="utf-8").split("\n## ")[0]


@pytest.mark.parametrize("path", FILES)
def test_files_made_from_the_catalog_are_current(path):
    written = (ROOT / path).read_text(encoding="utf-8")
    assert written == FILES[path](), "run python -m scripts.write_from_catalog"


def test_the_tour_prints_four_tables_on_one_screen():
    printed = subprocess.check_output([sys.executable, ROOT / "notebooks/tour.py"], text=True)
    lines = printed.splitlines()
    headers = [above.replace("|", " ").split() for above, line in pairwise(lines) if "|--" in line]
    assert headers == [
        ["model", "rank", "value", "low", "high", "tied_with_best"],
        ["slice", "n", "value", "rest"],
        ["origin", "threshold", "precision", "recall"],
        ["model", "silhouette", "adjusted_rand"],
    ]
    assert len(lines) <= 35
    assert max(map(len, lines)) <= 100
    assert "…" not in printed
    assert "..." not in printed
