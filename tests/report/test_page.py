"""A report's page, from content that is made by hand."""

import json
import subprocess
import sys
from dataclasses import dataclass, field
from html.parser import HTMLParser

import altair as alt
import pandas as pd
import polars as pl
import pytest
from great_tables import GT

import frame_metrics as fm
from frame_metrics._report.content import Content, Exhibit, Finding, Section

FRAME = pl.DataFrame({"shop": ["a", "a", "b"], "y": [1, 2, 4], "p": [2, 2, 1]})
TABLE = FRAME.metrics.mae("y", "p", by="shop")
MARKUP = """</script><!--<script><b x='1' y="2">{{ 7 * 7 }} &amp; é</b>"""


@dataclass
class Element:
    tag: str
    attributes: dict
    text: str = ""
    inside: list = field(default_factory=list)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self.open = [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        element = Element(tag, dict(attributes), inside=[parent.tag for parent in self.open])
        self.elements.append(element)
        if tag not in ("meta", "link", "br", "col"):
            self.open.append(element)

    def handle_endtag(self, tag):
        assert self.open.pop().tag == tag

    def handle_data(self, data):
        for element in self.open:
            element.text += data

    def find(self, name):
        """By tag or by class."""
        return [node for node in self.elements if name in (node.tag, node.attributes.get("class"))]

    def texts(self, name):
        return [element.text for element in self.find(name)]

    def charts(self):
        scripts = self.find("script")
        return [json.loads(script.text) for script in scripts if "figure" in script.inside]


def exhibit(name="scores", **parts):
    return Exhibit(name, f"Title of {name}", f"call_of({name!r}, by='shop')  # Why.", **parts)


def report(*exhibits, findings=(), title="Shops"):
    sections = [Section("How good?", "Good.", exhibits)]
    return fm.Report(Content(title, {"Rows": "3"}, findings, "By a test.", sections))


def scores_chart():
    return FRAME.metrics.plot.evaluate("y", "p", "mae", by="shop")


def heavy_chart(n_bytes):
    return lambda: alt.Chart(alt.InlineData([{"x": "é" * (n_bytes // 2)}])).mark_point()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "report.html"


@pytest.fixture
def saved(path):
    def save(report):
        report.save(path)
        return Page(path.read_text(encoding="utf-8"))

    return save


def test_findings_tables_and_repr():
    findings = [
        Finding("Shop b is worse.", "scores", "bias", is_fault=True),
        Finding("so " * 40 + "on.", "picture", "data"),
    ]
    made = report(exhibit(table=TABLE), exhibit("picture"), findings=findings)
    assert made.findings == [finding.sentence for finding in findings]
    assert list(made.tables) == ["findings", "scores"]
    assert made.tables["scores"] is TABLE
    assert repr(made).splitlines() == [
        "Shops",
        "Faults:",
        "! Shop b is worse.",
        "Notes:",
        "-" + " so" * 29,
        " " + " so" * 11 + " on.",
    ]


def test_the_page_is_written_once_and_only_when_asked_for(path):
    drawn = []
    made = report(exhibit(chart=lambda: drawn.append(1) or scores_chart()))
    assert (repr(made), list(made.tables), drawn) == (
        "Shops\nNo fault was found.",
        ["findings"],
        [],
    )
    assert made.save(str(path)) is None
    (frame,) = Page(made._repr_html_()).find("iframe")
    assert frame.attributes["srcdoc"] == path.read_text(encoding="utf-8")
    assert drawn == [1]


def test_each_finding_links_to_its_evidence_and_a_fault_looks_like_one(saved):
    findings = [Finding("Bad.", "b #1", "bias", is_fault=True), Finding("Good.", "a", "best")]
    page = saved(report(exhibit("a"), exhibit("b #1"), findings=findings))
    by_address = {f"#{node.attributes.get('id')}": node for node in page.elements}
    targets = [by_address[link.attributes["href"]] for link in page.find("a")]
    assert "Title of b #1" in targets[0].text
    assert "Title of a" in targets[1].text
    assert [text.split()[0] for text in page.texts("fault")] == ["Bad."]
    assert not page.find("all-clear")


def test_a_page_without_a_fault_says_so(saved):
    page = saved(report(exhibit("a"), findings=[Finding("Good.", "a", "best")]))
    assert (page.texts("all-clear"), page.texts("fault")) == (["No fault was found."], [])


def test_markup_stays_text_in_every_place(saved):
    frame = FRAME.with_columns(pl.lit(MARKUP).alias(MARKUP))
    table = frame.metrics.mae("y", "p", by=MARKUP)
    shown = Exhibit(*[MARKUP] * 4, table, lambda: fm.style(table), lambda: fm.plot(table))
    pairs, sections = {MARKUP: MARKUP}, [Section(MARKUP, MARKUP, [shown])]
    content = Content(
        MARKUP, pairs, [Finding(MARKUP, MARKUP, "data")], MARKUP, sections, pairs, MARKUP
    )
    page = saved(fm.Report(content))
    assert not page.find("b")
    assert len(page.charts()) == 1
    for name in ("title", "h1", "h3", "dt", "dd", "sentence", "method", "note", "code"):
        assert set(page.texts(name)) == {MARKUP}, name
    for name in ("h2", "answer", "a", "th", "td"):
        assert MARKUP in page.texts(name), name


def test_half_a_character_in_a_title_is_no_error(saved):
    assert saved(report(title="a\udc80")).texts("h1") == ["a\N{REPLACEMENT CHARACTER}"]


def test_a_refused_chart_or_table_gives_its_reason(saved):
    def refuse():
        raise fm.MetricsError("too many <facets>.")

    shown = exhibit(chart=refuse, styled=refuse)
    page = saved(report(shown))
    assert page.texts("absent")[-2:] == [
        "No chart: too many <facets>.",
        "No table: too many <facets>.",
    ]
    assert page.texts("code") == [shown.call]


@pytest.mark.parametrize(
    ("n_rows", "chart", "is_folded"),
    [(10, scores_chart, False), (11, scores_chart, True), (11, None, False)],
)
def test_a_long_table_is_folded_under_its_chart(saved, n_rows, chart, is_folded):
    table = pd.DataFrame({"x": range(n_rows)})
    page = saved(report(exhibit(table=table, styled=lambda: GT(table), chart=chart)))
    assert ["details" in table.inside for table in page.find("table")] == [is_folded]


def test_the_heaviest_charts_give_way_to_the_limit_on_size(saved, path):
    heavy = [exhibit(f"heavy {place}", chart=heavy_chart(900_000)) for place in range(8)]
    page = saved(report(*heavy, exhibit(chart=scores_chart, styled=lambda: GT(TABLE))))
    assert 4_100_000 < path.stat().st_size < 5_000_000
    is_dropped = ["past 5 MB" in text for text in page.texts("article")]
    assert is_dropped == [False] * 4 + [True] * 4 + [False]
    assert (len(page.charts()), len(page.find("table")), len(page.find("code"))) == (5, 1, 9)


def test_a_huge_name_is_cut_short(saved, path):
    page = saved(report(exhibit(chart=scores_chart), title="<" * 3_000_000))
    assert path.stat().st_size < 5_000_000
    assert page.texts("h1")[0].endswith("<<<…")
    assert len(page.charts()) == 1


@pytest.mark.parametrize("transformer", ["json", "csv", "vegafusion"])
def test_the_page_is_the_same_under_any_transformer_and_theme(transformer, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    expected = report(exhibit(chart=scores_chart))._repr_html_()
    with alt.data_transformers.enable(transformer), alt.theme.enable("dark"):
        is_same = report(exhibit(chart=scores_chart))._repr_html_() == expected
    assert is_same
    assert list(tmp_path.iterdir()) == []


@pytest.mark.process
def test_only_the_page_needs_the_plot_extra(path):
    script = f"""
import sys
sys.modules.update(dict.fromkeys(["altair", "jinja2", "great_tables", "vl_convert"]))
import frame_metrics as fm
from frame_metrics._report.content import Content
report = fm.Report(Content("Shops", {{}}, [], "", []))
print(report)
report.save({str(path)!r})
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "Shops\nNo fault was found.\n"
    assert "ImportError: a report's page needs the plot extra" in done.stderr
    assert not path.exists()
