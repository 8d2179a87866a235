"""Imports point one way, and only an op's own family knows it by name."""

import ast
import re
from pathlib import Path

import pytest

from tilery import ops

PACKAGE = Path(__file__).parents[1] / "tilery"

# Each may import those on the lines above it.
LAYERS = [
    "cache collector dtypes exit_status forks imports install_cutile limits outputs stream_order version",
    "llvm",
    "host_arrays ir numerics",
    "errors",
    "settings",
    "findings",
    "card plugin",
    "bytecode ops passes storage tools verifier",
    "modes runtime text view",
    "native program",
    "toolchain",
    "launching",
    "__init__",
    "cutile optests server",
    "cpu standin",
    "cli pytest_plugin",
    "__main__",
]
HEIGHT = {name: height for height, line in enumerate(LAYERS) for name in line.split()}
PUBLIC = {("tilery", "plugin"), ("tilery", "ir"), ("tilery", "errors")}


def sources(part):
    return [*(PACKAGE / part).rglob("*.py"), *PACKAGE.glob(f"{part}.py")]


def nodes_of(path):
    return ast.walk(ast.parse(path.read_text(encoding="utf-8")))


def imports_of(path):
    for node in nodes_of(path):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_every_package_and_module_has_a_layer():
    assert {path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in sources(".")} == set(HEIGHT)


@pytest.mark.parametrize("part", HEIGHT)
def test_a_layer_imports_only_those_below(part):
    names = [name for path in sources(part) for name in imports_of(path) if name[0] == "tilery"]
    imported = {name[1] if len(name) > 1 and name[1] in HEIGHT else "__init__" for name in names} - {part}
    assert [other for other in imported if HEIGHT[other] >= HEIGHT[part]] == []


@pytest.mark.parametrize("part", ["ops", "tools"])
def test_built_in_plugins_import_only_what_others_can(part):
    names = [name for path in sources(part) for name in imports_of(path) if name[0] == "tilery"]
    assert [
        name for name in names if name[1] != part and not (tuple(name[:2]) in PUBLIC and len(name) <= 3)
    ] == []


def test_only_the_backend_imports_cuda_tile():
    importers = [path for path in sources(".") if any(name[0] == "cuda" for name in imports_of(path))]
    assert {path.relative_to(PACKAGE).parts[0] for path in importers} == {"cutile"}


@pytest.mark.parametrize("part", ["passes", "runtime", "tools"])
def test_no_mnemonic_is_named(part):
    """Neither as a string of its own, nor in backquotes within one."""
    mnemonics = {
        name for family in ops.FAMILIES for s in family.tilery_ops() for name in (s.name, *s.aliases)
    }
    nodes = [node for path in sources(part) for node in nodes_of(path)]
    strings = [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    named = {word for string in strings for word in (string, *re.findall(r"`(\w+)`", string))}
    assert strings and named & mnemonics == set()
    assert [node.attr for node in nodes if getattr(node, "attr", None) in ("ENTRY", "GLOBAL")] == []
