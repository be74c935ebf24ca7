"""A saved report keeps its place, though each chart that is drawn moves what is under it."""

from contextlib import contextmanager

import pytest

from frame_metrics._report.content import Finding
from scripts.chromium import DESKTOP, PHONE, open_report, set_screen, wait_for_charts
from tests.report.test_page import exhibit, report, scores_chart

pytestmark = pytest.mark.browser

ANCHOR = "#exhibit-11"
AT_THE_TOP = pytest.approx(20, abs=1)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    chart = scores_chart().properties(height=300)
    charts = [exhibit(f"chart {number}", chart=lambda: chart) for number in range(1, 12)]
    # So that the page is long without its charts too.
    words = [exhibit(f"words {number}") for number in range(60)]
    path = tmp_path_factory.mktemp("report") / "report.html"
    report(*charts, *words, findings=[Finding("Look.", "chart 11", "best")]).save(path)
    return path


def open_at_anchor(browser, path, screen):
    browser.get("about:blank")
    set_screen(browser, screen)
    browser.get(path.as_uri() + ANCHOR)
    wait_for_charts(browser)


def reload(browser):
    browser.refresh()
    wait_for_charts(browser)


def top_of_anchor(browser):
    code = "return document.querySelector(arguments[0]).getBoundingClientRect().top"
    return browser.execute_script(code, ANCHOR)


@contextmanager
def after_the_first_chart(browser, code):
    """Run some JavaScript in the page that is opened, while charts are still to be drawn."""
    source = f"""new MutationObserver((_, observer) => {{
        if (!document.querySelector("figure svg")) return;
        observer.disconnect();
        setTimeout(() => {{ window.stage = document.body.dataset.charts; {code} }});
    }}).observe(document, {{ childList: true, subtree: true }})"""
    script = browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": source})
    try:
        yield
        assert browser.execute_script("return stage") == "drawing"
    finally:
        browser.execute_cdp_cmd("Page.removeScriptToEvaluateOnNewDocument", script)


@pytest.mark.parametrize("screen", [DESKTOP, PHONE])
def test_an_address_and_its_reload_land_on_the_anchor(browser, path, screen):
    open_at_anchor(browser, path, screen)
    assert top_of_anchor(browser) == AT_THE_TOP
    # Chromium then restores a distance from the top, as it does where it cannot name an element.
    browser.execute_script("document.body.style.overflowAnchor = 'none'")
    reload(browser)
    assert top_of_anchor(browser) == AT_THE_TOP


@pytest.mark.parametrize("screen", [DESKTOP, PHONE])
def test_a_link_that_is_clicked_early_lands_on_the_anchor(browser, path, screen):
    # As in a browser that does not keep its place by itself.
    click = """document.body.style.overflowAnchor = "none";
        dispatchEvent(new Event("pointerdown"));
        document.querySelector(".findings a").click()"""
    with after_the_first_chart(browser, click):
        open_report(browser, path, screen)
    assert top_of_anchor(browser) == AT_THE_TOP


def test_a_reader_who_scrolls_away_stays_there_also_after_a_reload(browser, path):
    with after_the_first_chart(browser, "dispatchEvent(new Event('wheel')); scrollTo(0, 100)"):
        open_at_anchor(browser, path, DESKTOP)
    assert browser.execute_script("return scrollY") == 100
    browser.execute_async_script("onscrollend = () => arguments[0](); scrollTo(0, 4000)")
    reload(browser)
    assert browser.execute_script("return scrollY") == pytest.approx(4000, abs=1)
