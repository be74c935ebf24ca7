"""Imports point one way, and nothing is public by accident."""

import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "frame_metrics"
LAYERS = [
    "__init__",
    "_registration",
    "_public",
    "_accessor",
    "_plots",
    "_analysis",
    "_resampling",
    "_tables",
    "_catalog",
    "_select",
    "_remote",
    "_summaries",
    "_hosts",
    "_engines",
    "_kernels",
    "_progress",
    "_forks",
    "_settings",
    "_columns",
    "_terms",
    "_errors",
    "_arrays",
]


def imported_layers(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("frame_metrics"):
            parts = node.module.split(".")
            yield from parts[1:2] or (alias.name for alias in node.names)


def test_every_module_is_private_and_in_a_layer():
    assert {
        path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in PACKAGE.rglob("*.py")
    } == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_down(layer):
    above = LAYERS[: LAYERS.index(layer)]
    paths = [*PACKAGE.glob(f"{layer}.py"), *PACKAGE.glob(f"{layer}/**/*.py")]
    assert [(p.name, other) for p in paths for other in imported_layers(p) if other in above] == []
