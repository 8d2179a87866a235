import io

import pytest
from support.checking import floats, ints, reported, run_text, zeros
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


def shown_by(kernel, x):
    """The names and values of each step that has more than a store."""
    with trace(callback=(steps := []).append):
        run(kernel, 1, x, x.copy())
    shown = [{name: tile.tolist() for name, tile in step.tiles.items()} for step in steps]
    return [tiles for tiles in shown if list(tiles) != ["stored"]]


def test_nothing_stands_in_for_a_product_that_was_fused():
    @ct.kernel
    def kernel(x, out):
        t = ct.load(x, (0,), (2,))
        s = ct.gather(x, 1)
        by_constant = t * 7.0
        by_scalar = t * s
        by_tile = (t + 1.0) * ct.full((2,), 3.0, ct.float32)
        ct.store(out, (0,), (by_constant + 1.0) / (by_scalar + 1.0) / (by_tile + 1.0))

    assert shown_by(kernel, floats(2)) == [{"t": [1, 2]}, {"s": 2}, {"addf": [2, 3]}]


def test_each_form_of_assignment_names_its_own_value():
    @ct.kernel
    def kernel(x, out):
        t = ct.load(x, (0,), (2,))
        t += 1
        low, high = t - 1, t * 4
        alias = high
        pair = low + 5, low + 6
        first, second = pair
        old = ct.atomic_add(out, ct.arange(2, dtype=ct.int32), alias)
        total = (
            first + second + old
        )  # fmt: skip
        ct.scatter(x, ct.arange(2, dtype=ct.int32), high)
        ct.store(out, (0,), total)

    assert shown_by(kernel, ints(2)) == [
        {"t": [1, 2]},
        {"t": [2, 3]},
        {"low": [1, 2], "high": [8, 12]},
        {"addi": [6, 7], "addi_2": [7, 8]},
        {"stored": [8, 12], "old": [1, 2]},
        {"total": [14, 17]},
    ]


def test_a_helper_has_its_own_names():
    def twice(tile):
        doubled = tile + tile
        return doubled

    @ct.kernel
    def kernel(x, out):
        result = twice(ct.load(x, (0,), (2,)) + 1)
        ct.store(out, (0,), result)

    assert shown_by(kernel, ints(2)) == [{"addi": [2, 3]}, {"doubled": [4, 6]}]


def test_a_carried_variable_keeps_its_name_in_a_loop_that_is_split():
    @ct.kernel
    def kernel(x, out):
        total = ct.load(x, (0,), (2,))
        for i in range(3):
            if i < 1:
                total = total * 10
            total += i
        ct.store(out, (0,), total)

    totals = [tiles["total"] for tiles in shown_by(kernel, ints(2)) if "total" in tiles]
    assert totals == [[1, 2], [10, 20], [10, 20], [11, 21], [13, 23]]


def test_a_loop_on_one_line_and_a_variable_named_like_an_op():
    @ct.kernel
    def kernel(x, out):
        addi = ct.load(x, (0,), (2,))
        for _ in range(2): addi += 1  # fmt: skip  # noqa: E701
        ct.store(out, (0,), square(addi + 1))

    shown = [tiles for tiles in shown_by(kernel, ints(2)) if "muli" not in tiles]
    assert shown == [{"addi": [1, 2]}, {"addi": [2, 3]}, {"addi": [3, 4]}, {"addi_2": [4, 5]}]
