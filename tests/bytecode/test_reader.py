"""The quirks of other writers, and files that are wrong."""

import struct
import tracemalloc

import numpy as np
import pytest
from support import raw_bytecode as raw
from support.raw_bytecode import kernel, tile, varints

import tilery
from tilery import bytecode, ir
from tilery.limits import MAX_NESTING
from tilery.program import default_registry

I1, I32, F32, TF32, F64, TOKEN, FP4 = (bytes([tag]) for tag in (0, 3, 7, 8, 9, 17, 19))
CONSTANT, IF, LOOP, MAKE_TOKEN, PRINT, REDUCE, YIELD = 16, 50, 65, 68, 85, 88, 109
HUGE = 2**62


def read(data):
    return bytecode.read(data, default_registry())


def ops(data):
    return read(data).ops[-1].regions[0].ops


def constant(element, size, stored):
    data = kernel(varints(CONSTANT, 1, 0), types=[element, tile(0, size)], constants=[stored])
    return ops(data)[0].attributes["value"]


@pytest.mark.parametrize(
    ("element", "size", "stored", "expected"),
    [
        (I1, 4, b"\x01", [True, False, False, False]),
        (I1, 4, b"\xff", [True] * 4),
        (I1, 16, b"\x01", [True] * 16),
        (I1, 16, b"\x01\x80", [True] + [False] * 14 + [True]),
        (I1, 16, b"\x02", [False] * 16),
        (I1, 1, b"\xff", [True]),
        (TF32, 2, b"\x00\xfc\x01\x00\x00\x06", [1.0, -2.0]),
        (FP4, 2, b"\x07\x09", [6.0, -0.5]),
        (I32, 2, struct.pack("<i", -5), [-5, -5]),
    ],
)
def test_constants(element, size, stored, expected):
    """The i1 rows are what tileirdisasm 13.5 prints for these bytes."""
    assert constant(element, size, stored).array().astype(np.float64).tolist() == expected


def test_a_constant_of_equal_elements_is_a_splat():
    assert constant(F32, 4, struct.pack("<4f", 2, 2, 2, 2)).is_splat
    assert not constant(F32, 2, struct.pack("<2f", 0.0, -0.0)).is_splat


def test_a_negative_f64_identity_in_65_bits():
    identity = varints(2, 0, 0xFFF0000000000000 << 1)
    code = varints(REDUCE, 0, 0, 1) + identity + varints(0, 1, 1, 0, 1, YIELD, 0, 0)
    assert ops(kernel(code, types=[F64]))[0].attributes["identities"][0].array() == -np.inf


def test_julias_opcode_for_fpowi():
    data = kernel(varints(130, 1, 0, 1), types=[F32, tile(0), I32, tile(2)], parameters=[1, 3])
    assert ops(data)[0].name == "fpowi"


def test_rusts_layout():
    """Globals first, a padded function section, types before their parts, and no debug section."""
    sections = [
        (raw.GLOBALS, varints(1, 1, 1, 0, 0, 0, 0)),
        (raw.FUNCTIONS, varints(1, 0, 0, 2, 0, 3) + raw.RETURN + b"\xcb" * 7),
        (raw.CONSTANTS, raw.table([b"\4abcd"], "Q")),
        (raw.TYPES, raw.table([varints(16, 0, 0), tile(2, 1), I32])),
        (raw.STRINGS, raw.table([b"add_entry", b"g"])),
    ]
    assert tilery.load(raw.file(sections)).entries == ["add_entry"]


def test_print_has_an_unnumbered_token_in_the_first_version():
    code = varints(PRINT, 0, 0, 0, MAKE_TOKEN, 0, 60, 1, 0, 1, 0)
    printing, making, joining, _ = ops(kernel(code, types=[TOKEN], version=(13, 1)))
    assert [result.type for result in printing.results] == [ir.TOKEN]
    assert joining.inputs() == list(making.results)


def test_an_ops_position_is_its_byte_offset():
    data = kernel(varints(MAKE_TOKEN, 0), types=[TOKEN])
    assert [data[op.position] for op in ops(data)] == [MAKE_TOKEN, raw.RETURN[0]]


