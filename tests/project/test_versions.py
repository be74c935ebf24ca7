"""The versions that are declared are the ones that are tested, and only stable names are used."""

import ast
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_lowest_run_pins_every_declared_bound():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    lists = [project["dependencies"], *project["optional-dependencies"].values()]
    bounds = {requirement for listed in lists for requirement in listed if ">" in requirement}
    pins = (ROOT / ".ci/lowest.txt").read_text(encoding="utf-8").splitlines()
    assert {pin for pin in pins if not pin.startswith("#")} == {
        f"{bound.replace('>=', '==')}.*" for bound in bounds
    }


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module


def test_only_the_stable_namespace_of_narwhals_is_imported():
    unstable = [
        (path.name, module)
        for path in (ROOT / "frame_metrics").rglob("*.py")
        for module in imported_modules(path)
        if module.startswith("narwhals") and not module.startswith("narwhals.stable.v2")
    ]
    assert unstable == []
