"""The package works as users get it: installed, with no extras, away from the checkout."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.packaging
ROOT = Path(__file__).parents[2]

TYPED_USE = """
from typing import assert_type

import duckdb
import pandas as pd
import polars as pl
from pyspark.sql import DataFrame as SparkFrame

import frame_metrics as fm


def use(
    df: pl.DataFrame,
    lf: pl.LazyFrame,
    pdf: pd.DataFrame,
    relation: duckdb.DuckDBPyRelation,
    spark: SparkFrame,
) -> None:
    assert_type(fm.on(df).mae("y", "p"), float)
    assert_type(fm.on(df).mae("y", pl.col("p"), weight="w", missing="raise"), float)
    assert_type(fm.on(df).mae("y", "p", by="g"), pl.DataFrame)
    assert_type(fm.on(df).mae("y", ["p", "q"]), pl.DataFrame)
    assert_type(fm.on(df).roc_auc("y", fm.class_scores({0: "a", 1: "b"})), float)
    assert_type(fm.on(df).fbeta("y", "p", beta=2, threshold=0.5, total=True), pl.DataFrame)
    assert_type(fm.on(df).silhouette(["a", "b"], "k", distance="cosine"), float)
    assert_type(fm.on(df).threshold_table("y", "s", [0.5]), pl.DataFrame)
    assert_type(fm.on(df).plot.roc_curve("y", "s", by="g").to_json(), str)
    fm.on(df).plot.roc_curve("y", "s", bye="g")  # type: ignore[call-arg]
    assert_type(fm.on(lf).mae("y", "p"), pl.LazyFrame)
    assert_type(fm.on(lf).confusion_matrix("y", "p"), pl.LazyFrame)
    assert_type(fm.on(pdf).r2(0, 1), float)
    assert_type(fm.on(pdf).r2("y", {"a": "p"}, ci=fm.Bootstrap(cluster="day")), pd.DataFrame)
    assert_type(fm.on(pdf).evaluate("y", "p", ["mae", fm.metric("huber", delta=2)]), pd.DataFrame)
    assert_type(fm.on(pdf).split(), tuple[pd.DataFrame, pd.DataFrame])
    assert_type(fm.on(df.group_by("g")).mae("y", "p"), pl.DataFrame)
    assert_type(fm.on(lf.group_by("g")).mae("y", "p"), pl.LazyFrame)
    assert_type(fm.on(pdf.groupby("g")).mae("y", "p"), pd.DataFrame)
    assert_type(fm.to_dict(df), dict[str, float])
    assert_type(fm.mae([1], [2], sample_weight=[3]), float)
    assert_type(fm.on(relation).mae("y", "p"), float)
    assert_type(fm.on(spark).mae("y", "p", by="g"), pl.DataFrame)
    assert_type(fm.pinball("y", "p", quantile=0.9), pl.Expr)
    assert_type(fm.mae(pl.col("y"), pl.col("p")), pl.Expr)
    assert_type(fm.silhouette(["a", "b"], "k"), pl.Expr)
    assert_type(fm.mae(df["y"], [1, 2], weight=df["w"]), float)
    assert_type(fm.mase(df["y"].to_numpy(), df["p"], train=[1, 2]), float)
    assert_type(fm.roc_auc(["a", "b"], fm.class_scores({"a": df["a"], "b": df["b"]})), float)
    assert_type(fm.silhouette(df, df["k"]), float)
    assert_type(fm.scorer("f1", threshold=0.3)(object(), df, df["y"]), float)
    # Under --strict an ignore that is not needed is an error, so each of these must be refused.
    fm.on(df).mae("y", "p", delta=2)  # type: ignore[call-overload]
    fm.on(df).fbeta("y", "p")  # type: ignore[call-overload]
    fm.on(df).mea("y", "p")  # type: ignore[attr-defined]
"""


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def source(tmp_path):
    """A copy of what a build needs."""
    folder = tmp_path / "source"
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "frame_metrics", folder / "frame_metrics", ignore=ignored)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    return folder


def commit(folder):
    # Signing, if the user's own settings ask for it, would need their key.
    settings = "user.name=test", "user.email=test@example.invalid", "commit.gpgsign=false"
    options = [word for setting in settings for word in ("-c", setting)]
    for step in (("init",), ("add", "."), ("commit", "-m", "Build")):
        run("git", *options, *step, cwd=folder)


NEEDS_GIT = pytest.mark.skipif(not shutil.which("git"), reason="needs git on the PATH")


@pytest.mark.parametrize("route", ["wheel", pytest.param("git", marks=NEEDS_GIT)])
def test_readme_example_runs_from_a_clean_install(route, source, tmp_path):
    run(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    python = tmp_path / "env" / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    if route == "git":
        commit(source)
        target = f"git+{source.as_uri()}"
    else:
        run(python, "-m", "pip", "wheel", "--no-deps", "-w", "dist", source, cwd=tmp_path)
        (target,) = (tmp_path / "dist").glob("*.whl")
    run(python, "-m", "pip", "install", "--no-compile", target, cwd=tmp_path)

    shutil.copytree(ROOT / "notebooks/data", tmp_path / "notebooks/data")
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    example = re.search(r"```pycon\n(.*?)```", readme, re.DOTALL)[1]
    (tmp_path / "example.txt").write_text(example, encoding="utf-8")
    report = run(python, "-W", "error", "-m", "doctest", "-v", "example.txt", cwd=tmp_path)
    assert "Test passed" in report

    listed = run(python, "-m", "pip", "show", "--files", "frame-metrics", cwd=tmp_path)
    assert all(name in listed for name in ("py.typed", "metric_methods.pyi", "LICENSE"))
    page = source / "frame_metrics/_report/page"
    assert (page / "page.html.jinja").exists()
    assert all(str(file.relative_to(source)) in listed for file in page.iterdir())
    assert "altair" not in run(python, "-m", "pip", "list", cwd=tmp_path)


def test_user_code_has_exact_types(tmp_path):
    (tmp_path / "use.py").write_text(TYPED_USE)
    assert "Success" in run(sys.executable, "-m", "mypy", "--strict", "use.py", cwd=tmp_path)
