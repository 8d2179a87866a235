"""Turning a case into a kernel and its arguments, the same for tilery and for a GPU.

A wanted tile is stored through an added parameter. Constants can likewise be loaded, so that a compiler
cannot fold away the op under test.
"""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, cast

import numpy as np

from tilery import bytecode, host_arrays, ir, text
from tilery.errors import InvalidProgram, Unsupported
from tilery.optests.case import MARK, Case, Directive
from tilery.optests.values import from_memory, parse_bits, to_memory
from tilery.plugin import Array
from tilery.program import Module, default_registry

_TEMPLATES = "<harness>"
_FIRST_CELL = {
    "load": "%first = constant <i32: 0> : tile<i32>",
    # Each block stores a row of its own.
    "store": """
        %x, %y, %z = get_tile_block_id : tile<i32>
        %nx, %ny, %nz = get_num_tile_blocks : tile<i32>
        %planes = muli %z, %ny : tile<i32>
        %row = addi %planes, %y : tile<i32>
        %rows = muli %row, %nx : tile<i32>
        %block = addi %rows, %x : tile<i32>
        %size = constant <i32: {count}> : tile<i32>
        %first = muli %block, %size : tile<i32>""",
}
_POINTERS = """
    %start = offset %buffer, %first : tile<ptr<{cell}>>, tile<i32> -> tile<ptr<{cell}>>
    %one = reshape %start : tile<ptr<{cell}>> -> tile<1xptr<{cell}>>
    %all = broadcast %one : tile<1xptr<{cell}>> -> {pointers}
    %steps = iota : tile<{count}xi32>
    %pointers = offset %all, %steps : {pointers}, tile<{count}xi32> -> {pointers}"""
_ACCESS = {
    "load": """
        %cells, %done = load_ptr_tko weak %pointers : {pointers} -> {cells}, token
        %flat = {unpack} %cells : {cells} -> {flat}
        %loaded = reshape %flat : {flat} -> {tile}""",
    "store": """
        %flat = reshape %tile : {tile} -> {flat}
        %cells = {pack} %flat : {flat} -> {cells}
        %done = store_ptr_tko weak %pointers, %cells : {pointers}, {cells} -> token""",
}


@dataclass
class Argument:
    element: ir.NumberType
    elements: list[int]
    """Their bits before the launch."""
    is_buffer: bool = True
    given: Directive | None = None
    want: Directive | None = None
    shape: tuple[int, ...] = ()
    """Of the wanted tile, if this argument receives one."""

    def fresh(self) -> Array | np.generic:
        cells = to_memory(self.elements, self.element)
        if not self.is_buffer:
            return cells[0]
        aligned = host_arrays.allocate(cells.nbytes)
        aligned[:] = cells.view(np.uint8)
        return aligned.view(cells.dtype)

    def elements_in(self, array: Any) -> list[int]:
        return from_memory(np.asarray(array), self.element)[: len(self.elements)]


