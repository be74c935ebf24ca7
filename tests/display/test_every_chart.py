"""What holds for all charts."""

import subprocess
import sys
from functools import cache

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import frame_metrics as fm
from tests.display.gallery import CALLS, GROUPED, HOSTS, chart_of, drawn, example, marks, svg, texts

FRAME = example()
ODD = ["a.b[0]", "<b>x</b> & </script>", 'it\'s "so" \\ {y}']


def test_the_gallery_has_every_chart():
    assert {name for name in dir(FRAME.metrics.plot) if not name.startswith("_")} == set(CALLS)


@cache
def by_segment(name):
    return chart_of(FRAME, name, by="segment")


@pytest.mark.parametrize("name", CALLS)
def test_it_saves(name, tmp_path):
    chart = chart_of(FRAME, name)
    # The same specification gives the same files.
    assert chart_of(FRAME.to_pandas(), name).to_dict() == chart.to_dict()
    for suffix, sign in {"png": b"\x89PNG", "html": b"vegaEmbed"}.items():
        chart.save(tmp_path / f"chart.{suffix}")
        assert sign in (tmp_path / f"chart.{suffix}").read_bytes()
    assert svg(chart).tag.endswith("}svg")
    assert chart.title.text in texts(chart)
    assert drawn(chart) >= marks(chart).height > 0
    assert '"tooltip"' in chart.to_json()


@pytest.mark.parametrize("name", CALLS)
def test_hosts_draw_the_same(name):
    options = {"by": "segment"} if name in GROUPED else {}
    expected = marks(by_segment(name) if options else chart_of(FRAME, name))
    for frame in (FRAME.to_pandas(), FRAME.lazy()):
        assert_frame_equal(marks(chart_of(frame, name, **options)), expected)


@pytest.mark.parametrize("name", GROUPED)
def test_names_stay_text(name):
    key = "".join(ODD) + "\n\u2028\\"
    frame = FRAME.with_columns(pl.col("segment").replace({"north": ODD[1], "south": ODD[2]}))
    chart = chart_of(frame.rename({"segment": key}), name, by=key)
    # A long label is wrapped, and its lines lose their outer spaces.
    shown = ["".join(text.split()) for text in texts(chart)]
    is_axis = name in ("evaluate", "compare", "drift", "check")
    for label in ODD[1:]:
        expected = "".join((label if is_axis else f"{key} = {label}").split())
        assert any(text.startswith(expected) for text in shown)
    assert "</script" not in chart.to_json()
    assert drawn(chart) == drawn(by_segment(name))


@pytest.mark.parametrize("odd", ODD)
def test_models_labels_and_features_stay_text(odd):
    frame = FRAME.with_columns(pl.col("kind", "guess").replace("ant", odd), pl.col("u").alias(odd))
    plot = frame.metrics.plot
    assert odd in texts(plot.det_curve("label", {odd: "score", "rival": "rival"}))
    assert texts(plot.confusion_matrix("kind", "guess")).count(odd) == 2
    assert odd in texts(plot.clusters([odd, "v"], "k3"))
    assert f"Actual {odd}" in texts(plot.predictions(odd, "pred"))
    chart = plot.evaluate("value", "pred", fm.metric("mae", name=odd), by="fold")
    assert f"{odd} (lower is better)" in texts(chart)


@pytest.mark.filterwarnings("ignore:monitor does not watch")
@pytest.mark.filterwarnings("ignore:.*The disparity is that of the other groups")
@pytest.mark.parametrize("name", GROUPED)
def test_a_group_of_missing_rows_stops_nothing(name):
    gap = pl.DataFrame({"segment": ["west"], "fold": [0]})
    chart = chart_of(pl.concat([FRAME, gap], how="diagonal"), name, by="segment")
    assert drawn(chart) >= drawn(by_segment(name))
    assert not {"null", "NaN", "undefined"} & set(texts(chart))


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("name", GROUPED)
def test_no_rows_give_an_empty_chart(name, host):
    chart = chart_of(HOSTS[host](FRAME.clear()), name, by="segment")
    assert chart.title.text in texts(chart)


@pytest.mark.parametrize("name", ["roc_curve", "confusion_matrix", "residuals", "clusters"])
def test_too_many_facets(name):
    with pytest.raises(fm.MetricsError, match=r"\d+ facets, and at most 24 can be read. Filter"):
        chart_of(FRAME, name, by=pl.int_range(pl.len()).alias("row") % 30)


def test_too_many_colours():
    with pytest.raises(fm.MetricsError, match="11 colours"):
        FRAME.metrics.plot.roc_curve("label", {f"m{i}": "score" for i in range(11)})


@pytest.fixture(scope="module")
def large():
    return example(30_000).with_columns(pl.col("segment") + " of a very long name" * 10)


@pytest.mark.parametrize("name", CALLS)
def test_large_input_gives_a_small_chart(name, large):
    options = {"by": "segment"} if name in GROUPED else {}
    assert len(chart_of(large, name, **options).to_json()) < 1_000_000


@pytest.mark.process
def test_without_altair_the_error_gives_the_command():
    program = (
        "import sys; sys.modules['altair'] = None\n"
        "import polars as pl, frame_metrics\n"
        "df = pl.DataFrame({'y': [0, 1]})\n"
        "print(df.metrics.mae('y', 'y'))\n"
        "df.metrics.plot.class_distribution('y')"
    )
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert run.stdout.strip() == "0.0"
    assert "ImportError: charts need Altair: pip install altair vl-convert-python" in run.stderr
