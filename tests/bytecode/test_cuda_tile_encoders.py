"""The reader against an independent writer: the encoders of the installed cuda-tile."""

import inspect
import random
import re
import struct
import typing

import pytest
from support.structure import structure

from tilery import bytecode, ir
from tilery.plugin import Enum, Kind, Operand
from tilery.program import default_registry

pytest.importorskip("cuda.tile", minversion="1.9")

from cuda.tile._bytecode import attribute, encodings, version, writer
from cuda.tile._bytecode.debug_info import MISSING_DEBUG_ATTR_ID
from cuda.tile._bytecode.type import PaddingValue, PtrAttr, SimpleType

REGISTRY = default_registry()
RELEASED = [
    (13, int(minor)) for minor in re.findall(r"V_13_(\d+)", inspect.getsource(version).split("# dev only")[0])
]
UNRELEASED = (99, 0)
ABBREVIATIONS = {"no_signed_wrap": "nsw", "no_unsigned_wrap": "nuw", "no_wrap": "nw"}
PARAMETERS = 200  # enough for value numbers of two bytes


def arrival(line):
    """The version in the comment on a line of an encoder's signature."""
    if match := re.search(r"# since 13\.(\d+)", line):
        return 13, int(match[1])
    return UNRELEASED if "# preview" in line else (13, 1)


class Encoder:
    def __init__(self, function):
        self.function = function
        source = inspect.getsource(function)
        lines = source.splitlines()
        self.opcode = int(re.search(r"encode_varint\((\d+), _buf\)", source)[1])
        self.since = arrival(lines[0])
        annotated = list(inspect.signature(function).parameters.values())[1:]
        self.parameters = [(p.name, p.annotation, arrival(line)) for p, line in zip(annotated, lines[2:])]


ENCODERS = [Encoder(f) for name, f in vars(encodings).items() if re.fullmatch(r"encode_\w+Op", name)]
RELEASED_ENCODERS = [encoder for encoder in ENCODERS if encoder.since in RELEASED]
IN_FUNCTIONS = [
    e for e in RELEASED_ENCODERS if not re.search("_(Module|Entry|Global)Op", e.function.__name__)
]


def write_module(target, build):
    data = bytearray()
    with writer.write_bytecode(1, data, version.BytecodeVersion[f"V_{target[0]}_{target[1]}"]) as out:
        build(out)
    return bytes(data)


def read_both_ways(data):
    """What the reader finds, after showing that the writer keeps all of it."""
    module = bytecode.read(data, REGISTRY)
    assert structure(bytecode.read(bytecode.write(module, REGISTRY), REGISTRY)) == structure(module)
    return module


def test_every_released_version_is_supported():
    assert list(bytecode.VERSIONS) == RELEASED


def test_the_registry_covers_every_released_opcode():
    built_in = {
        opcode: spec.since
        for opcode, spec in REGISTRY.opcodes.items()
        if REGISTRY.plugin_of[spec.name].startswith("tilery.ops.")
    }
    released = {encoder.opcode: encoder.since for encoder in RELEASED_ENCODERS}
    assert len(released) >= 108
    assert {opcode: built_in.get(opcode) for opcode in released} == released