class Harness:
    """`as_on_gpu` loads the constants, and drops places in the file so that comments change no byte."""

    def __init__(self, case: Case, as_on_gpu: bool = False) -> None:
        self.case = case
        self._registry = default_registry()
        self._body = text.parse(case.source, str(case.path), self._registry)
        entries = Module(self._body, self._registry).entries
        if len(entries) != 1:
            raise InvalidProgram(f"{case.path} must have one entry, not {len(entries)}")
        [self.entry] = entries
        self._region = self._body.symbols(ir.ENTRY)[self.entry].regions[0]
        self.own_ops = {*self._body.ops, *self._region.walk()}
        """Those that the case's author wrote and that are still there."""
        self._check_names()
        self.arguments = [self._parameter(value) for value in self._region.arguments]
        self._rewrite(load_constants=as_on_gpu and not case.keeps_constants)
        if as_on_gpu:
            for op in (*self._body.ops, *self._region.walk()):
                if op.location and op.location.file in (str(case.path), _TEMPLATES):
                    op.location = None

    def module(self) -> Module:
        return Module(self._body, self._registry)

    def encodings(self) -> dict[tuple[int, int], bytes]:
        """The kernel in each bytecode version that can express it, oldest first."""
        found = {}
        for version in bytecode.VERSIONS:
            with suppress(Unsupported):
                found[version] = bytecode.write(self._body, self._registry, version)
        return found

    def _check_names(self) -> None:
        parameters = {value.name for value in self._region.arguments}
        results = {value.name for op in self._region.ops for value in op.results}
        for name, directive in self.case.given.items():
            if name not in parameters:
                raise InvalidProgram(f"%{name} is not a parameter of the entry", directive.place)
        for name, directive in self.case.wants.items():
            if name not in parameters | results:
                raise InvalidProgram(f"%{name} is not defined at the entry's top level", directive.place)

    def _parameter(self, value: ir.Value) -> Argument:
        given, want = self.case.given.get(value.name or ""), self.case.wants.get(value.name or "")
        if given is None or not isinstance(value.type, ir.TileType):
            raise InvalidProgram(f"{self.case.path} needs '{MARK} given %{value.name}: ...'")
        element = value.tile.element
        is_buffer = isinstance(element, ir.PointerType)
        if isinstance(element, ir.PointerType):
            element = element.pointee if isinstance(element.pointee, ir.NumberType) else ir.I64
        with given.blamed():
            elements = [parse_bits(word, element) for word in given.words]
            if not elements or (len(elements) > 1 and not is_buffer):
                raise ValueError(f"%{value.name} takes {'at least ' * is_buffer}one value")
        return Argument(element, elements, is_buffer, given, want)

    def _rewrite(self, load_constants: bool) -> None:
        ops: list[ir.Op] = []
        for op in self._region.ops:
            if load_constants and op.name == "constant" and _fills_bytes(op.results[0].tile):
                self.own_ops.remove(op)
                ops += self._load(op.attributes["value"], op.results[0])
            else:
                ops.append(op)
            for value in op.results:
                if want := self.case.wants.get(value.name or ""):
                    ops += self._store(value, want)
        self._region.ops = ops

    def _load(self, constant: ir.Dense, result: ir.Value) -> list[ir.Op]:
        elements = np.frombuffer(constant.array().tobytes(), f"u{result.tile.dtype.itemsize}").tolist()
        self.arguments.append(Argument(cast(ir.NumberType, result.tile.element), elements))
        ops = self._access("load", result)
        ops[-1].results = (result,)
        return ops

    def _store(self, value: ir.Value, want: Directive) -> list[ir.Op]:
        tile = value.type
        if not (
            isinstance(tile, ir.TileType) and isinstance(tile.element, ir.NumberType) and _fills_bytes(tile)
        ):
            raise InvalidProgram(f"only whole bytes of numbers can be compared, not a {tile}", want.place)
        # A pattern that no case is likely to want shows where a block did not get this far.
        unwritten = 0 if tile.element is ir.I1 else 0x5555555555555555 >> (64 - tile.element.bits)
        elements = [unwritten] * (tile.size * math.prod(self.case.grid))
        self.arguments.append(Argument(tile.element, elements, want=want, shape=tile.shape))
        return self._access("store", value)

    def _access(self, kind: str, value: ir.Value) -> list[ir.Op]:
        """The ops that move `value` through a new parameter."""
        template = _template(kind, value.tile)
        buffer, stand_in = template.arguments
        copies: dict[Any, Any] = {None: None, buffer: replace(buffer), stand_in: value}
        self._region.arguments += (copies[buffer],)
        ops = []
        for op in template.ops[:-1]:
            copies.update((result, replace(result)) for result in op.results)
            operands = {name: copies[operand] for name, operand in op.operands.items()}
            ops.append(replace(op, operands=operands, results=tuple(copies[result] for result in op.results)))
        return ops


@cache
def _template(kind: str, tile: ir.TileType) -> ir.Region:
    packed = tile.element.bits == 4
    cell, count = (ir.I8, tile.size // 2) if packed else (tile.element, tile.size)
    body = (_FIRST_CELL[kind] + _POINTERS + _ACCESS[kind]).format(
        tile=tile,
        flat=ir.TileType((tile.size,), tile.element),
        cell=cell,
        count=count,
        cells=ir.TileType((count,), cell),
        pointers=ir.TileType((count,), ir.PointerType(cell)),
        pack="pack" if packed else "reshape",
        unpack="unpack" if packed else "reshape",
    )
    source = f"entry @{kind}(%buffer: tile<ptr<{cell}>>, %tile: {tile}) {{ {body} return }}"
    return text.parse(source, _TEMPLATES, default_registry()).ops[0].regions[0]


def _fills_bytes(tile: ir.TileType) -> bool:
    return tile.size * tile.element.bits % 8 == 0
