import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.snippets import KERNELS, first_op, kernel
from support.structure import structure

import tilery
from tilery import ir, text
from tilery.bytecode import elements
from tilery.program import default_registry

STORED_TYPES = [number for number in ir.NUMBER_TYPES.values() if number is not ir.I4]


def test_the_sample_has_every_built_in_op():
    registry = default_registry()
    built_in = {name for name, plugin in registry.plugin_of.items() if plugin.startswith("tilery.ops.")}
    used = {op.name for op in ir.Region(ops=tilery.load("\n".join(KERNELS)).body.ops).walk()}
    assert built_in - used == {"module"}


@pytest.mark.parametrize("source", KERNELS, ids=lambda source: re.search(r"entry @(\w+)", source)[1])
def test_text_is_printed_as_it_was_written(source):
    def plain(text):
        return re.sub(r"-?\d+\.\d+(e[-+]\d+)?", lambda number: str(float(number[0])), text).strip()

    assert plain(str(tilery.load(source))) == plain(source)


def test_what_surrounds_the_ops_is_kept():
    source = """cuda_tile.module @"my module" attributes {producer = "me"} {
  entry @k(%a: tile<i32> {my.note = "n"}, %b: tile<i32>) optimization_hints=<sm_90 = {latency = 2147483647}> {
    return
  }
}
"""
    assert str(tilery.load(source)) == source


def test_boolean_padding_is_not_printed_as_a_mask():
    module = tilery.load(
        kernel("""%q = ptr_to_ptr %p : tile<ptr<f32>> -> tile<ptr<i1>>
          %y, %t = "cuda_tile.load_ptr_tko"(%q, %c) <{memory_ordering_semantics = 0 : i32,
            operandSegmentSizes = array<i32: 1, 0, 1, 0>}>
            : (tile<ptr<i1>>, tile<i1>) -> (tile<i1>, token)""")
    )
    assert structure(tilery.load(str(module)).body) == structure(module.body)


def test_locations_on_request():
    module = tilery.load(kernel('%y = negf %x : tile<f32> loc(callsite("a.py":1:2 at "b.py":3:4))'))
    printed = text.render(module.body, module.registry, locations=True)
    assert 'loc(callsite("a.py":1:2 at "b.py":3:4))' in printed
    assert "loc" not in str(module)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.sampled_from(STORED_TYPES), st.sampled_from([2, 4, 128]), st.randoms(use_true_random=True))
def test_every_bit_of_a_constant_survives(number, count, random):
    bits = [random.getrandbits(ir.value_bits(number)) for _ in range(count)]
    source = kernel(f"%y = constant <{number}: [{', '.join(map(hex, bits))}]> : tile<{count}x{number}>")
    value = tilery.load(str(tilery.load(source))).body.ops[0].regions[0].ops[0].attributes["value"]
    assert value.array().tobytes() == b"".join(elements.scalar_from_bits(number, b).data for b in bits)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.binary(max_size=12))
def test_every_byte_of_a_string_survives(data):
    escaped = "".join(f"\\{byte:02x}" for byte in data)
    line = str(tilery.load(kernel(f'assert %c, "{escaped}" : tile<i1>'))).split("\n")[1]
    assert line.isascii()
    assert first_op(line).attributes["message"].encode(errors="surrogateescape") == data
