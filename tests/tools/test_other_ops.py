"""Marks through the ops that cuTile does not emit, and through those of plugins."""

import numpy as np
import pytest
from support.checking import ints, reported, run_text, zeros

import tilery
from tilery.plugin import INT_TILE, POINTER_TILE, Family, Lanes, Operand, Result, ir

pytestmark = pytest.mark.usefixtures("whoever_declares_the_ops")
KIND = "undefined-value"


def view(name, size):
    tensor = "tensor_view<?xi32, strides=[1]>"
    tiles = f"partition_view<tile=({size}), {tensor}>"
    made = f"""%{name}t = make_tensor_view %{name}, shape = [%{name}n], strides = [1] : tile<i32> -> {tensor}
               %{name}v = make_partition_view %{name}t : {tiles}"""
    return made, tiles


def transform(statements, given, kept, plugins=(), grid=1):
    """Each block loads a tile of 4 from `given` elements as %x, and stores %r into `kept` elements."""
    (source, tiles), (target, _) = view("a", 4), view("b", 4)
    body = f"""{source}\n{target}
        %i, %j, %k = get_tile_block_id : tile<i32>
        %x, %t = load_view_tko weak %av[%i] : {tiles}, tile<i32> -> tile<4xi32>, token
        {statements}
        %u = store_view_tko weak %r, %bv[%i] : tile<4xi32>, {tiles}, tile<i32> -> token"""
    parameters = "%a: tile<ptr<i32>>, %an: tile<i32>, %b: tile<ptr<i32>>, %bn: tile<i32>"
    run_text(parameters, body, ints(given), given, out := zeros(kept), kept, plugins=plugins, grid=grid)
    return out.tolist()


def test_packing_keeps_elements_apart():
    statements = """%bytes = pack %x : tile<4xi32> -> tile<16xi8>
                    %r = unpack %bytes : tile<16xi8> -> tile<4xi32>"""
    assert transform(statements, 3, 3) == [1, 2, 3]
    reported(KIND, transform, statements, 3, 4)


def test_insert_replaces_marks():
    statements = """%part = iota : tile<2xi32>
                    %half = constant <i32: {}> : tile<i32>
                    %r = insert %part, %x[%half] : tile<2xi32>, tile<4xi32>"""
    assert transform(statements.format(1), 3, 4) == [1, 2, 0, 1]
    reported(KIND, transform, statements.format(0), 3, 4)


def test_a_masked_load_without_padding():
    statements = """%one = reshape %a : tile<ptr<i32>> -> tile<1xptr<i32>>
        %all = broadcast %one : tile<1xptr<i32>> -> tile<4xptr<i32>>
        %mask = constant <i1: [1, 1, 0, 1]> : tile<4xi1>
        %r, %t2 = load_ptr_tko weak %all, %mask : tile<4xptr<i32>>, tile<4xi1> -> tile<4xi32>, token"""
    assert transform(statements, 4, 2) == [1, 1]
    assert "index [2]" in reported(KIND, transform, statements, 4, 4).message


def test_more_origins_than_a_mark_has_bits():
    tiles = view("a", 4)[1]
    loads = "\n".join(
        f"%x{n}, %tx{n} = load_view_tko weak %av[%i] : {tiles}, tile<i32> -> tile<4xi32>, token"
        for n in range(70)
    )
    for n in 10, 40, 69:
        fault = reported(KIND, transform, f"{loads}\n%r = absi %x{n} : tile<4xi32>", 3, 4)
        named = [place.source_line().split(",")[0].strip() for _, place in fault.notes]
        assert f"%x{n}" in named and (len(named) == 1 or n > 60)


def plugin(run, **options):
    family = Family("example")
    fields = [Operand("source", INT_TILE), Operand("pointer", POINTER_TILE), Result("result", INT_TILE)]
    syntax = "$source, $pointer : shared_type($source $result), type($pointer)"
    family.declare("custom", fields, syntax=syntax, execute=lambda op: run, **options)
    return [family]


CUSTOM = """%one = reshape %b : tile<ptr<i32>> -> tile<1xptr<i32>>
            %all = broadcast %one : tile<1xptr<i32>> -> tile<4xptr<i32>>
            %r = custom %x, %all : tile<4xi32>, tile<4xptr<i32>>"""


def doubled(context, source, pointer):
    return source * 2


def shifted(context, source, pointer):
    return np.roll(source, 1, axis=-1) * (np.arange(4) > 0)


def test_by_default_one_undefined_element_spoils_its_own_block():
    assert transform(CUSTOM, 4, 4, plugin(doubled)) == [2, 4, 6, 8]
    assert reported(KIND, transform, CUSTOM, 7, 7, plugin(doubled), grid=2).block == (1, 0, 0)


def test_an_elementwise_op_is_exact():
    assert transform(CUSTOM, 3, 3, plugin(doubled, elementwise=True)) == [2, 4, 6]
    reported(KIND, transform, CUSTOM, 3, 4, plugin(doubled, elementwise=True))


@pytest.mark.parametrize("batched", [False, True])
def test_an_op_with_its_own_rule_is_exact(batched):
    def undefined(op, operands, marks):
        assert (marks[0].ndim > 1) == batched and operands[0].shape[-1] == 4
        return shifted(None, *marks)

    plugins = plugin(shifted, undefined=undefined, batched=batched)
    assert transform(CUSTOM, 7, 8, plugins, grid=2) == [0, 1, 2, 3, 0, 5, 6, 7]
    assert "load" in reported(KIND, transform, CUSTOM, 6, 8, plugins, grid=2).notes[0][0]


def test_a_rule_may_write_into_the_marks_that_it_gets():
    def undefined(op, operands, marks):
        marks[0][..., 3] = 0
        return marks[0]

    plugins = plugin(doubled, undefined=undefined, batched=True)
    assert transform(CUSTOM, 4, 4, plugins) == [2, 4, 6, 8]
    assert transform(CUSTOM, 3, 4, plugins) == [2, 4, 6, 0]


def test_a_rule_can_make_marks():
    plugins = plugin(doubled, undefined=lambda op, operands, marks: np.maximum(marks[0], operands[0] > 3))
    assert transform(CUSTOM, 4, 3, plugins) == [2, 4, 6]
    assert "`custom`" in reported(KIND, transform, CUSTOM, 4, 4, plugins).notes[0][0]


def test_a_broken_rule_is_the_plugin_s_error():
    with pytest.raises(tilery.PluginError, match="`undefined` rule of 'custom'"):
        transform(CUSTOM, 4, 4, plugin(doubled, undefined=lambda op, operands, marks: np.zeros(3)))


def test_the_accesses_of_a_plugin_are_checked():
    def stores(context, source, pointer):
        context.store(Lanes(ir.I32, (4,), pointer, offsets=np.arange(4)), source)
        return np.zeros_like(source)

    def loads(context, source, pointer):
        return context.load(Lanes(ir.I32, (4,), pointer, mask=np.arange(4) < 2))

    assert transform(CUSTOM, 4, 4, plugin(stores)) == [0] * 4
    assert "custom" in reported(KIND, transform, CUSTOM, 3, 4, plugin(stores)).location.source_line()
    reported("data-race", transform, CUSTOM, 8, 8, plugin(stores), grid=2)
    assert transform(CUSTOM, 4, 2, plugin(loads)) == [0, 0]
    reported(KIND, transform, CUSTOM, 4, 3, plugin(loads))
