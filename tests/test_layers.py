"""The rules of docs/architecture.md: where imports point, who may know a metric, and names."""

import ast
import re
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from frame_metrics._catalog import DEFINITIONS, families
from frame_metrics._kernels.cache import KERNEL_SOURCES

PACKAGE = Path(__file__).parents[1] / "frame_metrics"
LAYERS = [
    "__init__",
    "_registration",
    "_public",
    "_accessor",
    "_report",
    "_display",
    "_analysis",
    "_tables",
    "_catalog",
    "_families",
    "_declaration",
    "_hosts",
    "_evaluation",
    "_engines",
    "_kernels",
    "_core",
]
# Every module as its path in the package, such as "_core/terms" or "_core/__init__".
MODULES = {
    path.relative_to(PACKAGE).with_suffix("").as_posix(): ast.parse(path.read_text("utf-8"))
    for path in sorted(PACKAGE.rglob("*.py"))
}


def layer_of(module):
    return module.split("/")[0]


def nodes(module, *kinds):
    return [node for node in ast.walk(MODULES[module]) if isinstance(node, kinds)]


def outside(*layers):
    return [module for module in MODULES if layer_of(module) not in layers]


def imports(module):
    """The package's own modules that a module imports, also inside its functions."""
    for node in nodes(module, ast.ImportFrom):
        if node.module.startswith("frame_metrics"):
            parts = node.module.split(".")[1:]
            for alias in node.names:
                candidates = ([*parts, alias.name], parts, [*parts, "__init__"])
                yield next(name for path in candidates if (name := "/".join(path)) in MODULES)


def is_metric_name(node):
    return isinstance(node, ast.Constant) and node.value in DEFINITIONS


def places(modules, find):
    return [f"{module}.py:{node.lineno}" for module in modules for node in find(module)]


def test_every_module_is_private_and_in_a_layer():
    assert set(map(layer_of, MODULES)) == set(LAYERS)


def test_the_manual_lists_the_layers_in_order():
    page = (PACKAGE.parent / "docs" / "architecture.md").read_text("utf-8")
    assert re.findall(r"^\| `(_\w+)` \|", page, re.MULTILINE) == LAYERS[1:]


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_down(layer):
    above = LAYERS[: LAYERS.index(layer)]
    members = [module for module in MODULES if layer_of(module) == layer]
    assert [(m, other) for m in members for other in imports(m) if layer_of(other) in above] == []


def test_no_import_runs_in_a_circle():
    graph = {module: set(imports(module)) for module in MODULES}
    # This raises a CycleError that names the circle.
    assert set(TopologicalSorter(graph).static_order()) == set(MODULES)


def test_no_two_families_need_each_other():
    graph = {}
    for module in MODULES:
        if layer_of(module) == "_families":
            family = module.split("/")[1]
            used = {
                other.split("/")[1] for other in imports(module) if layer_of(other) == "_families"
            }
            graph.setdefault(family, set()).update(used - {family})
    assert set(TopologicalSorter(graph).static_order()) == set(graph)


def test_every_folder_of_metrics_is_registered():
    folders = {module.split("/")[1] for module in MODULES if module.endswith("/family")}
    assert folders - {"family", "custom"} == {family.name for family in families()}


def test_only_the_families_list_metrics():
    def lists(module):
        for node in nodes(module, ast.List, ast.Tuple, ast.Set, ast.Dict):
            members = node.keys if isinstance(node, ast.Dict) else node.elts
            if sum(map(is_metric_name, members)) > 1:
                yield node

    # The charts have titles for the columns of curves, some of which are called as metrics are.
    # The report chooses the metrics that suit each task.
    assert places(outside("_families", "_display", "_report"), lists) == []


def test_only_the_families_ask_which_metric_or_family_they_have():
    def questions(module):
        for node in nodes(module, ast.Compare):
            sides = [node.left, *node.comparators]
            asks_family = any(re.search(r"\bfamily(\.name)?$", ast.unparse(side)) for side in sides)
            if asks_family or any(map(is_metric_name, sides)):
                yield node
        for node in nodes(module, ast.Subscript):
            if ast.unparse(node.value) == "DEFINITIONS" and isinstance(node.slice, ast.Constant):
                yield node

    assert places(outside("_families"), questions) == []


def test_only_what_evaluates_terms_reads_their_trees():
    def readings(module):
        return [node for node in nodes(module, ast.Attribute) if node.attr in ("op", "operands")]

    assert (
        places(outside("_core", "_kernels", "_engines", "_evaluation", "_families"), readings) == []
    )


def test_no_family_asks_which_engine_it_runs_on():
    """Only its forms for one engine may name that engine."""
    forms = ("remote", "resampled", "kernels")
    general = ("_engines/contract", "_engines/rows", "_engines/factorize", "_engines/numpy_terms")
    allowed = (*general, "_engines/polars_terms", "_engines/readings", "_engines/regrouping")
    assert [
        (module, other)
        for module in MODULES
        if layer_of(module) == "_families" and not module.endswith(forms)
        for other in imports(module)
        if layer_of(other) == "_engines" and not other.startswith((*allowed, "_engines/ranked/"))
    ] == []


def test_the_cache_watches_every_file_that_has_a_kernel():
    watched = {path for pattern in KERNEL_SOURCES for path in PACKAGE.glob(pattern)}
    with_kernels = {
        PACKAGE / f"{module}.py"
        for module in MODULES
        for function in nodes(module, ast.FunctionDef)
        if any("kernel" in ast.unparse(decorator) for decorator in function.decorator_list)
    }
    assert with_kernels
    assert with_kernels <= watched


def test_no_two_classes_share_a_name():
    names = Counter(node.name for module in MODULES for node in nodes(module, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_no_name_has_the_word_own():
    """It fits any value, and so says nothing of what a variable holds."""
    word = re.compile("(?<![A-Za-z])(own|OWN)(?![A-Za-z])|Own(?![a-z])")

    def vague_names(module):
        for node in ast.walk(MODULES[module]):
            for field in {"id", "attr", "arg", "name", "asname"}.intersection(node._fields):
                if word.search(getattr(node, field) or ""):
                    yield node

    assert places(MODULES, vague_names) == []
