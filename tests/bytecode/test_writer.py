"""Writing: nothing is lost, NVIDIA's tools accept it, and what cannot be written is refused by name."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.structure import structure

import tilery
from parity.gpu import bundles
from tilery import bytecode, ir
from tilery.bytecode import elements
from tilery.plugin import TILE, Attribute, Family, Kind, Operand, Result

SAMPLE = Path(__file__).with_name("everything.mlir")
try:
    DISASSEMBLER = bundles.find_tool("tileirdisasm")
except bundles.Unavailable:
    DISASSEMBLER = None


def write(module, version=None):
    return bytecode.write(module.body, module.registry, version)


def entry(body, parameters="%f: tile<f32>, %i: tile<i32>, %p: tile<ptr<f32>>", hints=""):
    return f"entry @k({parameters}) {hints} {{\n{body}\nreturn\n}}"


@pytest.mark.parametrize("version", bytecode.VERSIONS[2:])
def test_a_module_survives_with_its_locations(version):
    module = tilery.load(SAMPLE)
    data = write(module, version)
    copy = tilery.load(data)
    assert structure(copy.body) == structure(module.body)
    for name in module.entries:
        before, after = (m.body.symbols("entry")[name].regions[0].walk() for m in (module, copy))
        assert [str(op.location) for op in after] == [str(op.location) for op in before]
    assert copy.body.version == version
    assert bytes(copy) == data


@pytest.mark.skipif(DISASSEMBLER is None, reason="needs tileirdisasm")
@pytest.mark.parametrize("version", bytecode.VERSIONS[2:])
def test_nvidias_disassembler_reads_the_same_module(version, tmp_path):
    module = tilery.load(SAMPLE)
    (tmp_path / "k.tileirbc").write_bytes(write(module, version))
    text = subprocess.run([DISASSEMBLER, tmp_path / "k.tileirbc"], capture_output=True, check=True).stdout
    assert structure(tilery.load(text.decode()).body) == structure(module.body)


def test_a_long_i1_constant_survives_both_formats():
    values = ", ".join("true" if n % 3 else "false" for n in range(256))
    module = tilery.load(entry(f"%c = constant <i1: [{values}]> : tile<256xi1>"))
    for copy in (str(module), bytes(module)):
        assert structure(tilery.load(copy).body) == structure(module.body)


def test_text_is_written_as_the_newest_version():
    assert tilery.load(bytes(tilery.load(entry("")))).body.version == bytecode.VERSIONS[-1]


def test_the_producer_is_kept():
    module = tilery.load(entry(""))
    module.body.producer = "a front end"
    assert tilery.load(write(module)).body.producer == "a front end"
    with pytest.raises(tilery.Unsupported, match=r"producer needs bytecode 13\.3"):
        write(module, (13, 2))


TOO_NEW = {
    "'atan2'": (2, entry("%r = atan2 %f, %f : tile<f32>")),
    "'rounding_mode' on 'tanh'": (2, entry("%r = tanh %f rounding<approx> : tile<f32>")),
    "'unsignedCmp' on 'for'": (2, entry("for unsigned %n in (%i to %i, step %i) : tile<i32> { continue }")),
    "the operand 'token' of 'print_tko'": (
        2,
        entry('%t = make_token : token\n%u = print_tko "x" token = %t -> token'),
    ),
    "using the result 'result_token' of 'print_tko'": (
        2,
        entry('%t = print_tko "x" -> token\n%u = join_tokens %t, %t : token'),
    ),
    "f4E2M1FN": (3, entry("%c = constant <f4E2M1FN: 1.0> : tile<2xf4E2M1FN>")),
    "a private or constant global": (3, "global constant @g <i32: 0> : tile<1xi32>"),
    "the hint key 'default'": (3, entry("", hints="optimization_hints=<default = {occupancy = 2}>")),
    "'nearest_away'": (4, entry("%r = ftof %f rounding<nearest_away> : tile<f32> -> tile<tf32>")),
    "multicast>>": (5, entry("", "%p: tile<ptr<f32, #cuda_tile.ptr_attr<multicast>>>")),
}


@pytest.mark.parametrize("what", TOO_NEW)
def test_what_a_version_cannot_express_is_refused(what):
    minor, text = TOO_NEW[what]
    module = tilery.load(text)
    assert structure(tilery.load(write(module, (13, minor))).body) == structure(module.body)
    with pytest.raises(tilery.Unsupported, match=f"{what} needs bytecode 13.{minor}") as caught:
        write(module, (13, minor - 1))
    assert caught.value.location.line >= 1


def test_an_empty_default_hint_does_not_need_a_recent_version():
    module = tilery.load(entry("", hints="optimization_hints=<default = {}, sm_90 = {}>"))
    (old,) = tilery.load(write(module, (13, 1))).body.ops
    assert old.attributes["optimization_hints"] == {"sm_90": {}}


def test_an_unknown_version_is_refused():
    with pytest.raises(tilery.Unsupported, match=r"version 13\.9"):
        write(tilery.load(entry("")), (13, 9))


def plugin_with(opcode):
    family = Family("mine")
    fields = [Operand("x", TILE), Attribute("times", Kind.INT), Result("y", TILE)]
    syntax = "$x by $times : shared_type($x $y)"
    family.declare("mine.scale", fields, syntax=syntax, opcode=opcode, execute=lambda op: None)
    return family


def test_an_op_without_an_opcode_is_refused_by_name():
    module = tilery.load(entry("%r = mine.scale %f by 3 : tile<f32>"), plugins=[plugin_with(None)])
    with pytest.raises(tilery.Unsupported, match=r"2:\d+: 'mine.scale' of plugin 'mine' has no opcode"):
        bytes(module)


def test_a_plugins_opcode_needs_no_codec():
    plugins = [plugin_with(9000)]
    module = tilery.load(entry("%r = mine.scale %f by -3 : tile<f32>"), plugins=plugins)
    assert structure(tilery.load(bytes(module), plugins=plugins).body) == structure(module.body)
    with pytest.raises(tilery.Unsupported, match="opcode 9000"):
        tilery.load(bytes(module))


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.sampled_from(list(ir.NUMBER_TYPES.values())), st.sampled_from([1, 2, 4, 8, 16, 64]), st.data())
def test_constants_survive(number, count, data):
    patterns = st.lists(st.integers(0, 2 ** ir.value_bits(number) - 1), min_size=count, max_size=count)
    held = b"".join(elements.scalar_from_bits(number, bits).data for bits in data.draw(patterns))
    dense = ir.Dense(ir.TileType((count,), number), held)
    copy = ir.Dense(dense.type, elements.decode(elements.encode(dense), number, count))
    assert np.ascontiguousarray(copy.array()).tobytes() == held