def test_every_truncation_is_refused_with_an_offset():
    data = kernel(varints(CONSTANT, 1, 0), types=[I32, tile(0)], constants=[b"abcd"])
    for size in range(len(data)):
        with pytest.raises(tilery.InvalidProgram, match="byte offset") as caught:
            read(data[:size])
        assert caught.value.offset <= size


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (kernel(version=(13, 6)), "version 13.6: tilery reads 13.1 to 13.5"),
        (kernel(version=(14, 0)), "version 14.0"),
        (kernel(version=(13, 0)), "version 13.0"),
        (kernel(tag=2), "version 13.3.2"),
        (kernel(tag=1), "preview feature"),
        (kernel(varints(16386)), "opcode 16386"),
        (kernel(varints(25)), "opcode 25"),
        (kernel().replace(varints(1, 0, 0, 2, 0), varints(1, 0, 0, 0, 0), 1), "device function"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unsupported(data, message):
    with pytest.raises(tilery.Unsupported, match=message):
        read(data)


def nested_loops(depth):
    return varints(LOOP, 0, 0, 1, 1, 0, 1) * depth + varints(10, 0, 0)


def pointer_chain(depth, order):
    types = [F32, *(varints(12, index) for index in range(depth))]
    return kernel(types=types, parameters=list(range(depth + 1))[::order])


def located(index, entries):
    """Entries 1 to 3 are a file, a subprogram and a location in it."""
    basics = [varints(2, 0, 0), varints(5, 1, 1, 0, 0, 0, 1), varints(4, 2, 0, 7, 0)]
    return kernel(debug=raw.debug_section([0, index], [*basics, *entries]))


def many_functions_of_one_wide_signature(count):
    functions = varints(count) + (varints(0, 1, 2, 0, 3) + raw.RETURN) * count
    types = raw.table([TOKEN, varints(16, count) + bytes(count + 1)])
    return raw.file([(raw.FUNCTIONS, functions), (raw.TYPES, types), (raw.STRINGS, raw.table([b"k"]))])


INVALID = {
    "magic number": b"\x7fELF" + bytes(60),
    "follow the end": kernel() + b"\0",
    "unknown section 9": raw.file([(9, b"")]),
    "string section occurs twice": raw.file([(raw.STRINGS, b"\0")] * 2),
    "not a power of two": raw.file([])[:-1] + varints(0x81, 0, 3, 0),
    "bytes of the string section cannot fit": raw.file([])[:-1] + varints(1, HUGE, 0),
    "strings cannot fit": raw.file([(raw.STRINGS, varints(HUGE))]),
    "functions cannot fit": raw.file([(raw.FUNCTIONS, varints(HUGE))]),
    "globals cannot fit": raw.file([(raw.GLOBALS, varints(HUGE))]),
    "results cannot fit": kernel(varints(IF, HUGE)),
    "operands cannot fit": kernel(varints(YIELD, 0, HUGE)),
    "ops cannot fit": kernel(varints(LOOP, 0, 0, 1, 1, 0, HUGE)),
    "axes cannot fit": kernel(types=[I32, varints(13, 0, HUGE)], parameters=[1]),
    "out of order": raw.file([(raw.STRINGS, raw.aligned(b"", "I", [0, 9]) + b"ab")]),
    "longer than 10 bytes": kernel(b"\x80" * 100_000),
    "there is no type 5": kernel(varints(MAKE_TOKEN, 5)),
    "there is no constant 0": kernel(varints(CONSTANT, 1, 0), types=[I32, tile(0)]),
    "unknown type tag 99": kernel(types=[b"\x63"], parameters=[0]),
    "contains itself": kernel(types=[varints(12, 0)], parameters=[0]),
    "cannot have a function type": kernel(types=[varints(16, 0, 0)], parameters=[0]),
    "expected a number or pointer": kernel(types=[TOKEN, tile(0)], parameters=[1]),
    "f4E2M1FN needs bytecode 13.3": kernel(types=[FP4], parameters=[0], version=(13, 2)),
    "'atan2' needs bytecode 13.2": kernel(varints(110), version=(13, 1)),
    "3 bytes does not fit": kernel(varints(CONSTANT, 1, 0), types=[I32, tile(0)], constants=[b"abc"]),
    "2 bytes does not fit": kernel(varints(CONSTANT, 1, 0), types=[I1, tile(0, HUGE)], constants=[b"ab"]),
    "value 0 is used where only 0": kernel(varints(YIELD, 0, 1, 0)),
    "unknown flags 0x2 on addf": kernel(varints(2, 0, 2), types=[F32]),
    "not a valid rounding": kernel(varints(2, 0, 0, 99), types=[F32]),
    "needs at least 3 operands": kernel(varints(41, 0, 0, 2)),
    "'yield' cannot have 1 results": kernel(varints(YIELD, 1, 0), types=[TOKEN]),
    "one block, not 2": kernel(varints(LOOP, 0, 0, 1, 2)),
    "cannot stand inside a function": kernel(varints(22)),
    "dictionary for each architecture": kernel(hints=varints(11, 1, 0, 3, 1)),
    "occurs twice": kernel(hints=varints(11, 2, 0, 10, 0, 0, 10, 0)),
    "does not fit in i32": kernel(hints=varints(11, 1, 0, 1, 0, 2**32), types=[I32]),
    "refers to itself": located(4, [varints(6, 3, 5), varints(6, 4, 3)]),
    "debug entry of a location": located(1, []),
    "fewer locations": kernel(debug=raw.debug_section([0], [b"\0"])),
    "rank limit": kernel(types=[I32, tile(0, *[1] * 1000)], parameters=[1]),
    "regions exceed the nesting limit": kernel(nested_loops(5000)),
    "attributes exceed the nesting limit": kernel(hints=varints(6, 1) * 5000),
    "types exceed the nesting limit": pointer_chain(5000, -1),
    "types exceed the nesting limit of": pointer_chain(5000, 1),
    "expansion limit": many_functions_of_one_wide_signature(5000),
    "repeated strings": kernel(varints(PRINT, 1, 0, 0, 1, 0) * 5000, types=[TOKEN], strings=[bytes(50_000)]),
}


@pytest.mark.parametrize("message", INVALID)
def test_invalid(message):
    with pytest.raises(tilery.InvalidProgram, match=message) as caught:
        read(INVALID[message])
    assert 0 <= caught.value.offset <= len(INVALID[message])


def test_a_splat_of_any_size_allocates_nothing():
    tracemalloc.start()
    try:
        assert constant(F32, HUGE, bytes(4)).is_splat
        assert tracemalloc.get_traced_memory()[1] < 1 << 20
    finally:
        tracemalloc.stop()


def test_the_deepest_nest_of_regions_is_read_and_written():
    module = read(kernel(nested_loops(MAX_NESTING - 1)))
    copy = read(bytecode.write(module, default_registry()))
    assert sum(op.name == "loop" for op in copy.ops[0].regions[0].walk()) == MAX_NESTING - 1


@pytest.mark.parametrize("callee_is_shared", [False, True])
def test_long_and_exponential_call_stacks_are_shortened(callee_is_shared):
    entries = [varints(6, index if callee_is_shared else 3, index) for index in range(3, 3000)]
    frames = list(ops(located(3000, entries))[0].location.frames())
    assert [frame.line for frame in frames] == [7] * MAX_NESTING
