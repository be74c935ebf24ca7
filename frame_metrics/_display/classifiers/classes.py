"""Charts with a mark for each label, or for each pair of labels."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import polars as pl

from frame_metrics._display.drawing.canvas import NO_ROWS, Chart, alt, draw
from frame_metrics._display.drawing.encodings import PALETTE, colour, tooltips
from frame_metrics._display.drawing.guides import AXIS_LETTERS, BETWEEN, LINE, MOST_LINES
from frame_metrics._display.drawing.labels import BREAK, abridged, count_lines, labels_of
from frame_metrics._display.reading.table import MOST_MARKS, Table, require_few
from frame_metrics._display.scores.captions import LETTERS, Captions, caption
from frame_metrics._display.worst import LEAST_CLASS_ROWS

# In pixels, the room for a matrix's cells and labels. A phone shrinks that to text of 7 points.
ROOM = 400
# In pixels, the width of a cell, of a label's letter, and of a number's characters.
LEAST_CELL, FULL_CELL, LETTER = 22, 56, 6
DIGIT, WIDTHS = 7, {".": 3.5, ",": 3.5, "%": 10.5, "M": 9.5, "<": 9}
# A shorter label would say too little of a long name.
FEWEST_LETTERS = 12
MOST_IN_A_MATRIX = ROOM // LEAST_CELL
MOST_CONFUSIONS = 12
# The share of the width that the longest bar takes. The rest is for its numbers.
LONGEST_BAR = 0.65
NONE = "No confusions"
ARROW = "\N{RIGHTWARDS ARROW} "


@dataclass(frozen=True)
class _MatrixLayout:
    """How a matrix is written so that it fits its room."""

    cell: int
    labels: Mapping[str, str]
    numbers: Sequence[str | None]


def confusion_matrix(table: Table, normalize: str | None) -> Chart:
    """A heat map if it can be read on a phone and on paper, and else the commonest confusions."""
    if layout := _layout(table, normalize):
        return _matrix(table, normalize, layout)
    return _confusions(table, normalize)


def _layout(table: Table, normalize: str | None) -> _MatrixLayout | None:
    """Numbers give up their digits before names give up their words."""
    names = _classes(table)
    if len(names) > MOST_IN_A_MATRIX or table.data.height > MOST_MARKS:
        return None
    values, count = table.data["count"].cast(pl.Float64).fill_nan(None), max(len(names), 1)
    forms = [[None if v is None else write(v) for v in values] for write in _writers(normalize)]
    least_cell = max(_cell_for(forms[-1]), LEAST_CELL)
    # Beside labels of full width, cells may be tall enough for several lines of them.
    lines = min(((ROOM - AXIS_LETTERS * LETTER) // count - BETWEEN) // LINE, MOST_LINES)
    letters = min((ROOM - count * least_cell) // LETTER, AXIS_LETTERS)
    wrapped = labels_of(names, max(letters, FEWEST_LETTERS), max(lines, 1))
    # The axes wrap their labels themselves.
    labels = {name: label.replace(BREAK, "") for name, label in wrapped.items()}
    widest = min(max(map(len, labels.values()), default=0), AXIS_LETTERS)
    cell = min((ROOM - widest * LETTER) // count, max(FULL_CELL, 200 // count, least_cell))
    n_lines = count_lines(labels_of(labels.values(), AXIS_LETTERS, max(lines, 1)).values())
    if cell < max(least_cell, n_lines * LINE + BETWEEN):
        return None
    return _MatrixLayout(cell, labels, next(form for form in forms if _cell_for(form) <= cell))


def _classes(table: Table) -> list[str]:
    return list(dict.fromkeys([*table.distinct("actual"), *table.distinct("predicted")]))


def _writers(normalize: str | None) -> list[Callable[[float], str]]:
    """The ways to write a cell's number, from the longest to the shortest."""
    if normalize:
        return [
            _percent,
            lambda share: f"{_whole(100 * share)}%",
            lambda share: _whole(100 * share),
        ]
    return [_count, partial(_rounded, decimals=1), partial(_rounded, decimals=0)]


def _percent(share: float) -> str:
    return f"{_trimmed(100 * share, 1)}%"


def _count(count: float) -> str:
    return f"{count:.2g}" if 0 < count < 0.1 else _trimmed(count, 2)


