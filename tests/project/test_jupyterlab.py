"""What a reader sees in JupyterLab with no network, in a trusted notebook and in a mailed one."""

import pytest

from scripts import chromium
from tests.support.browser import CSS, texts, tooltip_of
from tests.support.jupyterlab import jupyterlab

pytestmark = [pytest.mark.browser, pytest.mark.notebook, pytest.mark.xdist_group("jupyterlab")]

SHOP = "<b>$5 to $9</b>"
CELLS = {
    "setup": f"""
import pathlib, time
import numpy as np, polars as pl, frame_metrics as fm
from frame_metrics._core import progress

fm.config(kernels="never")
shop = np.array(["north", {SHOP!r}] * 200)
y, noise = np.random.default_rng(0).normal(size=(2, 400))
df = pl.DataFrame(dict(shop=shop, y=9 * y, p=9 * y + noise + 5 * (shop != "north")))
scores = df.metrics.plot.evaluate("y", "p", "mae", by="shop")

def work(ending):
    progress.PATIENCE_SECONDS = -1
    with progress.waiting("a reason"):
        pass
    steps = progress.track(range(3), 3, "long work")
    for step in steps:
        while step == 1 and not pathlib.Path(ending).exists():
            time.sleep(0.02)
        assert step == 0 or ending != "error"
""",
    "chart": "scores",
    "table": 'fm.style(df.metrics.mae("y", "p", by="shop"))',
    "report": 'df.metrics.report("y", "p", by="shop")',
    "success": 'work("success")',
    "error": 'work("error")',
    "interrupt": 'work("interrupt")',
}
PLACE = {name: place for place, name in enumerate(CELLS)}


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    pytest.importorskip("jupyterlab", reason="needs the test-full extra")
    if not chromium.is_installed():
        pytest.skip("needs chromium and chromedriver on the PATH")
    from nbformat.v4 import new_code_cell, new_notebook

    notebook = new_notebook(cells=[*map(new_code_cell, CELLS.values())])
    with jupyterlab(tmp_path_factory.mktemp("lab")) as lab:
        lab.open("run.ipynb", notebook, kernel={"name": "python3"})
        for name in ("setup", "chart", "table", "report"):
            lab.start(PLACE[name])
            lab.finish(PLACE[name])
        mailed = lab.ask("panel.model.toJSON()")
        # So that it differs from the first, which is signed if it is saved.
        mailed["metadata"]["title"] = "Mailed"
        lab.open("mailed.ipynb", mailed, kernelPreference={"shouldStart": False})
        yield lab


def output(lab, notebook, cell):
    lab.command("docmanager:open", path=f"{notebook}.ipynb")
    lab.until(lambda: lab.ask("panel.context.path") == f"{notebook}.ipynb")
    element = lab.output(PLACE[cell])
    lab.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
    return element


def test_a_chart_is_drawn_and_has_tooltips(lab):
    chart = output(lab, "run", "chart")
    dots = lab.until(lambda: chart.find_elements(CSS, ".role-mark.mark-symbol > *"))
    assert {"north", SHOP} <= set(texts(chart, "svg text"))
    tooltip = tooltip_of(lab.browser, dots[0])
    assert (tooltip["shop"], tooltip["Rows"]) == (SHOP, "200")


def test_a_mailed_chart_is_a_sharp_picture_of_the_same_size(lab):
    drawn = output(lab, "run", "chart")
    size = lab.until(lambda: drawn.find_elements(CSS, ".marks"))[0].size
    picture = output(lab, "mailed", "chart").find_element(CSS, "img")
    assert picture.size == pytest.approx(size, rel=0.1)
    assert picture.get_property("naturalWidth") >= 2 * picture.size["width"]


@pytest.mark.parametrize("notebook", ["run", "mailed"])
def test_a_styled_table_shows(lab, notebook):
    table = output(lab, notebook, "table")
    assert {"north", SHOP, "200"} <= set(texts(table, "td"))


def test_a_report_is_a_page_and_says_nothing_twice(lab):
    report = output(lab, "run", "report")
    assert "Faults" not in report.text
    lab.browser.switch_to.frame(report.find_element(CSS, "iframe"))
    try:
        chromium.wait_for_charts(lab.browser)
        assert SHOP in texts(lab.browser, ".fault .sentence")[0]
        assert SHOP in texts(lab.browser, "svg text")
    finally:
        lab.browser.switch_to.default_content()


def test_a_mailed_report_shows_its_findings_as_text(lab):
    report = output(lab, "mailed", "report")
    assert not report.find_elements(CSS, "iframe, b")
    faults = " ".join(report.text.partition("Faults:")[2].split())
    assert f"shop = {SHOP}" in faults
    assert "once this notebook is trusted" in faults


@pytest.mark.parametrize(
    ("ending", "error"),
    [("success", None), ("error", "AssertionError"), ("interrupt", "KeyboardInterrupt")],
)
def test_a_progress_bar_leaves_nothing(lab, ending, error):
    shown = output(lab, "run", ending)
    lab.start(PLACE[ending])
    lab.until(lambda: "long work:  33%" in shown.text)
    assert "a reason" not in shown.text
    if ending == "interrupt":
        lab.command("notebook:interrupt-kernel")
    else:
        (lab.folder / ending).touch()
    lab.finish(PLACE[ending])
    lab.until(lambda: "33%" not in shown.text)
    rest = [
        part for part in shown.find_elements(CSS, ".jp-OutputArea-child") if part.size["height"]
    ]
    assert [error in part.text for part in rest] == ([True] if error else [])
