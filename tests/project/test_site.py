"""The manual builds as a site that stands alone, and in which every public name can be found."""

import json
import re
import subprocess
import sys
from html import unescape
from pathlib import Path

import polars as pl
import pytest

import frame_metrics as fm

pytestmark = [pytest.mark.packaging, pytest.mark.xdist_group("site")]

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", folder]
    built = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert built.returncode == 0, built.stderr
    return folder


@pytest.fixture(scope="module")
def pages(site):
    # The page for a wrong address has links from the root of a server.
    paths = [path for path in site.rglob("*.html") if path.name != "404.html"]
    return {path: path.read_text(encoding="utf-8") for path in paths}


@pytest.fixture(scope="module")
def reference(site):
    """The text that the search index holds under each anchor of the API reference."""
    index = json.loads((site / "search/search_index.json").read_text(encoding="utf-8"))
    return {
        entry["location"].partition("#")[2]: unescape(re.sub("<[^>]+>", "", entry["text"]))
        for entry in index["docs"]
        if re.match("api/.*#", entry["location"])
    }


def public_names():
    accessor = pl.DataFrame().metrics
    return {
        *(f"fm.{name}" for name in fm.__all__),
        *(f"df.metrics.{name}" for name in dir(accessor) if name[0] != "_" and name != "plot"),
        *(f"df.metrics.plot.{name}" for name in dir(accessor.plot) if name[0] != "_"),
        *(f"fm.Report.{name}" for name in dir(fm.Report) if name[0] != "_"),
    }


def ids(html):
    return set(re.findall(r' id="([^"]+)"', html))


def test_the_reference_has_every_public_name(pages):
    anchors = set().union(*(ids(html) for path, html in pages.items() if path.parent.name == "api"))
    assert public_names() - anchors == set()


def test_the_search_finds_every_public_name(reference):
    assert {name for name in public_names() if not reference.get(name)} == set()


def test_an_entry_has_the_call_its_arguments_and_its_example(reference):
    text = reference["fm.window"]
    assert "fm.window(time, every, period=None, *, label='left')" in text
    assert "period: how long it lasts." in text
    assert ">>> from datetime import date" in text


def test_links_lead_to_files_and_anchors_of_the_site(pages):
    anchors = {path: ids(html) for path, html in pages.items()}
    broken = []
    for path, html in pages.items():
        for link in set(re.findall(r' (?:href|src)="(?!https:)([^"]+)"', html)):
            file, _, anchor = link.partition("#")
            target = (path.parent / (file or path.name)).resolve()
            if not target.exists() or (anchor and anchor not in anchors[target]):
                broken.append((path.name, link))
    assert broken == []


def test_nothing_is_loaded_from_another_host(pages):
    loading = re.compile(r'<(?:script|link|img|iframe)\b[^>]*="(?:https?:)?//[^>]*>')
    assert [tag for html in pages.values() for tag in loading.findall(html)] == []
