"""A plugin that is at fault is named in the error."""

import subprocess
import sys

import numpy as np
import pytest
from support.entry_points import environment_with

import tilery
from tilery.plugin import TILE, Effects, Family, Operand, Result

PROGRAM = """
entry @k(%out: tile<ptr<i32>>) {
  %steps = iota : tile<4xi32>
  %result = mine.op %steps : tile<4xi32>
  %one = reshape %out : tile<ptr<i32>> -> tile<1xptr<i32>>
  %all = broadcast %one : tile<1xptr<i32>> -> tile<4xptr<i32>>
  %places = offset %all, %steps : tile<4xptr<i32>>, tile<4xi32> -> tile<4xptr<i32>>
  %stored = store_ptr_tko weak %places, %result : tile<4xptr<i32>>, tile<4xi32> -> token
  return
}"""


def family(run=None, name="mine", mnemonic="mine.op", **options):
    made = Family(name)
    defaults = {"syntax": "$x : shared_type($x $y)", "execute": lambda op: run, "effects": Effects.PURE}
    made.declare(mnemonic, [Operand("x", TILE), Result("y", TILE)], **(defaults | options))
    return made


def launch(*plugins):
    out = np.zeros(4, np.int32)
    tilery.launch(tilery.load(PROGRAM, plugins=plugins), (3,), [out])
    return out.tolist()


@pytest.mark.parametrize("batched", [False, True])
def test_a_sound_op_runs(batched):
    assert launch(family(lambda context, x: x * 2, batched=batched)) == [0, 2, 4, 6]


@pytest.mark.parametrize("batched", [False, True])
@pytest.mark.parametrize(
    ("run", "problem"),
    [
        (lambda context, x: x.astype(np.int64), "returned dtype int64"),
        (lambda context, x: x[..., :2], "returned shape"),
        (lambda context, x: np.zeros((5, 4), np.int32), "returned shape"),
        (lambda context, x: x.tolist(), "returned list"),
        (lambda context, x: None, "returned NoneType"),
        (lambda context, x: 1 // 0, "raised ZeroDivisionError"),
        (lambda context, x: x.fill(0), "raised ValueError.*read-only"),
    ],
)
def test_a_wrong_result(run, problem, batched):
    with pytest.raises(tilery.PluginError, match=f"<text>:4: 'mine.op' of plugin 'mine' {problem}"):
        launch(family(run, batched=batched))


@pytest.mark.parametrize(
    "options",
    [
        {"execute": lambda op: 1 // 0},
        {"rules": [lambda op: 1 // 0]},
        {"effects": lambda op: 1 // 0},
        {"syntax": "$nothing : type($y)"},
    ],
    ids=["planning", "rule", "effects", "syntax"],
)
def test_a_faulty_declaration(options):
    with pytest.raises(tilery.PluginError, match="'mine"):
        launch(family(lambda context, x: x, **options))


@pytest.mark.parametrize(
    ("plugins", "message"),
    [
        ([family(), family(name="yours")], "'mine' and 'yours' both declare the op 'mine.op'"),
        ([family(name="yours"), family()], "'mine' and 'yours' both declare the op 'mine.op'"),
        ([family(mnemonic="addf")], "'mine' and 'tilery.ops.arith' both declare the op 'addf'"),
        ([family(aliases=["addf"])], "'mine' and 'tilery.ops.arith' both declare the op 'addf'"),
        ([family(opcode=2)], "'mine' and 'tilery.ops.arith' both declare opcode 2"),
        ([family(), family(mnemonic="mine.other")], "plugin 'mine' cannot be registered"),
    ],
)
def test_a_clash(plugins, message):
    with pytest.raises(tilery.PluginError, match=message):
        launch(*plugins)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import no_such_module", "failed to import: ModuleNotFoundError"),
        ("def family(:", "failed to import: SyntaxError"),
        ("raise SystemExit(0)", "failed to import: SystemExit"),
        ("family = 'forgotten'", "neither a Family nor an object with hooks"),
        ("", "failed to import: AttributeError"),
        (
            "from tilery.plugin import Family\nfamily = Family('f')\nfamily.declare('addf', [], syntax='')",
            "addf",
        ),
    ],
)
def test_an_installed_plugin_that_is_broken(tmp_path, source, message):
    (tmp_path / "broken.py").write_text(source)
    environment = environment_with(tmp_path, "tilery-broken", "broken:family")
    done = subprocess.run(
        [sys.executable, "-m", "tilery", "ops"], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 1
    assert "'tilery-broken'" in done.stderr and message in done.stderr
    assert len(done.stderr.splitlines()) == 1
