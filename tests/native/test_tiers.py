"""Which tier runs a launch."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from support.kernels import ct, run

import tilery
from tilery.native import code, costs
from tilery.plugin import INT_TILE, Effects, Family, Operand, Result, hookimpl, lanewise
from tilery.runtime.kernel import Kernel

TWICE = """
entry @twice(%data: tile<ptr<i32>>, %n: tile<i32>) {
  %x, %y, %z = get_tile_block_id : tile<i32>
  %tensor = make_tensor_view %data, shape = [%n], strides = [1] : tile<i32> -> tensor_view<?xi32, strides=[1]>
  %view = make_partition_view %tensor : partition_view<tile=(1024), tensor_view<?xi32, strides=[1]>>
  %old, %t = load_view_tko weak %view[%x]
    : partition_view<tile=(1024), tensor_view<?xi32, strides=[1]>>, tile<i32> -> tile<1024xi32>, token
  %new = addi %old, %old : tile<1024xi32>
  %u = store_view_tko weak %new, %view[%x] token = %t
    : tile<1024xi32>, partition_view<tile=(1024), tensor_view<?xi32, strides=[1]>>, tile<i32> -> token
  return
}"""
OURS = TWICE.replace("addi %old, %old", "my.twice %old")


def double(module, blocks=2, **options):
    data = np.arange(1024 * blocks, dtype=np.int32)
    tilery.launch(module, (blocks,), [data, len(data)], **options)
    assert np.array_equal(data, 2 * np.arange(len(data)))


@pytest.fixture
def auto(monkeypatch, tmp_path):
    monkeypatch.delenv("TILERY_NATIVE")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))


def test_a_small_first_launch_is_not_even_written_out(auto, native, monkeypatch):
    monkeypatch.delattr(code, "BlockWriter")
    double(tilery.load(TWICE))
    assert not native


@ct.kernel
def nested(counts, out):
    total = 0
    for i in range(ct.load(counts, 0, ())):
        for j in range(ct.load(counts, 1, ())):
            for k in range(ct.load(counts, 2, ())):
                for m in range(ct.load(counts, 3, ())):
                    total += i * j + k * m + total // 3 + total % 5
    ct.store(out, 0, total)


def test_loops_of_unknown_length_do_not_make_a_launch_large(auto, native):
    run(nested, 1, np.ones(4, np.int32), np.zeros(1, np.int32))
    assert not native


def test_many_small_launches_are_worth_compiling(auto, native):
    module = tilery.load(TWICE)
    for _ in range(5000):
        double(module)
        if native:
            break
    assert native == {"finished": 1}


def test_a_large_first_launch_is_worth_compiling(auto, native):
    double(tilery.load(TWICE), 32768)
    assert native == {"finished": 1}


def test_a_launch_runs_once_if_another_thread_makes_its_kernel_hot(auto, native, monkeypatch):
    module, interpret = tilery.load(TWICE), Kernel._run

    def overtaken(*arguments):
        monkeypatch.setattr(costs, "interpreting", lambda *_: 1e9)
        with ThreadPoolExecutor() as other:
            other.submit(double, module).result()
        interpret(*arguments)

    monkeypatch.setattr(Kernel, "_run", overtaken)
    double(module)
    assert native == {"finished": 1}


class Observer:
    @hookimpl
    def tilery_observe(self):
        return self

    def access(self, context, access):
        pass


def test_a_tool_gets_the_interpreter(native):
    module = tilery.load(TWICE)
    double(module, check=True)
    with tilery.using(Observer()):
        double(module)
    assert not native
    double(module)
    assert native == {"finished": 1}


def family_with(lower):
    family = Family("my", effects=Effects.PURE, batched=True, elementwise=True)
    fields = [Operand("source", INT_TILE), Result("result", INT_TILE)]
    declare = family.op("my.twice", fields, syntax="$source : shared_type($source $result)", lower=lower)
    declare(lambda op: lambda context, source: source * 2)
    return family


def test_a_plugin_can_lower_its_op(native):
    double(tilery.load(OURS, plugins=[family_with(lanewise(lambda op: lambda x: x << 1))]))
    assert native == {"finished": 1}


def test_a_plugin_can_lower_the_op_of_another(native):
    class Lowerer:
        @hookimpl
        def tilery_lower(self, op):
            return lanewise(lambda op: lambda x: x + x) if op.name == "my.twice" else None

    double(tilery.load(OURS, plugins=[family_with(None), Lowerer()]))
    assert native == {"finished": 1}


def declining(code, source):
    raise NotImplementedError


@pytest.mark.parametrize("lower", [None, declining])
def test_an_op_without_a_lowering_is_interpreted(native, lower):
    double(tilery.load(OURS, plugins=[family_with(lower)]))
    assert not native


@pytest.mark.parametrize(
    "lower",
    [
        lambda code, source: 1 / 0,
        lambda code, source: None,
        lambda code, source: code.map("i64", lambda x: x.resize("i64"), source),
        lambda code, source: code.map("i32", lambda x: x.nonsense, source),
        lambda code, source: code.map("i32", lambda x: x.resize("i64"), source),
    ],
)
def test_a_broken_lowering_names_its_plugin(lower):
    with pytest.raises(tilery.PluginError, match=r"'my\.twice' of plugin"):
        double(tilery.load(OURS, plugins=[family_with(lower)]))


def test_without_llvmlite_everything_is_interpreted(tmp_path):
    (tmp_path / "llvmlite.py").write_text("raise ImportError")
    cases = [Path(__file__).parents[2] / "optests" / family for family in ("math", "mma")]
    script = "import sys, pytest, tilery.llvm; sys.exit(tilery.llvm.available() or pytest.main(sys.argv[1:]))"
    command = [sys.executable, "-c", script, "-q", "-pno:cacheprovider", *cases]
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
