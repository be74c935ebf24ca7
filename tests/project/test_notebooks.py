"""The notebooks run, and their saved outputs, on which their prose rests, are current."""

import json
import re
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[2] / "notebooks"
NOTEBOOKS = sorted(FOLDER.glob("*.ipynb"))


def saved(path):
    return json.loads(path.read_text(encoding="utf-8"))


def executed(notebook):
    # Imported here, since only the test-full extra has them.
    import nbformat
    from nbclient import NotebookClient

    notebook = nbformat.reads(json.dumps(notebook), as_version=4)
    return NotebookClient(notebook, timeout=600, resources={"metadata": {"path": FOLDER}}).execute()


def outputs(notebook):
    return [output for cell in notebook["cells"] for output in cell.get("outputs", [])]


def html(data):
    """A file holds it as a list of lines."""
    return "".join(data.get("text/html", ""))


def results(notebook):
    """The decimals of each table. Layout and pixels differ between versions of the libraries."""
    shown = [out["data"] for out in outputs(notebook) if out["output_type"] == "execute_result"]
    assert all("image/png" in data or html(data) for data in shown)
    return [
        "chart" if "image/png" in data else re.findall(r"-?\d+\.\d+", html(data)) for data in shown
    ]


def test_the_readme_lists_every_notebook():
    listed = re.findall(r"\((\S+\.ipynb)\)", (FOLDER / "README.md").read_text(encoding="utf-8"))
    assert listed == [path.name for path in NOTEBOOKS]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_saved_outputs_are_small_and_static(path):
    shown = outputs(saved(path))
    assert {output["output_type"] for output in shown} == {"execute_result"}
    assert not any("<script" in html(output["data"]) for output in shown)
    assert path.stat().st_size < 1_000_000


@pytest.mark.notebook
@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_it_runs_and_gives_its_saved_results(path):
    notebook = executed(saved(path))
    assert results(notebook) == results(saved(path))
    assert not any("Warning" in output.get("text", "") for output in outputs(notebook))
