"""The chart of `check`: a panel for each requirement, with a row for each group."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import polars as pl

from frame_metrics._analysis.gates.rules import AT_LEAST, MARGIN
from frame_metrics._analysis.gates.verdicts import FEWEST_ROWS
from frame_metrics._display.digits import Digits
from frame_metrics._display.drawing.canvas import (
    MOST_FACETS,
    NO_ROWS,
    PANEL_WIDTH,
    Chart,
    alt,
    draw,
    heading,
)
from frame_metrics._display.drawing.encodings import DARK, guide, tooltips
from frame_metrics._display.drawing.labels import abridged
from frame_metrics._display.metric_facts import MetricFacts
from frame_metrics._display.production.looks import looks
from frame_metrics._display.reading.columns import ALL
from frame_metrics._display.reading.requirements import with_requirements
from frame_metrics._display.reading.table import Table, require_few
from frame_metrics._display.scores.axis import Measure, ScoreAxis
from frame_metrics._display.scores.dots import LANE, hollows, lanes
from frame_metrics._display.scores.panels import arranged, titled
from frame_metrics._display.scores.words import Words
from frame_metrics._display.signals import VERDICTS

# Of more groups than this, those that pass would only hide the others.
MOST_GROUPS = 40
# The default of `max_skipped`. So small a share is no likely reason for a failure.
FEW_SKIPPED = 0.01
DETAILS = {
    "metric": "Metric",
    "verdict": "Verdict",
    "score": "Value",
    "reference": "Reference",
    "value": "Worse by",
    "low": "Low",
    "high": "High",
    "n": "Rows",
    "n_skipped": "Rows skipped",
    "rows_needed": "Rows needed",
}


class Asked(NamedTuple):
    """A requirement as the call has it."""

    # The name of its argument, such as "at_least".
    kind: str
    facts: MetricFacts
    limit: float


class Panel(NamedTuple):
    title: str
    # Its `marked` value is the margin, if that is known.
    measure: Measure
    is_in_points: bool = False


def of_call(table: Table, asked: Sequence[Asked], *, is_relative: bool) -> Chart:
    """Each model has a row in each group for each of the requirements, in their order."""
    table = table.with_columns(requirement=pl.int_range(pl.len()).over(table.series))
    panels = [_asked_panel(one, is_relative) for one in asked]
    notes = ["A pass lies wholly left of the dashed line"]
    margins = pl.Series([panel.measure.marked[0] for panel in panels], dtype=pl.Float64)
    is_beyond = table.data["low"] > margins.gather(table.data["requirement"])
    if (is_beyond & (table.data["verdict"] == "undecided")).any():
        notes.append("A fail needs more, since it is corrected for all the checks")
    return _chart(table, panels, notes)


def of_stored(table: Table) -> Chart:
    table = with_requirements(table, table.facts_of)
    parts = table.data.sort("requirement").partition_by("requirement")
    found = [_stored_panel(table.facts_of(part["metric"][0]), part) for part in parts]
    return _chart(table.without("is_relative"), found, ["The table does not record any margin"])


def _asked_panel(asked: Asked, is_relative: bool) -> Panel:
    facts, name = asked.facts, abridged([asked.facts.name])[asked.facts.name]
    if asked.kind != MARGIN:
        bound, side = ("least", "Below") if asked.kind == AT_LEAST else ("most", "Above")
        bar = _as_given(asked.limit, facts.is_share)
        measure = Measure(f"{side} {bar} by", is_share=facts.is_share, marked=[0])
        return Panel(f"{name} at {bound} {bar}", measure, facts.is_share)
    is_share = is_relative or facts.is_share
    size = _as_given(abs(asked.limit), is_share, "%" if is_relative else " points")
    rule = f"at least {size} better" if asked.limit < 0 else f"at most {size} worse"
    measure = Measure("Worse than the baseline by", is_share=is_share, marked=[asked.limit])
    title = f"{name} {rule if asked.limit else 'no worse'} than the baseline"
    return Panel(title, measure, facts.is_share and not is_relative)


def _stored_panel(facts: MetricFacts, rows: pl.DataFrame) -> Panel:
    """One reference for all rows may be a bar or a baseline's score, so its value names it."""
    is_relative, references = rows["is_relative"][0], rows["reference"].unique()
    is_fixed = len(references) == 1 and references[0] is not None and not is_relative
    reference = facts.text(references[0]) if is_fixed else "the baseline"
    if not is_fixed and not is_relative and references.drop_nulls().len() > 1:
        # A filter may have left a bar in some groups, and a margin in others.
        reference = "the reference"
    title = f"{abridged([facts.name])[facts.name]} {'relative to' if is_relative else 'against'}"
    measure = Measure(f"Worse than {reference} by", is_share=is_relative or facts.is_share)
    return Panel(f"{title} {reference}", measure, facts.is_share and not is_relative)


