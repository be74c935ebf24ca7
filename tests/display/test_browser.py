"""A saved chart works in a browser with no network."""

import polars as pl
import pytest

import frame_metrics as fm
from scripts.chromium import DESKTOP, set_screen
from tests.support.browser import CSS, tooltip_of

pytestmark = pytest.mark.browser


def tooltip(browser, chart, path, mark):
    """The rows of the tooltip of the chart's point with this number."""
    from selenium.webdriver.support.wait import WebDriverWait

    chart.save(path, inline=True, embed_options={"renderer": "svg"})
    browser.get(path.as_uri())
    wait = WebDriverWait(browser, 20)
    points = wait.until(lambda page: page.find_elements(CSS, ".role-mark.mark-symbol *"))
    return tooltip_of(browser, points[mark])


def test_the_tooltip_of_a_roc_curve(browser, tmp_path):
    frame = pl.DataFrame({"y": [1, 0, 1, 0], "s": [0.9, 0.7, 0.4, 0.1]})
    assert tooltip(browser, frame.metrics.plot.roc_curve("y", "s"), tmp_path / "roc.html", 2) == {
        "Threshold": "0.7",
        "AUC": "0.75",
        "False positive rate": "50%",
        "True positive rate": "50%",
    }


def test_a_point_without_a_dot_has_a_tooltip(browser, tmp_path):
    frame = pl.select(step=pl.int_range(60)).with_columns(y=0, p=pl.col("step") ** 2)
    chart = frame.metrics.plot.evaluate("y", "p", "mae", by="step")
    found = tooltip(browser, chart, tmp_path / "line.html", 50)
    assert found == {"step": "50", "Metric": "mae", "Value": "2,500", "Rows": "1"}


@pytest.mark.parametrize("key", ["a.b[0]", "image", "title", "Value", "__proto__", 'C:\\new "x"\\'])
def test_markup_in_a_tooltip_stays_text(browser, tmp_path, key):
    label = "</script><b>bold</b>"
    frame = pl.DataFrame({key: [label], "y": [1], "p": [3]})
    chart = frame.metrics.plot.evaluate("y", "p", "mae", by=key)
    found = tooltip(browser, chart, tmp_path / "markup.html", 0)
    assert found == {key: label, "Metric": "mae", "Value": "2", "Rows": "1"}
    assert not browser.find_elements(CSS, "b, img, h2")


def test_a_styled_table_wraps_long_names_of_models(browser, tmp_path):
    names = [f"gradient_boosting_with_weather_and_holiday_features_v2{end}" for end in "abc"]
    frame = pl.DataFrame({"shop": ["a", "b"], "y": 0, "p": 1})
    table = frame.metrics.evaluate("y", dict.fromkeys(names, "p"), ["mae", "rmse"], by="shop")
    path = tmp_path / "table.html"
    path.write_text(fm.style(table).as_raw_html(make_page=True), "utf-8")
    set_screen(browser, DESKTOP)
    browser.get(path.as_uri())
    assert browser.find_element(CSS, "table").rect["width"] <= DESKTOP[0]
