"""Imports point one way."""

import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "tilery"

BOTTOM = {"dtypes", "errors", "host_arrays", "ir", "limits", "numerics", "settings"}
MAY_IMPORT = {
    "ir": {"dtypes"},
    "numerics": {"dtypes"},
    "plugin": BOTTOM,
    "ops": {"numerics", "plugin"},
    "bytecode": BOTTOM | {"plugin"},
    "verifier": BOTTOM | {"plugin"},
    "runtime": BOTTOM | {"plugin"},
    "text": BOTTOM | {"plugin", "bytecode", "verifier"},
}


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_a_layer_imports_only_those_below(layer):
    paths = list((PACKAGE / layer).rglob("*.py"))
    imported = {name[1] for path in paths for name in imports_of(path) if name[0] == "tilery"}
    assert paths
    assert imported - {layer} <= MAY_IMPORT[layer]


def test_only_the_backend_imports_cuda_tile():
    importers = [
        path for path in PACKAGE.rglob("*.py") if any(name[0] == "cuda" for name in imports_of(path))
    ]
    assert {path.relative_to(PACKAGE).parts[0] for path in importers} == {"cutile"}
