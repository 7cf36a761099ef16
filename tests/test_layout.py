"""Each package imports only from those before it, and nothing reaches into a private name."""

import ast
import graphlib
from collections import Counter

import pytest

from tests.shared import ROOT

LAYERS = [
    *["errors", "limits", "files", "formulas", "settings", "sameness", "recipe"],
    *["compute", "reading", "data", "graph", "scoring", "search", "network", "export"],
    *["learning", "learn", "studies", "project", "cli"],
]
# `result.effect` is a study of a result. It is imported when first used.
UPWARD = {("k2ga_core.learning.result", "k2ga_core.studies.effects")}
PUBLIC = {"_replace", "_asdict", "_fields", "_make"}  # of named tuples
PATHS = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for package in ("k2ga_core", "dashboard")
    for path in (ROOT / package).rglob("*.py")
}


@pytest.fixture(scope="module")
def trees():
    return {name: ast.parse(path.read_bytes()) for name, path in PATHS.items()}


@pytest.fixture(scope="module")
def imports(trees):
    """For each module, every module that it names."""
    found = {name: set() for name in trees}
    for name, tree in trees.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                found[name] |= {each.name for each in node.names}
            elif isinstance(node, ast.ImportFrom):
                parts = (f"{node.module}.{each.name}" for each in node.names)
                found[name] |= {part if part in PATHS else node.module for part in parts}
    return {name: {each for each in found[name] if (name, each) not in UPWARD} for name in found}


def layer(name):
    return LAYERS.index(name.split(".")[1])


def test_the_core_imports_only_downward(imports):
    assert [
        (name, other)
        for name, others in imports.items()
        for other in others
        if name.startswith("k2ga_core.") and other.startswith("k2ga_core.")
        if layer(other) > layer(name)
    ] == []


def test_no_import_runs_in_a_circle(imports):
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) >= len(PATHS)


def test_neither_the_core_nor_the_session_imports_streamlit(imports):
    for name, others in imports.items():
        if name.startswith(("k2ga_core", "dashboard.session")) and name != "k2ga_core.cli.page":
            barred = ("streamlit", "dashboard.views", "dashboard.components", "dashboard.tabs")
            assert not [each for each in others if each.startswith(barred)], name


def test_no_module_uses_a_private_name_of_another(trees):
    def private(name):
        return name.startswith("_") and not name.endswith("__") and name not in PUBLIC

    found = []
    for name, tree in trees.items():
        nodes = list(ast.walk(tree))
        attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
        inside = [node for node in attributes if ast.unparse(node.value) in ("self", "super()")]
        own = {node.attr for node in inside} | {
            n.name for n in nodes if isinstance(n, ast.FunctionDef)
        }
        used = [node.attr for node in attributes if node.attr not in own]
        used += [a.name for n in nodes if isinstance(n, ast.ImportFrom) for a in n.names]
        found += [(name, each) for each in used if private(each)]
    assert found == []


def test_no_folder_is_crowded():
    sizes = Counter(path.parent for path in PATHS.values() if path.name != "__init__.py")
    assert {folder: size for folder, size in sizes.items() if size > 16} == {}
