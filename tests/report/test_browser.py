"""A saved report works in a browser with no network."""

import numpy as np
import polars as pl
import pytest

from scripts.chromium import DESKTOP, PHONE, open_report, set_screen, wait_for_charts
from tests.support.browser import CSS, PAPER, emulated, errors, texts, tooltip_of

pytestmark = pytest.mark.browser

KEY = "<i>shop</i>"
MODEL = "<u>new</u>"
BAD_SHOP = "</script><b>x</b>"
TITLE = "</title><s>'Sales' & \"more\"</s>"


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    shops = rng.choice(["north", "south", "east", "west", BAD_SHOP], 3000)
    sales = rng.normal(100, 20, 3000)
    return pl.DataFrame(
        {
            KEY: shops,
            "day": np.datetime64("2024-01-01") + rng.integers(0, 200, 3000),
            "sales": sales,
            MODEL: sales + rng.normal(4 * (shops == BAD_SHOP), 2),
            "old": sales + rng.normal(0, 9, 3000),
            "older": sales + rng.normal(0, 12, 3000),
        }
    )


@pytest.fixture(scope="module")
def report(frame):
    return frame.metrics.report("sales", [MODEL, "old", "older"], by=KEY, time="day", title=TITLE)


@pytest.fixture(scope="module")
def path(report, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    report.save(path)
    return path


def measure(browser, expression, *elements):
    return browser.execute_script(f"return {expression}", *elements)


def follow_finding(browser, words):
    """The exhibit that comes into view from the finding with these words."""
    finding = next(
        item for item in browser.find_elements(CSS, ".findings li") if words in item.text
    )
    link = finding.find_element(CSS, "a")
    link.click()
    exhibit = browser.find_element(CSS, ".exhibit:target")
    assert exhibit.text.lower().startswith(link.text.lower() + "\n")
    assert measure(browser, "scrollY") > 0
    assert 0 <= measure(browser, "arguments[0].getBoundingClientRect().top", exhibit) < 50
    return exhibit


@pytest.mark.parametrize("screen", [DESKTOP, PHONE])
def test_every_chart_is_drawn_legibly_within_the_screen(browser, path, screen):
    open_report(browser, path, screen)
    figures = browser.find_elements(CSS, "figure")
    assert len(figures) >= 3
    for figure in figures:
        assert figure.find_elements(CSS, ".role-mark > *")
        svg = figure.find_element(CSS, "svg")
        assert 0.9 * float(svg.get_dom_attribute("width")) < svg.rect["width"] < screen[0]
    assert measure(browser, "document.documentElement.scrollWidth") == screen[0]
    assert measure(browser, "performance.getEntriesByType('resource')") == []
    assert errors(browser) == []


def test_a_finding_leads_to_its_exhibit_and_a_chart_has_tooltips(browser, path, frame):
    open_report(browser, path)
    exhibit = follow_finding(browser, BAD_SHOP)
    assert BAD_SHOP in exhibit.text
    dots = browser.find_elements(CSS, ".role-mark.mark-symbol > *")
    labels = measure(browser, "arguments[0].map((dot) => dot.ariaLabel ?? '')", dots)
    dot = next(d for d, text in zip(dots, labels, strict=True) if "north" in text and MODEL in text)
    tooltip = tooltip_of(browser, dot)
    assert (tooltip[KEY], tooltip["Model"]) == ("north", MODEL)
    assert tooltip["Rows"] == f"{(frame[KEY] == 'north').sum():,}"


def test_markup_in_names_stays_text(browser, path, report):
    open_report(browser, path)
    assert [browser.title, *texts(browser, "h1")] == [TITLE, TITLE]
    assert texts(browser, ".sentence") == report.findings
    assert BAD_SHOP in texts(browser, "svg text")
    assert MODEL in texts(browser, "th")
    assert not browser.find_elements(CSS, "b, i, u, s")


def test_a_table_that_is_too_wide_scrolls_and_says_so(browser, path):
    open_report(browser, path, PHONE)
    grids = browser.find_elements(CSS, ".exhibit > .grid")
    is_wide = [
        grid.find_element(CSS, "table").rect["width"] > grid.rect["width"] + 1 for grid in grids
    ]
    assert any(is_wide)
    assert ["Scroll sideways" in grid.text for grid in grids] == is_wide


def test_on_paper_tables_are_unfolded_and_fit(browser, path):
    open_report(browser, path)
    assert browser.find_elements(CSS, "details.printed:not([open])")
    browser.execute_script("dispatchEvent(new Event('beforeprint'))")
    with emulated(browser, "print"):
        set_screen(browser, PAPER)
        assert not browser.find_elements(CSS, "details.printed:not([open])")
        assert measure(browser, "document.documentElement.scrollWidth") == 680
        assert all(element.is_displayed() for element in browser.find_elements(CSS, "svg, .call"))


def test_in_a_notebook_a_link_stays_within_the_frame(browser, report, tmp_path):
    notebook = tmp_path / "notebook.html"
    notebook.write_text(f"<meta charset='utf-8'><h1>Notebook</h1>{report._repr_html_()}", "utf-8")
    set_screen(browser, DESKTOP)
    browser.get(notebook.as_uri())
    browser.switch_to.frame(browser.find_element(CSS, "iframe"))
    wait_for_charts(browser)
    follow_finding(browser, BAD_SHOP)
    assert texts(browser, "h1") == [TITLE]
    assert len(browser.find_elements(CSS, "svg")) == len(browser.find_elements(CSS, "figure")) > 0
    browser.switch_to.default_content()
    assert browser.current_url == notebook.as_uri()
    assert errors(browser) == []


def test_a_page_that_loads_in_a_hidden_tab_is_drawn_once_it_is_shown(browser, path, tmp_path):
    # As in a notebook, the window keeps its size, so there is no event.
    hidden = tmp_path / "hidden.html"
    page = path.read_text("utf-8").replace("<main", "<main style='display: none'", 1)
    hidden.write_text(page, "utf-8")
    set_screen(browser, DESKTOP)
    browser.get(hidden.as_uri())
    assert not browser.find_elements(CSS, "svg")
    browser.execute_script("document.querySelector('main').style.display = ''")
    wait_for_charts(browser)
    assert len(browser.find_elements(CSS, "svg")) == len(browser.find_elements(CSS, "figure")) > 0
