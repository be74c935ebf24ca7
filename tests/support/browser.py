"""What a reader sees in a browser."""

from contextlib import contextmanager

from tests.display.gallery import as_seen

CSS = "css selector"
# The text of an A4 page is 180 mm wide.
PAPER = (680, 1000)


@contextmanager
def emulated(browser, media):
    """With the styles of a medium, such as "print". The browser is shared, so it is reset."""
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": media})
    try:
        yield
    finally:
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})


def tooltip_of(browser, mark):
    """The rows of the tooltip that shows with the pointer on this mark."""
    from selenium.webdriver import ActionChains
    from selenium.webdriver.support.wait import WebDriverWait

    ActionChains(browser).move_to_element(mark).perform()
    wait = WebDriverWait(browser, 20)
    rows = wait.until(lambda page: page.find_elements(CSS, ".vg-tooltip.visible tr"))
    cells = [[as_seen(cell.text).strip() for cell in row.find_elements(CSS, "td")] for row in rows]
    return {key.removesuffix(":"): value for key, value in cells}


def texts(browser, selector):
    return [as_seen(element.text) for element in browser.find_elements(CSS, selector)]


def errors(browser):
    """Those written to the console since the last call. A refused request is one."""
    return [line["message"] for line in browser.get_log("browser") if line["level"] == "SEVERE"]
