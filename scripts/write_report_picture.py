"""Write the README's picture of a report: `python -m scripts.write_report_picture`."""

import tempfile
from pathlib import Path

import polars as pl

import frame_metrics  # noqa: F401
from scripts.chromium import offline_chromium, open_report, set_screen

ROOT = Path(__file__).parents[1]
WIDTH = 1200
SCALE = 1.25
# The picture ends under the contents, so that it fits the first screen.
HEIGHT = "return Math.ceil(document.querySelector('nav').getBoundingClientRect().bottom) + 36"


def main():
    flights = pl.read_parquet(ROOT / "notebooks/data/flights.parquet")
    models = ["delay_linear", "delay_forest", "delay_boosting"]
    report = flights.metrics.report(
        "arr_delay", models, by="carrier", features=["dep_delay", "hour"]
    )
    with tempfile.TemporaryDirectory() as folder, offline_chromium() as browser:
        page = Path(folder) / "report.html"
        report.save(page)
        open_report(browser, page, (WIDTH, 800), SCALE)
        set_screen(browser, (WIDTH, browser.execute_script(HEIGHT)), SCALE)
        (ROOT / "docs/images/report.png").write_bytes(browser.get_screenshot_as_png())


if __name__ == "__main__":
    main()