def _rounded(count: float, decimals: int) -> str:
    """As in "12k", or with a decimal "1.2k"."""
    for unit, size in {"G": 1e9, "M": 1e6, "k": 1e3}.items():
        if count >= 0.9995 * size:
            return _trimmed(count / size, decimals if count < 10 * size else 0) + unit
    return _trimmed(count, 1) if decimals and 0.1 <= count < 10 else _whole(count)


def _whole(number: float) -> str:
    return "<1" if 0 < number <= 0.5 else f"{number:.0f}"


def _trimmed(number: float, decimals: int) -> str:
    text = f"{number:,.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def _cell_for(numbers: Sequence[str | None]) -> int:
    widths = (sum(WIDTHS.get(sign, DIGIT) for sign in text) for text in {*numbers} if text)
    return int(max(widths, default=0)) + 1


def _titles(normalize: str | None) -> dict[str, str]:
    count = f"Share of {normalize}" if normalize else "Count"
    return {"actual": "Actual", "predicted": "Predicted", "count": count}


def _matrix(table: Table, normalize: str | None, layout: _MatrixLayout) -> Chart:
    table = table.with_columns(
        is_dark=pl.col("count") > pl.col("count").max() / 2,
        row=pl.col("actual").replace(layout.labels),
        column=pl.col("predicted").replace(layout.labels),
        number=pl.Series(layout.numbers, dtype=pl.String),
    )
    labels, titles = [*layout.labels.values()], _titles(normalize)
    # Slanted labels reach past the first column, and touch each other over narrow cells.
    angle = 0 if DIGIT * max(map(len, labels), default=0) + BETWEEN <= layout.cell else -90
    base = alt.Chart().encode(
        alt.X("column:N", title="Predicted", scale=alt.Scale(domain=labels)).axis(labelAngle=angle),
        alt.Y("row:N", title="Actual", scale=alt.Scale(domain=labels)),
        tooltip=tooltips(table, titles, ["count"] if normalize else []),
    )
    shade = alt.Color("count:Q", title=titles["count"], scale=alt.Scale(scheme="blues", zero=True))
    cells = base.mark_rect().encode(shade.legend(format="%" if normalize else alt.Undefined))
    numbers = base.mark_text().transform_filter("isValid(datum.count)")
    numbers = numbers.encode(
        text="number:N",
        color=alt.when("datum.is_dark").then(alt.value("white")).otherwise(alt.value("black")),
    )
    lacks_signs = normalize and any(text and "%" not in text for text in layout.numbers)
    notes, side = ["In percent"] if lacks_signs else [], layout.cell * max(len(labels), 1)
    return draw(
        table, [cells, numbers], "Confusion matrix", notes, panel="model", size=(side, side)
    )


def _confusions(table: Table, normalize: str | None) -> Chart:
    """Each pair is named above its bar, since two names beside it would fill a phone's width."""
    # Shares of a class do not give its size, nor does a table that was filtered to its errors.
    has_diagonal = (table.data["actual"] == table.data["predicted"]).any()
    has_shares = has_diagonal and normalize in (None, "all")
    notes = [f"A matrix of {len(_classes(table)):,} classes would not fit"]
    notes.append(_meaning(normalize, has_shares=has_shares))
    if has_shares:
        notes += _on_the_weakest(table, least=LEAST_CLASS_ROWS if normalize is None else 0)
    table, cut = _commonest(table, normalize)
    captions = _captions(table)
    count, share = pl.col("count"), pl.col("share")
    write = _percent if normalize else _count
    numbers = [
        write(value) + (f" ({_percent(part)})" if has_shares else "") if value else ""
        for value, part in table.data.select(count, share).rows()
    ]
    table = captions.table.with_columns(number=pl.Series(numbers, dtype=pl.String))
    titles = _titles(normalize) | ({"share": "Share of actual"} if has_shares else {})
    tips = tooltips(table, titles, ["share", "count"] if normalize else ["share"])
    row = alt.Chart().encode(captions.rows, tooltip=tips)
    longest = max(table.data["count"], default=0)
    x = alt.X("count:Q", scale=alt.Scale(domain=[0, (longest or 1) / LONGEST_BAR]), axis=None)
    bars = row.mark_rule(strokeWidth=12, color=PALETTE[0]).encode(x, x2=alt.value(0))
    numbers_beside = row.mark_text(align="left", dx=5).encode(x, text="number:N")
    notes += cut
    layers = [bars, numbers_beside, caption(row)]
    return draw(table, layers, "Commonest confusions", notes, panel="model", size=captions.size)