class Call:
    """Random arguments for an encoder, and what the reader should make of each."""

    def __init__(self, encoder, target, types, values, rng):
        self.spec = REGISTRY.opcodes[encoder.opcode]
        self.target, self.types, self.values, self.rng = target, types, values, rng
        self.arguments, self.results, self.expected = {}, [], {}
        operands = list(self.spec.operands)
        attributes = {field.name.rstrip("_"): field for field in self.spec.attributes}
        for name, annotation, since in encoder.parameters:
            if "TypeId" in str(annotation):
                self.arguments[name] = self.result(annotation, since <= target)
            elif since not in RELEASED:
                self.arguments[name] = annotation.SATURATE
            else:
                field = operands.pop(0) if "Value" in str(annotation) else attributes.pop(name.rstrip("_"))
                assert max(field.since, encoder.since) == max(since, encoder.since), name
                make = self.operand if isinstance(field, Operand) else self.attribute
                self.arguments[name], self.expected[field.name] = make(field, annotation, since <= target)
        assert not operands and not attributes

    def result(self, annotation, exists):
        if not exists:
            self.results.append(ir.TOKEN)
            return None
        many = "Sequence" in str(annotation)
        sizes = [2 ** self.rng.randrange(8) for _ in range(self.rng.randrange(3) if many else 1)]
        self.results += [ir.TileType((size,), ir.I32) for size in sizes]
        ids = [self.types.tile(self.types.I32, [size]) for size in sizes]
        return ids if many else ids[0]

    def operand(self, field, annotation, exists):
        if "Sequence" in str(annotation):
            numbers = tuple(self.rng.sample(range(PARAMETERS), self.rng.randrange(4)))
            return [self.values[number] for number in numbers], numbers
        if not exists or ("Optional" in str(annotation) and self.rng.random() < 0.5):
            return None, None
        number = self.rng.randrange(PARAMETERS)
        return self.values[number], number

    def attribute(self, field, annotation, exists):
        if "Optional" in str(annotation):
            if self.rng.random() < 0.5:
                return None, None
            annotation = typing.get_args(annotation)[0]
        if isinstance(field.kind, Enum):
            assert len(field.kind.cases) == len(annotation)
            cases = [case for case in field.kind.cases if case != "nearest_away" or self.target >= (13, 4)]
            index = field.kind.cases.index(self.rng.choice(cases) if exists else field.default)
            theirs, ours = list(annotation)[index], field.kind.cases[index]
            assert theirs.name.lower() == ABBREVIATIONS.get(ours, ours)
            return theirs, ours
        truth = exists and self.rng.random() < 0.5
        bools = tuple(truth and axis == 1 for axis, _ in enumerate(self.arguments.get("index", ())))
        hints = attribute.make_load_store_hints({"sm_90": attribute.LoadStoreHints(3, allow_tma=False)})
        return {
            Kind.FLAG: (truth, truth),
            Kind.BOOL: (truth, truth),
            Kind.INT: (300, 300),
            Kind.STRING: ("größe %d\n", "größe %d\n"),
            Kind.SYMBOL: ("table", "table"),
            Kind.INTS: ([2, 0, 1], (2, 0, 1)),
            Kind.BOOLS: (bools, bools if any(bools) else ()),
            Kind.DENSE: (b"\x07\0\0\0", self.results and ir.Dense(self.results[0], b"\x07\0\0\0")),
            Kind.ARRAY: ([attribute.Integer.create_i32(-1)], (ir.Scalar(ir.I32, b"\xff" * 4),)),
            Kind.PREDICATE: self.rng.choice(
                [
                    (attribute.DivBy(2**40, 4, 1), ir.DivBy(2**40, 4, 1)),
                    (attribute.Bounded(-(2**63), None), ir.Bounded(-(2**63), None)),
                    (attribute.Bounded(None, 2**63 - 1), ir.Bounded(None, 2**63 - 1)),
                ]
            ),
            Kind.HINTS: (hints, {"sm_90": {"allow_tma": False, "latency": ir.Scalar(ir.I32, b"\3\0\0\0")}}),
        }[field.kind]


@pytest.mark.parametrize("encoder", IN_FUNCTIONS, ids=lambda encoder: encoder.function.__name__)
def test_every_field_of_every_op_in_every_version(encoder):
    for target in RELEASED[RELEASED.index(encoder.since) :]:
        calls = []

        def build(out, target=target, calls=calls):
            types, rng = out.type_table, random.Random(encoder.opcode)
            scalar = types.tile(types.I32, [])
            with out.function("k", [scalar] * PARAMETERS, [], True, {}, MISSING_DEBUG_ATTR_ID) as function:
                for _ in range(8):
                    calls.append(Call(encoder, target, types, function.parameters, rng))
                    nested = encoder.function(function.code_builder, **calls[-1].arguments)
                    for _ in calls[-1].spec.regions:
                        with nested.new_block([scalar]) as arguments:
                            encodings.encode_YieldOp(function.code_builder, arguments)
                    if calls[-1].spec.regions:
                        nested.done()

        (body,) = read_both_ways(write_module(target, build)).ops[0].regions
        number = {value: index for index, value in enumerate(body.arguments)}
        for op, call in zip(body.ops, calls, strict=True):
            operands = {
                name: tuple(map(number.get, given)) if isinstance(given, tuple) else number.get(given)
                for name, given in op.operands.items()
            }
            assert op.name == call.spec.name
            assert operands | op.attributes == call.expected
            assert list(op.attributes) == [field.name for field in call.spec.attributes]
            assert [result.type for result in op.results] == call.results
            assert all(region.ops[0].inputs() == list(region.arguments) for region in op.regions)


