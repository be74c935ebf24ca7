"""A headless Chromium with no network, for the browser tests and for pictures of a report."""

import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

DESKTOP = (1200, 800)
PHONE = (390, 844)
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--window-size={},{}".format(*DESKTOP),
]


def is_installed():
    return bool(shutil.which("chromium") and shutil.which("chromedriver"))


@contextmanager
def offline_chromium(port=None):
    """A Selenium driver. `get_log("browser")` gives what pages have written to the console.

    It reaches no server, or only the one at this port of 127.0.0.1.
    """
    from selenium import webdriver

    # Selenium would try to download what is missing.
    if not is_installed():
        raise RuntimeError("chromium and chromedriver must be on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    if port:
        options.add_argument("--no-proxy-server")
        only = f"MAP 127.0.0.1:{port} 127.0.0.1:{port}, MAP * ~NOTFOUND"
        options.add_argument(f"--host-resolver-rules={only}")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    service = webdriver.ChromeService(shutil.which("chromedriver"))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        for flag in [*FLAGS, f"--user-data-dir={profile}", *(["--no-sandbox"] if is_root else [])]:
            options.add_argument(flag)
        with webdriver.Chrome(options, service) as browser:
            if not port:
                browser.set_network_conditions(offline=True, latency=0, throughput=0)
            yield browser


def set_screen(browser, size, scale=1):
    """A window cannot be as narrow as a phone, so the screen is emulated."""
    screen = {"width": size[0], "height": size[1], "deviceScaleFactor": scale, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    browser.execute_cdp_cmd("Emulation.setScrollbarsHidden", {"hidden": True})


def open_report(browser, path, size=DESKTOP, scale=1):
    """Open a saved report on a screen of this size, and wait for its charts."""
    browser.get("about:blank")
    set_screen(browser, size, scale)
    browser.get(Path(path).resolve().as_uri())
    wait_for_charts(browser)


def wait_for_charts(browser):
    from selenium.webdriver.support.wait import WebDriverWait

    WebDriverWait(browser, 60, poll_frequency=0.1).until(
        lambda page: page.find_elements("css selector", "body[data-charts=drawn]")
    )