def _on_the_weakest(table: Table, least: int) -> list[str]:
    """A small class has no common confusion, even if it is never predicted right."""
    count, is_error = pl.col("count").cast(pl.Float64), pl.col("actual") != pl.col("predicted")
    classes = table.data.group_by(*table.series, "actual", maintain_order=True).agg(
        size=count.sum(), missed=count.filter(is_error).sum() / count.sum()
    )
    classes = classes.filter(pl.col("size") >= least, pl.col("missed").fill_nan(0) > 0)
    if classes.is_empty():
        return []
    weakest = classes.sort("missed", "size", descending=True, maintain_order=True).row(
        0, named=True
    )
    name = abridged(_classes(table))[weakest["actual"]]
    where = " in one panel" if table.data.select(table.series).n_unique() > 1 else ""
    return [f"Most often missed: {name}, in {_percent(weakest['missed'])} of its rows{where}"]


def _commonest(table: Table, normalize: str | None) -> tuple[Table, list[str]]:
    """Each facet's largest cells off the diagonal, and a note if there are more.

    A facet without any keeps one row with a count of 0, so that it can say so.
    """
    facet, count = table.series, pl.col("count").cast(pl.Float64).fill_nan(0).fill_null(0)
    errors = pl.when(pl.col("actual") != pl.col("predicted")).then(count).otherwise(0)
    table = table.with_columns(
        count=errors,
        share=errors / count.sum().over(*facet, "actual"),
        nothing=pl.when(count.sum().over(facet) > 0).then(pl.lit(NONE)).otherwise(pl.lit(NO_ROWS)),
        row=errors.rank("ordinal", descending=True).over(facet) - 1,
    )
    row, is_error = pl.col("row"), pl.col("count") > 0
    places = table.data.with_row_index().with_columns(first=pl.col("index").min().over(facet))
    places = places.filter((row == 0) | (is_error & (row < MOST_CONFUSIONS))).sort("first", row)
    shown, n_errors = table.rows(places["index"]), table.data.filter(is_error).height
    if n_errors == shown.data.filter(is_error).height:
        return shown, []
    if table.data.select(facet).n_unique() > 1:
        return shown, [f"Only the {MOST_CONFUSIONS} largest of each panel are drawn"]
    note = f"Only the {MOST_CONFUSIONS} largest of {n_errors:,} are drawn"
    if normalize in (None, "all"):
        part = sum(shown.data["count"]) / sum(table.data["count"])
        note += f", which hold {_percent(part)} of the errors"
    return shown, [note]


def _captions(table: Table) -> Captions:
    """Long names get a line each, and no more, so that all the bars fit a printed page."""
    errors = table.data.filter(pl.col("count") > 0)
    wrapped = labels_of([*errors["actual"], *errors["predicted"]], LETTERS - len(ARROW))
    labels = {name: label.replace(BREAK, "") for name, label in wrapped.items()}
    pairs = [
        (labels[actual], ARROW + labels[predicted]) if count else (nothing, "")
        for actual, predicted, count, nothing in table.data.select(
            "actual", "predicted", "count", "nothing"
        ).rows()
    ]
    joined = [" ".join(filter(None, pair)) for pair in pairs]
    parts = zip(*pairs, strict=True) if max(map(len, joined), default=0) > LETTERS else [joined]
    return Captions.of(table, pl.col("row"), *parts, way_out="")


def _meaning(normalize: str | None, *, has_shares: bool) -> str:
    sizes = {None: "count", "all": "share of all rows"}
    size = sizes.get(normalize, f"share of the {normalize} class")
    share = " and its share of the actual class" if has_shares else ""
    return f"Each pair is actual {ARROW}predicted, with its {size}{share}"


def class_distribution(table: Table) -> Chart:
    labels = table.distinct("label")
    require_few(len(labels), 100, "labels", "Merge the rare ones first.")
    bars = alt.Chart().mark_bar()
    bars = bars.encode(
        alt.X("share:Q", title="Share of rows", axis=alt.Axis(format="%")),
        alt.Y("label:N", title="Class", scale=alt.Scale(domain=labels)),
        color=colour(table),
        tooltip=tooltips(table, {"label": "Class", "count": "Count", "share": "Share"}, ["share"]),
    )
    # Many bars move closer together, so that more of them fit a screen.
    height = max(28 * min(max(len(labels), 2), 15), (LINE + BETWEEN) * len(labels))
    return draw(table, [bars], "Class distribution", size=(260, height))
