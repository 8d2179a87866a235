import io

import pytest
from support.checking import floats, ints, reported, run_text, zeros
from support.kernels import ct, line_of, run

import tilery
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
        ("square", {"tile": [5, 6, 7, 8]}),
        ("square", {"returned": [25, 36, 49, 64]}),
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


def test_a_product_that_was_fused_is_shown():
    @ct.kernel
    def kernel(x, out):
        t = ct.load(x, (0,), (2,))
        s = ct.gather(x, 1)
        by_constant = t * 7.0
        by_scalar = t * s
        by_tile = (t + 1.0) * ct.full((2,), 3.0, ct.float32)
        ct.store(out, (0,), (by_constant + 1.0) / (by_scalar + 1.0) / (by_tile + 1.0))

    assert shown_by(kernel, floats(2)) == [
        {"t": [1, 2]},
        {"s": 2},
        {"by_constant": [7, 14]},
        {"by_scalar": [2, 4]},
        {"by_tile": [6, 9]},
    ]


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
        {"alias": [8, 12]},
        {"pair[0]": [6, 7], "pair[1]": [7, 8]},
        {"first": [6, 7], "second": [7, 8]},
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

    assert shown_by(kernel, ints(2)) == [
        {"tile": [2, 3]},
        {"doubled": [4, 6]},
        {"returned": [4, 6]},
        {"result": [4, 6]},
    ]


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


def test_counters_conditions_constants_and_unsigned_tiles():
    @ct.kernel
    def kernel(x, out):
        size = 2
        t = (ct.load(x, (0,), (size,)) * 100).astype(ct.uint8)
        for j in range(2): t += 1  # fmt: skip  # noqa: B007, E701
        if ct.bid(0) > 0:
            return
        ct.store(out, (0,), t.astype(ct.int32))

    assert shown_by(kernel, ints(2)) == [
        {"size": 2},
        {"t": [100, 200]},
        {"j": 0},
        {"t": [101, 201]},
        {"j": 1},
        {"t": [102, 202]},
        {"condition": False},
    ]


def test_bytecode_is_traced_by_the_ops_of_each_line():
    shown_by(powers, ints(4))
    module = next(iter(powers._on_tilery.modules.values()))
    x = ints(8)
    with trace([1], (steps := []).append):
        tilery.launch(module.origin.bytecode, (2,), [x, 8, 1, x.copy(), 8, 1])
    assert [step.tiles["muli"].tolist() for step in steps if "muli" in step.tiles] == [[25, 36, 49, 64]]
