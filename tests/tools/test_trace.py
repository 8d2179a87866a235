import io

import pytest
from support.checking import ints, reported, run_text, zeros
from support.kernels import ct, line_of, run

from tilery.tools.trace import trace


def square(tile):
    return tile * tile


@ct.kernel
def powers(x, out):
    tile = ct.load(x, (ct.bid(0),), (4,))
    for _ in range(ct.bid(0)):
        tile = square(tile) + 1
    ct.store(out, (ct.bid(0),), ct.cumsum(tile, 0))


def steps_of(blocks, grid=3):
    with trace(blocks, (steps := []).append):
        run(powers, grid, ints(11), zeros(11))
    return steps


def test_the_callback_gets_each_line_s_tiles_as_arrays(capsys):
    steps = [step for step in steps_of([1]) if "range" not in step.location.source_line()]
    assert [(s.location.function, {k: v.tolist() for k, v in s.tiles.items()}) for s in steps] == [
        ("powers", {"tile": [5, 6, 7, 8]}),
        ("square", {"muli": [25, 36, 49, 64]}),
        ("powers", {"tile": [26, 37, 50, 65]}),
        ("powers", {"stored": [26, 63, 113, 178]}),
    ]
    assert {(step.kernel, step.block) for step in steps} == {("powers", (1, 0, 0))}
    assert capsys.readouterr().out == ""


def test_a_block_s_trace_does_not_depend_on_the_others():
    together = steps_of("all")
    for block in range(3):
        alone = steps_of([(block, 0)])
        assert [str(s) for s in alone] == [str(s) for s in together if s.block == (block, 0, 0)] != []
    assert steps_of([7]) == []


def test_text_shows_undefined_elements():
    with trace([2], file=(file := io.StringIO())):
        run(powers, 3, ints(11), zeros(11))
    first, second = file.getvalue().splitlines()[:2]
    assert first.startswith("powers (2, 0, 0) ") and line_of("tile = ct.load") in first
    assert first.endswith(": tile = ct.load(x, (ct.bid(0),), (4,))")
    assert second == "    tile: int32[4] = [9 10 11 ?]"


def test_the_line_that_faults_is_shown(capsys):
    with trace([2]):
        reported("undefined-value", run, powers, 3, ints(11), zeros(12))
    assert capsys.readouterr().out.splitlines()[-1].startswith("    stored: int32[4] = [6725 ")


def test_text_programs_unchecked_and_nested_traces(monkeypatch, capsys):
    monkeypatch.delenv("TILERY_CHECK")
    with trace(), trace(callback=(steps := []).append):
        run_text("%n: tile<i32>", "%unused = addi %n, %n : tile<i32>", 21)
    assert "unused: int32 = 42" in capsys.readouterr().out and len(steps) == 1
    run_text("%n: tile<i32>", "%unused = addi %n, %n : tile<i32>", 21)
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("blocks", [[], [-1], [(0, 0, 0, 0)], ["x"], "some", [1.5]])
def test_malformed_blocks(blocks):
    with pytest.raises(ValueError, match="blocks must be"), trace(blocks):
        pass
