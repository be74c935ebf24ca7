"""A report with a company's names can be read on a desktop, on a phone and on paper."""

import re

import numpy as np
import polars as pl
import pytest

import frame_metrics as fm
from scripts.chromium import DESKTOP, PHONE, open_report
from tests.report.test_calls import assert_calls_give_their_tables
from tests.support.browser import CSS, PAPER, emulated, errors

MODELS = [f"gradient_boosting_with_weather_and_holiday_features_v2{end}" for end in "ab"]
WAREHOUSES = [f"Northern California Distribution Centre - Warehouse {n:02}" for n in range(20)]
STORES = [101, 102, 205, 4400, 4401]
# Each text of a chart, with its height on the screen and whether it lies within the picture.
TEXTS = """
const picture = arguments[0].getBoundingClientRect();
const zoom = picture.width / arguments[0].getAttribute("width");
return [...arguments[0].querySelectorAll("text")].map((text) => {
  const box = text.getBoundingClientRect();
  const isInside = box.left >= picture.left - 2 && box.right <= picture.right + 2;
  return [text.textContent, parseFloat(text.getAttribute("font-size")) * zoom, isInside];
});
"""


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    rng = np.random.default_rng(0)
    risk = rng.uniform(0.05, 0.95, 2000)
    frame = pl.DataFrame(
        {
            "warehouse": WAREHOUSES * 100,
            "store": rng.choice(STORES, 2000),
            "late": rng.random(2000) < risk,
            MODELS[0]: risk,
            MODELS[1]: (risk + rng.random(2000)) / 2,
        }
    )
    path = tmp_path_factory.mktemp("report") / "report.html"
    frame.metrics.report("late", MODELS, by=["warehouse", "store"]).save(path)
    return path


@pytest.mark.browser
@pytest.mark.parametrize(("screen", "media"), [(DESKTOP, ""), (PHONE, ""), (PAPER, "print")])
def test_every_name_is_whole_enough_to_tell_apart(browser, path, screen, media):
    open_report(browser, path, screen)
    with emulated(browser, media):
        pictures = browser.find_elements(CSS, "figure svg")
        texts = [text for svg in pictures for text in browser.execute_script(TEXTS, svg)]
        width = browser.execute_script("return document.documentElement.scrollWidth")
    labels, heights, are_inside = zip(*(text for text in texts if text[0]), strict=True)
    assert {label[-2:] for label in labels if "Warehouse" in label} == {w[-2:] for w in WAREHOUSES}
    assert set(map(str, STORES)) <= set(labels)
    assert set(re.findall(r"v2(.) AUC 0\.\d{3}", " ".join(labels))) == {"a", "b"}
    assert min(heights) >= 7.5
    assert all(are_inside)
    assert width == screen[0]
    assert errors(browser) == []


def test_the_columns_of_many_classes_are_written_once():
    rng = np.random.default_rng(0)
    columns = {name: f"p{n}" for n, name in enumerate(WAREHOUSES[:4])}
    frame = pl.DataFrame(rng.dirichlet([1] * 4, 400), schema=[*columns.values()])
    frame = frame.with_columns(y=pl.Series(WAREHOUSES[:4] * 100))
    report = frame.metrics.report("y", fm.class_scores(columns))
    calls = [exhibit.call for part in report._content.sections for exhibit in part.exhibits]
    assert report._content.preamble.count('"p3"') == 1
    assert not any('"p3"' in call for call in calls)
    assert_calls_give_their_tables(report, frame)


def test_an_exhibit_without_rows_says_so():
    truth = np.random.default_rng(0).normal(size=(2, 300))
    report = pl.DataFrame({"y": truth.sum(0), "p": truth[0]}).metrics.report("y", "p")
    assert report.tables["diagnosis"].is_empty()
    assert "Nothing was found, so the table has no rows." in report._page
