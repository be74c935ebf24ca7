"""A report on columns that are not what they seem, or have awkward names and types."""

import numpy as np
import polars as pl
import pytest

import frame_metrics as fm
from tests.display.gallery import marks

ROW = np.arange(120)
AMOUNTS = np.sin(ROW).round(2)
FRAME = pl.DataFrame(
    {"y": AMOUNTS, "p": AMOUNTS + ROW % 3, "flag": ROW % 2, "s": ROW / 120, "g": ROW % 3}
)


def spoilt(cell, *columns):
    is_spoilt = pl.int_range(pl.len()) == 7
    return FRAME.with_columns(
        pl.when(is_spoilt).then(pl.lit(cell)).otherwise(pl.col(name).cast(str)).alias(name)
        for name in columns
    )


@pytest.mark.parametrize("host", [pl.DataFrame.clone, pl.DataFrame.lazy, pl.DataFrame.to_pandas])
@pytest.mark.parametrize("cell", ["NA", "1,234.5"])
@pytest.mark.parametrize("pair", [("y", "p"), ("flag", "s"), ("flag", "g")])
def test_the_cell_that_makes_numbers_text_is_named(host, cell, pair):
    for columns in (pair[:1], pair[1:], pair):
        with pytest.raises(fm.MetricsError, match=f'"{columns[0]}" holds text, such as "{cell}"'):
            host(spoilt(cell, *columns)).metrics.report(*pair)


def test_numbered_classes_beside_a_word_are_classes():
    found = spoilt("3+", "g").metrics.report("g", "g", ci=None)
    assert found.tables["classes"]["label"].to_list() == ["0", "1", "2", "3+"]


@pytest.mark.parametrize("task", [None, "multiclass", "binary", "clusters"])
def test_ids_are_refused_as_classes(task):
    frame = pl.select(id=pl.format("id{}", pl.int_range(5001)), y=pl.lit("a"))
    for pair in [("id", "y"), ("y", "id")]:
        with pytest.raises(fm.MetricsError, match=r'"id" has 5,001 distinct labels.*max_cells'):
            frame.metrics.report(*pair, task=task)


@pytest.mark.parametrize("host", [pl.DataFrame.clone, pl.DataFrame.to_pandas])
@pytest.mark.parametrize("name", ["^g$", "*"])
def test_a_key_named_like_a_pattern(host, name):
    named, plain = (host(FRAME.rename({"g": key})).metrics for key in (name, "aQ"))
    found, expected = (
        m.report("y", "p", by=key, ci=None) for m, key in [(named, name), (plain, "aQ")]
    )
    assert found.findings == [sentence.replace("aQ", name) for sentence in expected.findings]
    table = named.evaluate("y", "p", ["mae"], by=name, total=True)
    assert f">{name}<" in fm.style(table).as_raw_html()


@pytest.mark.parametrize("step", [1, 0.5])
def test_a_key_of_arrow_floats_is_shown_as_any_floats_are(step):
    plain = FRAME.to_pandas().assign(g=ROW % 3 * step).astype({"g": float})
    backed = plain.astype({"g": "float64[pyarrow]"})
    found, expected = (df.metrics.mae("y", "p", by="g", total=True) for df in (backed, plain))
    assert marks(fm.plot(found)).equals(marks(fm.plot(expected)))
    pages = (
        fm.style(table[["g", "mae"]]).with_id("t").as_raw_html() for table in (found, expected)
    )
    assert len(set(pages)) == 1


@pytest.mark.parametrize("host", [pl.DataFrame.clone, pl.DataFrame.to_pandas])
@pytest.mark.parametrize("name", ["^s$", "*"])
def test_a_feature_named_like_a_pattern(host, name):
    rows = pl.concat([FRAME] * 4)

    def findings(key):
        report = host(rows.rename({"g": key})).metrics.report("y", "p", features=[key])
        return [sentence.replace(key, "aQ") for sentence in report.findings]

    assert any("aQ" in sentence for sentence in findings("aQ"))
    assert findings(name) == findings("aQ")