def _as_given(limit: float, is_share: bool, unit: str = "%") -> str:
    """A caller's number needs no zeros after it."""
    return f"{100 * limit:,.6g}{unit}" if is_share else f"{limit:,.10g}"


def _chart(table: Table, panels: Sequence[Panel], notes: Sequence[str]) -> Chart:
    models = table.distinct("model")
    title = f"Checks of {abridged(models)[models[0]]}" if len(models) == 1 else "Checks"
    tally = VERDICTS.tally(table.data)
    table, on_cut = _gravest_groups(_with_rows(table))
    n_facets = len(panels) * (len(models) if table.key_names else 1)
    require_few(n_facets, MOST_FACETS, "facets", "Draw fewer models or requirements at a time.")
    table = table.renamed(value="score").renamed(worse_by="value")
    asides = [*map(_aside, table.data.iter_rows(named=True))]
    table = table.with_columns(aside=pl.Series(asides, dtype=pl.String))
    rows = table.data.sort(pl.col("row") == ALL, maintain_order=True)["row"]
    order = rows.unique(maintain_order=True).to_list()
    if table.data.is_empty():
        panels = [Panel("", Measure("Worse by"))]
    charts = [
        _panel(table.rows((table.data["requirement"] == place).arg_true()), panel, order)
        for place, panel in enumerate(panels)
    ]
    # A single panel has the chart's heading in place of its title.
    title += f": {panels[0].title}" if len(panels) == 1 and panels[0].title else ""
    if any(panel.is_in_points for panel in panels):
        notes = [*notes, "Shares differ by percentage points"]
    words = Words(title, notes=[*notes, f"Verdicts: {tally}", *on_cut])
    chart = arranged(charts, table, words)
    counts = [table.data[name] for name in ("n", "n_skipped") if name in table.data.columns]
    if counts and not any(count.sum() for count in counts):
        return chart.properties(title=heading(title, [NO_ROWS]))
    return chart


def _with_rows(table: Table) -> Table:
    """`row` names a group by all its keys, since colour is taken and models are the facets."""
    if not table.key_names:
        return table.with_columns(row=pl.col("model"))
    keys = table.series[:-1]
    is_total = pl.all_horizontal(pl.col(keys) == ALL)
    table = table.with_columns(row=pl.concat_str(keys, separator=", "))
    if table.data["row"].n_unique() < table.data.select(keys).n_unique():
        # The keys "a, b" and "c" must not share a row with "a" and "b, c".
        table = table.with_columns(
            row=pl.concat_str([pl.format('"{}"', key) for key in keys], separator=", ")
        )
    return table.with_columns(row=pl.when(is_total).then(pl.lit(ALL)).otherwise("row"))


