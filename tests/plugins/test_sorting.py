"""The example plugin, loaded from its folder, against Python's own `sorted` and `bisect`."""

import ast
import bisect
import runpy
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from support.entry_points import environment_with

import tilery

SOURCE = Path(__file__).parents[2] / "plugins" / "tilery-sorting" / "tilery_sorting.py"
FAMILY = runpy.run_path(str(SOURCE))["family"]
BLOCKS = 5


def load(statement, element="f32"):
    """Each block gets its own 4x8 `%keys`, and stores the `%indices` that `statement` gives."""
    keys, indices = (f"tensor_view<{4 * BLOCKS}x8x{name}, strides=[8,1]>" for name in (element, "i32"))
    sizes = f"shape = [{4 * BLOCKS}, 8], strides = [8, 1]"
    text = f"""
    entry @k(%from: tile<ptr<{element}>>, %to: tile<ptr<i32>>) {{
      %x, %y, %z = get_tile_block_id : tile<i32>
      %a = make_tensor_view %from, {sizes} : {keys}
      %b = make_tensor_view %to, {sizes} : {indices}
      %source = make_partition_view %a : partition_view<tile=(4x8), {keys}>
      %target = make_partition_view %b : partition_view<tile=(4x8), {indices}>
      %keys, %loaded = load_view_tko weak %source[%x, %y]
        : partition_view<tile=(4x8), {keys}>, tile<i32> -> tile<4x8x{element}>, token
      {statement}
      %stored = store_view_tko weak %indices, %target[%x, %y]
        : tile<4x8xi32>, partition_view<tile=(4x8), {indices}>, tile<i32> -> token
      return
    }}"""
    return tilery.load(text, plugins=[FAMILY])


def run(module, keys):
    indices = np.zeros((BLOCKS, 4, 8), np.int32)
    tilery.launch(tilery.load(str(module), plugins=[FAMILY]), (BLOCKS,), [keys, indices])
    return indices


def keys_with_ties(dtype):
    pool = [-3, 0, 1, 2] if dtype is np.int8 else [-np.inf, -0.0, 0.0, 1.5, np.nan]
    return np.random.default_rng(0).choice(pool, (BLOCKS, 4, 8)).astype(dtype)


@pytest.mark.parametrize(
    ("element", "dtype"), [("i8", np.int8), ("f32", np.float32), ("bf16", ml_dtypes.bfloat16)]
)
@pytest.mark.parametrize("order", ["", "descending"])
@pytest.mark.parametrize("dim", [0, 1])
def test_sort(element, dtype, order, dim):
    def reference(line):
        ranks = [(1, 0) if key != key else (0, key) for key in line.tolist()]
        return sorted(range(len(line)), key=ranks.__getitem__, reverse=bool(order))

    keys = keys_with_ties(dtype)
    statement = (
        f"%sorted, %indices = sorting.sort %keys along {dim} {order} : tile<4x8x{element}> -> tile<4x8xi32>"
    )
    expected = np.apply_along_axis(reference, dim + 1, keys.astype(np.float64))
    assert run(load(statement, element), keys).tolist() == expected.tolist()


def search(edges, side=""):
    return load(f"""%edges = constant <f32: {edges}> : tile<4xf32>
        %indices = sorting.search %keys in %edges {side} : tile<4x8xf32>, tile<4xf32> -> tile<4x8xi32>""")


@pytest.mark.parametrize(("side", "reference"), [("", bisect.bisect_left), ("right", bisect.bisect_right)])
def test_search(side, reference):
    edges, keys = [-1.0, 0.0, 0.0, 2.0], keys_with_ties(np.int8).astype(np.float32)
    assert run(search(edges, side), keys).ravel().tolist() == [reference(edges, key) for key in keys.flat]


def test_edges_out_of_order_are_a_fault():
    with pytest.raises(tilery.KernelFault, match="not in ascending order") as caught:
        run(search([1.0, 0.0, 2.0, 3.0]), keys_with_ties(np.float32))
    assert "sorting.search" in caught.value.location.source_line()


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("%s, %indices = sorting.sort %keys along 2 : tile<4x8xf32> -> tile<4x8xi32>", "has no axis 2"),
        (
            "%indices = sorting.search %keys in %keys : tile<4x8xf32>, tile<4x8xf32> -> tile<4x8xi32>",
            "a vector",
        ),
    ],
)
def test_rules(statement, message):
    with pytest.raises(tilery.InvalidProgram, match=message):
        load(statement)


def test_it_imports_only_the_plugin_interface():
    nodes = list(ast.walk(ast.parse(SOURCE.read_text())))
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    modules |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    assert modules == {"numpy", "tilery.plugin"}


def test_its_optests_run_from_outside_the_repository(tmp_path):
    copy = shutil.copytree(SOURCE.parent, tmp_path / "plugin")
    ((name, target),) = tomllib.loads((copy / "pyproject.toml").read_text())["project"]["entry-points"][
        "tilery"
    ].items()
    command = [sys.executable, "-m", "pytest", "optests", "--family", "sorting", "-v"]
    done = subprocess.run(
        command, cwd=copy, env=environment_with(copy, name, target), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout
    assert all(case.name in done.stdout for case in copy.glob("optests/sorting/*.mlir"))
