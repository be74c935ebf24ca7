"""The notebooks run, and their saved outputs, on which their prose rests, are current."""

import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

FOLDER = Path(__file__).parents[2] / "notebooks"
NOTEBOOKS = sorted(FOLDER.glob("*.ipynb"))


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def results(notebook):
    """The decimals of each table. Layout and pixels differ between versions of the libraries."""
    shown = [output.data for output in outputs(notebook) if output.output_type == "execute_result"]
    return [
        "chart" if "image/png" in data else re.findall(r"-?\d+\.\d+", data["text/html"])
        for data in shown
    ]


def test_the_readme_lists_every_notebook():
    listed = re.findall(r"\((\S+\.ipynb)\)", (FOLDER / "README.md").read_text(encoding="utf-8"))
    assert listed == [path.name for path in NOTEBOOKS]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_saved_outputs_are_small_and_static(path):
    saved = outputs(nbformat.read(path, as_version=4))
    assert {output.output_type for output in saved} == {"execute_result"}
    assert not any("<script" in output.data.get("text/html", "") for output in saved)
    assert path.stat().st_size < 1_000_000


@pytest.mark.slow
@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_it_runs_and_gives_its_saved_results(path):
    notebook = nbformat.read(path, as_version=4)
    saved = results(notebook)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": FOLDER}}).execute()
    assert results(notebook) == saved
    assert not any("Warning" in output.get("text", "") for output in outputs(notebook))


@pytest.mark.slow
def test_long_work_shows_a_bar_in_a_notebook():
    code = (
        "from frame_metrics import _progress\n"
        "_progress.PATIENCE_SECONDS = -1\n"
        "steps = list(_progress.track(range(3), 3, 'long work'))"
    )
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    NotebookClient(notebook, timeout=600).execute()
    assert "long work" in str(outputs(notebook))