def _gravest_groups(table: Table) -> tuple[Table, list[str]]:
    """The totals and at most MOST_GROUPS of the groups, and a note if that leaves any out."""
    keys = table.series[:-1]
    is_total = pl.col(keys[-1]) == ALL if keys else pl.lit(False)
    worse_by = pl.col("worse_by").cast(pl.Float64).fill_nan(None)
    ranked = table.data.filter(~is_total).sort(
        VERDICTS.gravity(),
        worse_by.rank(descending=True).over("requirement"),
        nulls_last=True,
        maintain_order=True,
    )
    groups = ranked["row"].unique(maintain_order=True)
    if len(groups) <= MOST_GROUPS:
        return table, []
    is_kept = is_total | pl.col("row").is_in(groups.head(MOST_GROUPS).to_list())
    noun = "groups" if keys else "models"
    note = f"Only the worst {MOST_GROUPS} of the {len(groups):,} {noun} are drawn"
    return table.rows(table.data.select(is_kept).to_series().arg_true()), [note]


def _aside(row: Mapping[str, Any]) -> str | None:
    """What explains a verdict that the row's interval does not."""
    n, skipped, reasons = row.get("n"), row.get("n_skipped"), []
    if row["verdict"] == "fail" and skipped and n is not None:
        share, seems_worse = skipped / (n + skipped), (row.get("low") or 0) > 0
        if share > FEW_SKIPPED or not seems_worse:
            reasons.append(f"skips {Digits(int(share < 0.1), is_share=True).text(share)}")
    elif row["verdict"] == "undecided" and n is not None and n < FEWEST_ROWS:
        reasons.append(f"{n:,.0f} row{'s' * (n != 1)}")
    value = row["value"]
    if value is not None and math.isfinite(value):
        return ", ".join(reasons) or None
    found = "no value" if value is None or math.isnan(value) else "infinite"
    return f"{row['verdict']}: {', '.join([found, *reasons])}"


def _panel(table: Table, panel: Panel, order: Sequence[str]) -> Chart:
    x = ScoreAxis(replace(panel.measure, starts_at_zero=True), "x", _with_telling_bars(table))
    scores_are_shares = any(table.facts_of(name).is_share for name in table.distinct("metric"))
    percentages = ["value", "low", "high"] * panel.measure.is_share
    tips = tooltips(table, DETAILS, percentages + ["score", "reference"] * scores_are_shares)
    y = lanes("row", ", ".join(table.key_names) or "Model", order)
    colour, shape = looks(VERDICTS)
    row = alt.Chart().encode(y, color=colour, tooltip=tips)
    marks = row.encode(x.of("value"))
    zero = guide(x=0).mark_rule(color=DARK, strokeWidth=0.5, aria=False)
    layers = [marks.mark_point(filled=True, size=90, opacity=1).encode(shape), zero, *x.guides()]
    if "low" in table.data.columns:
        bars = marks.mark_rule(strokeWidth=2).encode(x.of("low"), x2="high:Q")
        layers = [bars, *layers, hollows(marks, 18)]
    if table.key_names:
        band = alt.Chart().mark_rect(color="gray", opacity=0.15, aria=False).encode(y)
        layers.append(band.transform_filter(f"datum.{table.series[-2]} == '{ALL}'"))
    # Words stand in the row where it has no mark, and else beside it.
    asides = row.encode(text="aside:N").transform_filter("isValid(datum.aside)")
    for place, test in {0: "!isValid", PANEL_WIDTH: "isValid"}.items():
        text = asides.mark_text(align="left", dx=5).encode(x=alt.value(place))
        layers.append(text.transform_filter(f"{test}(datum.value)"))
    size, by_model = (PANEL_WIDTH, LANE * max(len(order), 1)), "model" if table.key_names else None
    return titled(draw(table, layers, "", facet_keys=0, panel=by_model, size=size), panel.title)


def _with_telling_bars(table: Table) -> Table:
    """For the axis. The interval of a group that is too small to judge may run off its ends."""
    if not {"n", "low"} <= {*table.data.columns} or (table.data["n"] < FEWEST_ROWS).all():
        return table
    return table.with_columns(pl.when(pl.col("n") >= FEWEST_ROWS).then(pl.col("low", "high")))
