"""Every elementwise op, in every type and with every attribute, has the interpreter's bits in native code."""

import itertools
import zlib

import numpy as np
import pytest

import tilery
from parity.random_kernels import differing
from tilery import ir
from tilery.plugin import Enum, numerics
from tilery.program import default_registry

SPECS = {name: spec for name, spec in default_registry().specs.items() if spec.elementwise and spec.lower}
del SPECS["offset"], SPECS["ptr_to_ptr"], SPECS["int_to_ptr"]  # these make pointers
TILES = [ir.TileType((16,), each) for each in ir.NUMBER_TYPES.values() if each.bits != 4]
BLOCKS = 512


def variants(spec):
    fields = [*spec.operands, *spec.results]
    choices = [
        each.kind.allowed or each.kind.cases if isinstance(each.kind, Enum) else (False, True)
        for each in spec.attributes
    ]
    for types in itertools.product(*[filter(each.constraint.accepts, TILES) for each in fields]):
        values = [ir.Value(each) for each in types]
        operands = {each.name: value for each, value in zip(spec.operands, values)}
        for chosen in itertools.product(*choices):
            attributes = {each.name: value for each, value in zip(spec.attributes, chosen)}
            op = ir.Op(spec.name, operands, attributes, (values[-1],))
            if not any(rule(op) for rule in spec.rules):
                yield op


def module_of(op):
    """A kernel that loads each operand and stores the result."""
    elements = [value.tile.element for value in (*op.inputs(), *op.results)]
    lines = ["%x, %y, %z = get_tile_block_id : tile<i32>"]
    for n, element in enumerate(elements):
        tensor = f"tensor_view<{16 * BLOCKS}x{element}, strides=[1]>"
        view, tile = f"partition_view<tile=(16), {tensor}>", f"tile<16x{element}>"
        lines += [
            f"%tensor{n} = make_tensor_view %p{n}, shape = [{16 * BLOCKS}], strides = [1] : {tensor}",
            f"%view{n} = make_partition_view %tensor{n} : {view}",
            f"%v{n}, %t{n} = load_view_tko weak %view{n}[%x] : {view}, tile<i32> -> {tile}, token",
        ]
    lines.append(f"store_view_tko weak %v{n}, %view{n}[%x] : {tile}, {view}, tile<i32> -> token")
    parameters = ", ".join(f"%p{n}: tile<ptr<{element}>>" for n, element in enumerate(elements))
    body = tilery.load(f"entry @k({parameters}) {{\n{chr(10).join(lines)}\n}}").body
    ops = body.ops[0].regions[0].ops
    loads = ops[3:-2:3]
    operands = {name: load.results[0] for name, load in zip(op.operands, loads)}
    ops[-3] = ir.Op(op.name, operands, op.attributes, loads[-1].results[:1])
    return tilery.Module(body, default_registry())


def edges(element):
    if element is ir.I1:
        return np.array([False, True])
    bits = 8 * element.dtype.itemsize
    top = 1 << bits - 1
    patterns = [0, 1, 2, 3, bits - 1, bits, top - 1, top, top + 1, 2 * top - 2, 2 * top - 1]
    found = np.array(patterns, f"u{bits // 8}").view(element.dtype)
    if not element.is_float:
        return found
    form = numerics.FORMATS[element.name]
    least = 2.0**form.min_exponent
    numbers = np.array([0.5, 1, 2.5, 88.7, 2.0**31, least, least / 2, form.largest, np.inf])
    return np.concatenate([found, numerics.convert(np.concatenate([numbers, -numbers]), form)])


def operands_for(elements, random):
    """All pairs of edge values, then small numbers, then random bits."""
    arrays = []
    for position, element in enumerate(elements):
        size, special = 16 * BLOCKS, edges(element)
        array = random.integers(0, 2 if element is ir.I1 else 256, size * element.dtype.itemsize, np.uint8)
        array, small = array.view(element.dtype), random.normal(0, 8, size // 4)
        array[: size // 4] = np.resize(special.repeat(29**position if position < 2 else 7), size // 4)
        if element is not ir.I1:
            form = numerics.FORMATS.get(element.name)
            array[size // 4 : size // 2] = numerics.convert(small, form) if form else small
        arrays.append(array)
    return arrays


@pytest.mark.parametrize("name", SPECS)
def test_same_bits(name, native, monkeypatch):
    random = np.random.default_rng(zlib.crc32(name.encode()))
    for op in variants(SPECS[name]):
        results = []
        with np.errstate(all="ignore"):
            module, inputs = module_of(op), operands_for([each.tile.element for each in op.inputs()], random)
        for tier in "always", "never":
            monkeypatch.setenv("TILERY_NATIVE", tier)
            results.append(np.zeros(16 * BLOCKS, op.results[0].tile.dtype))
            tilery.launch(module, (BLOCKS,), [*inputs, results[-1]])
        wrong = np.flatnonzero(differing(*results))[:3]
        assert not len(wrong), f"{module}\n{[each[wrong] for each in (*inputs, *results)]}"
    assert native["finished"] and not native["began"]
