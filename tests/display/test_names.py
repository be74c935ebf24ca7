"""Any name is drawn as a plain one is, under any of Altair's data transformers."""

import altair as alt
import polars as pl
import pytest

import frame_metrics as fm
from tests.display.gallery import FEATURES, HOSTS, as_seen, chart_of, marks, svg, texts
from tests.display.named import FRAME, charts_named

# What ends or escapes a string, a path, a script or a line, in any language on the way.
HOSTILE = "a.b[0]'\"</script>\n\u2028\u2029\\"


def rendered(chart):
    """The number of marks, and the texts."""
    picture = svg(chart)
    groups = [
        node for node in picture.findall(".//{*}g[@class]") if "role-mark" in node.get("class")
    ]
    texts = ["".join(node.itertext()) for node in picture.findall(".//{*}text")]
    return sum(map(len, groups)), texts


def assert_drawn_as_text(name, case, shown=None):
    count, found = rendered(charts_named(name)[case]())
    plain_count, plain = rendered(charts_named("aQ")[case]())
    assert count == plain_count > 0
    seen = [as_seen(text) for text in found]
    assert sum((shown or name) in text for text in seen) == sum("aQ" in text for text in plain)


@pytest.mark.parametrize("case", charts_named("any"))
def test_a_name_full_of_syntax(case):
    chart = charts_named(HOSTILE)[case]()
    count, found = rendered(chart)
    assert count >= marks(chart).height > 0
    assert any(HOSTILE in as_seen(text) for text in found)
    assert "</script" not in chart.to_json()


@pytest.mark.parametrize(
    ("name", "case"),
    [
        ("constructor", "a key as rows"),
        ("toString", "labels as bars"),
        ("__proto__", "models as facets"),
        ("if", "a truth as shapes"),
        ("then", "a feature"),
    ],
)
def test_a_name_that_javascript_or_vega_knows(name, case):
    assert_drawn_as_text(name, case)


def test_control_characters_are_drawn_as_their_signs():
    assert_drawn_as_text("a\x00\x1b", "a key as rows", shown="a␀␛")


@pytest.mark.parametrize(("name", "host"), [("^a$", "polars"), ("*", "polars"), ("^a$", "pandas")])
def test_a_name_that_is_a_pattern_to_polars(name, host):
    for case in ("a key as rows", "a key of times", "metrics as colours", "a metric of clusters"):
        found, plain = (marks(charts_named(label, host)[case]()) for label in (name, "aQ"))
        assert found.select(pl.selectors.float()).equals(plain.select(pl.selectors.float()))


@pytest.mark.parametrize("by", [None, "segment"])
def test_such_a_name_survives_the_columns_for_models_and_totals(by):
    def table(name):
        metric = fm.metric("mae", name=name)
        return FRAME.metrics.evaluate("value", ["pred", "other"], metric, by=by, total=True)

    assert table("*").rows() == table("^a$").rows() == table("plain").rows()


@pytest.mark.parametrize("name", ["label", "value", "key0"])
def test_a_metric_named_like_a_field_of_the_chart(name):
    plot, options = FRAME.metrics.plot, {"by": "segment"}
    for metric, draw in {
        "recall": lambda spec: plot.threshold_table("label", "score", 5, spec, **options),
        "inertia": lambda spec: plot.cluster_scores(FEATURES, "k2", None, spec, **options),
    }.items():
        found, plain = marks(draw(fm.metric(metric, name=name))), marks(draw(metric))
        assert found["value"].equals(plain["value"])
        assert set(found["metric"]) == {name}


@pytest.mark.parametrize("host", ["polars", "pandas"])
def test_names_that_read_like_the_chart_s_words_stay_apart(host):
    frame = pl.DataFrame({"g": ["(all)", "(missing)", None], "x": 1, "y": 0, "p": [1, 2, 6]})
    plot = HOSTS[host](frame).metrics.plot
    found = marks(plot.evaluate("y", "p", "mae", by="g", total=True))
    expected = [('"(all)"', 1), ('"(missing)"', 2), ("(missing)", 6), ("(all)", 3)]
    assert found.select("key0", "value").rows() == expected
    found = marks(plot.predictions("y", {"Actual": "p"}, "x"))
    assert found.select("line", "value").rows() == [("Actual", 0), ("Actual (model)", 3)]


def test_charts_with_such_names_can_be_combined_and_themed():
    charts = charts_named("constructor\\")
    both = charts["a feature"]() | charts["models as facets"]()
    assert {"Clusters", "Residuals"} <= set(texts(both))
    with alt.theme.enable("dark"):
        chart = charts["a feature"]()
    assert "background" not in chart.to_dict()["config"]


@pytest.mark.parametrize("transformer", ["vegafusion", "json", "csv"])
def test_no_data_transformer_changes_a_chart(transformer, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for draw in (charts_named(HOSTILE)["a key as rows"], lambda: chart_of(FRAME, "roc_curve")):
        with alt.data_transformers.enable(transformer):
            chart = draw()
        assert chart.to_dict() == draw().to_dict()
    assert not list(tmp_path.iterdir())


def shapes(chart):
    paths = svg(chart).findall(".//{*}path")
    return sorted((path.get("transform", ""), path.get("d", "")) for path in paths)


@pytest.mark.parametrize("name", ["residuals", "compare"])
def test_vegafusion_draws_the_same_picture(name):
    """It drops the fields that it takes for unused, and so may lose those of a shared scale."""
    pytest.importorskip("vegafusion")
    by = ["segment", "kind"] if name == "compare" else "segment"
    expected = shapes(chart_of(FRAME, name, by=by))
    with alt.data_transformers.enable("vegafusion"):
        assert shapes(chart_of(FRAME, name, by=by)) == expected
