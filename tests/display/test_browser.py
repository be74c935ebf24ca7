"""A saved chart works in a browser with no network."""

import os
import shutil

import polars as pl
import pytest

from tests.display.gallery import as_seen

pytestmark = pytest.mark.browser

CSS = "css selector"
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--window-size=1200,800",
]


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    webdriver = pytest.importorskip("selenium.webdriver", reason="needs the test-full extra")
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("needs chromium and chromedriver on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    profile = f"--user-data-dir={tmp_path_factory.mktemp('profile')}"
    for flag in [*FLAGS, profile, *(["--no-sandbox"] if is_root else [])]:
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        browser.set_network_conditions(offline=True, latency=0, throughput=0)
        yield browser


def tooltip(browser, chart, path, mark):
    """The rows of the tooltip of the chart's point with this number."""
    from selenium.webdriver import ActionChains
    from selenium.webdriver.support.wait import WebDriverWait

    chart.save(path, inline=True, embed_options={"renderer": "svg"})
    browser.get(path.as_uri())
    wait = WebDriverWait(browser, 20)
    points = wait.until(lambda page: page.find_elements(CSS, ".role-mark.mark-symbol *"))
    ActionChains(browser).move_to_element(points[mark]).perform()
    rows = wait.until(lambda page: page.find_elements(CSS, ".vg-tooltip.visible tr"))
    cells = [[as_seen(cell.text).strip() for cell in row.find_elements(CSS, "td")] for row in rows]
    return {key.removesuffix(":"): value for key, value in cells}


def test_the_tooltip_of_a_roc_curve(browser, tmp_path):
    frame = pl.DataFrame({"y": [1, 0, 1, 0], "s": [0.9, 0.7, 0.4, 0.1]})
    assert tooltip(browser, frame.metrics.plot.roc_curve("y", "s"), tmp_path / "roc.html", 2) == {
        "Threshold": "0.7",
        "AUC": "0.75",
        "False positive rate": "0.5",
        "True positive rate": "0.5",
    }


@pytest.mark.parametrize("key", ["a.b[0]", "image", "title", "Value", "__proto__", 'C:\\new "x"\\'])
def test_markup_in_a_tooltip_stays_text(browser, tmp_path, key):
    label = "</script><b>bold</b>"
    frame = pl.DataFrame({key: [label], "y": [1], "p": [3]})
    chart = frame.metrics.plot.evaluate("y", "p", "mae", by=key)
    found = tooltip(browser, chart, tmp_path / "markup.html", 0)
    assert found == {key: label, "Metric": "mae", "Value": "2", "Rows": "1"}
    assert not browser.find_elements(CSS, "b, img, h2")
