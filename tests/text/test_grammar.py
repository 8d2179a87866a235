"""The grammar by itself, with none of tilery's code behind it."""

import os
import subprocess
import sys
from pathlib import Path

import lark
import pytest
from support.snippets import KERNELS, kernel

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def grammar():
    return lark.Lark.open(str(ROOT / "grammar/tile_ir.lark"), parser="lalr")


def test_it_reads_every_op(grammar):
    tree = grammar.parse("\n".join(KERNELS))
    found = {subtree.data for subtree in tree.iter_subtrees()}
    assert {"region", "constant", "pointer", "tensor_view", "strided_view", "gather_scatter_view"} <= found


def test_it_knows_no_mnemonic(grammar):
    tree = grammar.parse('%y = my.op twice [%x] * 2 {fast = true} : !cuda_tile.tile<4 x f32> loc("a":1:2)')
    found = [subtree.data for subtree in tree.children[0].children if isinstance(subtree, lark.Tree)]
    assert found == ["dictionary", "tile", "location"]


@pytest.mark.parametrize(
    "junk",
    [
        "hello , , : world 3 -> ->",
        "hello , , world",
        "hello -> -> world",
        "3 hello",
        "%y = : token",
        "%y = op : tile<4x4x>",
        "%y = op : tile<4xf32, 1>",
        "%y = op : tensor_view<4xf32>",
        "%y = op : tensor_view<4xf32, strides=[a]>",
        "%y = op : partition_view<tensor_view<f32>>",
        "%y = op <f32: [1.0 2.0]> : tile<2xf32>",
        "op {a = }",
        "op {a = [1 2]}",
        "op {a = div_by<4, every 2>}",
        'op loc("a.py":)',
        'op loc(callsite("a.py":1:1))',
        '%y = "op"(3) : () -> token',
        '"cuda_tile.op"(%x) : token',
        "op { ^bb0(%x): }",
        "#a = = 1",
        "!t = tile<>",
    ],
)
def test_it_refuses_junk(grammar, junk):
    with pytest.raises(lark.UnexpectedInput):
        grammar.parse(junk)


def test_its_tables_are_kept_but_never_needed(tmp_path):
    def load_with_cache_at(folder):
        script = f"import tilery; print(tilery.load({kernel('')!r}).entries)"
        environment = os.environ | {"XDG_CACHE_HOME": str(folder)}
        return subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)

    assert load_with_cache_at(tmp_path).stdout == "['k']\n"
    (tables,) = (tmp_path / "tilery").iterdir()
    tables.write_bytes(tables.read_bytes()[:1000])
    for folder in tmp_path, tables:  # a damaged file, and a place where no folder can be
        finished = load_with_cache_at(folder)
        assert (finished.stdout, finished.stderr) == ("['k']\n", "")