@pytest.mark.parametrize("target", RELEASED)
def test_every_type(target):
    expected = []

    def build(out):
        table, ids = out.type_table, []

        def add(since, spelling, make):
            if target >= (13, since):
                expected.append(spelling)
                ids.append(make())

        late = {"f8E8M0FNU": 2, "f4E2M1FN": 3, "i4": 3, "f8E5M3FNU": 4}
        for name, number in ir.NUMBER_TYPES.items():
            element = SimpleType[name.upper()]
            add(
                late.get(name, 1),
                f"tile<2x4x{number}>",
                lambda e=element: table.tile(table.simple(e), [2, 4]),
            )
        view = table.tensor_view(table.F32, [-(2**63), 8], [8, 1], PtrAttr.Missing)
        tensor = "tensor_view<?x8xf32, strides=[8,1]>"
        add(1, "token", lambda: table.Token)
        add(1, "tile<ptr<f32>>", lambda: table.tile(table.pointer(table.F32, PtrAttr.Missing), []))
        add(
            4,
            "tile<ptr<f32, <none>>>",
            lambda: table.tile(table.pointer(table.F32, PtrAttr.Default), []),
        )
        add(
            5,
            "tensor_view<4xf32, strides=[1], #cuda_tile.ptr_attr<multicast>>",
            lambda: table.tensor_view(table.F32, [4], [1], PtrAttr.Multicast),
        )
        add(
            1,
            f"partition_view<tile=(2x4), {tensor}>",
            lambda: table.partition_view([2, 4], view, [0, 1], PaddingValue.Missing),
        )
        add(
            1,
            f"partition_view<tile=(2x4), padding_value = neg_inf, {tensor}, dim_map=[1, 0]>",
            lambda: table.partition_view([2, 4], view, [1, 0], PaddingValue.NegInf),
        )
        add(
            3,
            f"strided_view<tile=(2x4), traversal_strides=[1,3], padding_value = nan, {tensor}>",
            lambda: table.strided_view([2, 4], [1, 3], view, [0, 1], PaddingValue.Nan),
        )
        add(
            3,
            f"gather_scatter_view<tile=(2x4), padding_value = zero, {tensor}, sparse_dim=1>",
            lambda: table.gather_scatter_view([2, 4], view, 1, PaddingValue.Zero),
        )
        with out.function("k", ids, [], True, {}, MISSING_DEBUG_ATTR_ID):
            pass

    (body,) = read_both_ways(write_module(target, build)).ops[0].regions
    assert [str(parameter.type) for parameter in body.arguments] == expected


@pytest.mark.parametrize("target", RELEASED)
def test_globals_hints_and_call_stacks(target):
    marked = target >= (13, 3)

    def build(out):
        types, debug = out.type_table, out.debug_attr_table
        visibility = encodings.SymbolVisibility.Private if marked else encodings.SymbolVisibility.Public
        out.global_section.define_global(
            "g", types.tile(types.I32, [2]), b"abcdefgh", 256, marked, visibility
        )
        file = debug.file("model.py", "/project")
        kernel = debug.subprogram(file, 10, "kernel", "k", debug.compile_unit(file), 10)
        helper = debug.subprogram(file, 1, "helper", "helper_1", debug.compile_unit(file), 1)
        inside = debug.loc(debug.lexical_block(helper, file, 2, 0), "model.py", 3, 8)
        hints = {"sm_90": attribute.EntryHints(occupancy=2)}
        with out.function(
            "k", [], [], True, hints, debug.loc(kernel, "/project/model.py", 10, 0)
        ) as function:
            code = function.code_builder
            with code.debug_attr(debug.call_site(inside, debug.loc(kernel, "/project/model.py", 12, 4))):
                encodings.encode_MakeTokenOp(code, types.Token)
            encodings.encode_ReturnOp(code, [])

    module = read_both_ways(write_module(target, build))
    table, entry = module.ops
    assert module.version == target
    assert table.attributes == {
        "sym_name": "g",
        "value": ir.Dense(ir.TileType((2,), ir.I32), b"abcdefgh"),
        "alignment": 256,
        "constant": marked,
        "symbol_visibility": "private" if marked else "public",
    }
    assert entry.attributes["optimization_hints"] == {"sm_90": {"occupancy": ir.Scalar(ir.I32, b"\2\0\0\0")}}
    assert entry.location == ir.Location("/project/model.py", 10, 0, "kernel")
    call = ir.Location("/project/model.py", 12, 4, "kernel")
    expected = [ir.Location("/project/model.py", 3, 8, "helper", call), None]
    for copy in (module, bytecode.read(bytecode.write(module, REGISTRY), REGISTRY)):
        assert [op.location for op in copy.ops[1].regions[0].ops] == expected


@pytest.mark.parametrize(
    ("name", "bits", "data"),
    [
        ("f64", 0xFFF0000000000000, struct.pack("<d", -float("inf"))),
        ("f32", 0xBF800000, struct.pack("<f", -1)),
        ("tf32", 0xBFC00000 >> 13, struct.pack("<f", -1.5)),
        ("bf16", 0xFF80, b"\x80\xff"),
        ("f8E5M2", 0xFC, b"\xfc"),
        ("f4E2M1FN", 0xF, b"\x0f"),
    ],
)
def test_float_identities(name, bits, data):
    def build(out):
        identity = attribute.Float(bits, SimpleType[name.upper()], out.type_table)
        with out.function("k", [], [], True, {}, MISSING_DEBUG_ATTR_ID) as function:
            nested = encodings.encode_ReduceOp(function.code_builder, [], [], 0, [identity])
            with nested.new_block([]):
                encodings.encode_YieldOp(function.code_builder, [])

    (op,) = read_both_ways(write_module(RELEASED[-1], build)).ops[0].regions[0].ops
    assert op.attributes["identities"] == (ir.Scalar(ir.NUMBER_TYPES[name], data),)
