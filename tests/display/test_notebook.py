"""What a chart hands to a notebook. tests/project/test_jupyterlab.py looks at it there."""

import base64
import io
import pickle

import altair as alt
import pytest

import frame_metrics as fm
from tests.display.gallery import chart_of, example

FRAME = example()
VEGA, PNG = "application/vnd.vega.v5+json", "image/png"


@pytest.fixture(scope="module")
def chart():
    return chart_of(FRAME, "class_distribution")


def picture(chart):
    data, _ = chart._repr_mimebundle_()
    assert set(data) == {VEGA, PNG}
    return base64.b64decode(data[PNG])


def saved(chart, scale=2):
    chart.save(file := io.BytesIO(), format="png", scale_factor=scale)
    return file.getvalue()


@pytest.mark.parametrize(
    "derive",
    [
        lambda chart: chart,
        lambda chart: chart.properties(title="Mine").configure_axis(grid=False),
        lambda chart: pickle.loads(pickle.dumps(chart)),
        lambda chart: (chart | chart) & chart,
        lambda chart: (chart & chart) | alt.Chart(FRAME.select("u").head(3)).mark_tick(),
        lambda _: chart_of(FRAME, "class_distribution", by="segment"),
        lambda _: fm.plot(FRAME.metrics.evaluate("value", "pred", ["mae", "rmse"])),
    ],
    ids=["plain", "restyled", "pickled", "joined", "with the caller's", "facets", "panels"],
)
def test_a_notebook_gets_the_picture_that_is_saved(chart, derive):
    derived = derive(chart)
    assert picture(derived) == saved(derived)


def test_a_heavy_picture_has_fewer_pixels():
    chart = chart_of(example(2000), "residuals")
    assert len(saved(chart)) > 300_000
    assert picture(chart) == saved(chart, scale=1)


def test_the_theme_applies(chart):
    plain = picture(chart)
    with alt.theme.enable("dark"):
        assert picture(chart) == saved(chart) != plain


def test_a_chart_shows_under_vegafusion(chart):
    with alt.data_transformers.enable("vegafusion"):
        assert picture(chart) == saved(chart)


@pytest.mark.parametrize(
    ("name", "options", "kind"),
    [
        ("svg", {}, "image/svg+xml"),
        ("html", {}, "text/html"),
        ("default", {"embed_options": {"actions": False}}, "text/html"),
    ],
)
def test_a_renderer_that_the_caller_chose_is_used(chart, name, options, kind):
    with alt.renderers.enable(name, **options):
        assert list(chart._repr_mimebundle_()) == [kind]


def test_the_callers_charts_stay_as_altair_makes_them(chart):
    picture(chart)
    layered = alt.Chart(FRAME.select("u")).mark_tick() + alt.Chart().mark_rule()
    for theirs in (layered, alt.Chart.from_dict((layered | layered).to_dict())):
        assert list(theirs._repr_mimebundle_()) == ["text/html"]
