"""How a launch's numbers reach native code: as the grid, a word for each parameter, the size of each array,
and the addresses of the directory and of routines."""

from __future__ import annotations

import struct
from typing import NamedTuple

from tilery import ir
from tilery.llvm import BITS, Register
from tilery.plugin.lazy import kind_of
from tilery.runtime.memory.space import nth_origin

_GRID = 3


class Home(NamedTuple):
    """An array: the pointer that the kernel has to it, its true address, and its size in bytes."""

    origin: Register
    address: Register
    size: Register


def pointer_positions(entry: ir.Op) -> list[int]:
    elements = (getattr(parameter.type, "element", None) for parameter in entry.regions[0].arguments)
    return [at for at, element in enumerate(elements) if isinstance(element, ir.PointerType)]


def layout(entry: ir.Op) -> struct.Struct:
    """Of all but the routines. The bits of a float come unsigned."""
    parameters = ("Q" if each.tile.element.is_float else "q" for each in entry.regions[0].arguments)
    return struct.Struct("q" * _GRID + "".join(parameters) + "q" * len(pointer_positions(entry)) + "Q")


class Words:
    """Reads them in the code."""

    def __init__(self, entry: ir.Op, pointer: Register) -> None:
        self._pointer, self._parameters = pointer, entry.regions[0].arguments
        self._arrays = {position: n for n, position in enumerate(pointer_positions(entry))}
        self.externals: list[int] = []
        self.has_directory = False

    def grid(self) -> list[Register]:
        return [self._word(axis).resize("i32") for axis in range(_GRID)]

    def parameter(self, position: int) -> Register:
        if position in self._arrays:
            return self.home(position).origin
        kind = kind_of(self._parameters[position].tile.element)
        return self._word(_GRID + position).resize(f"i{BITS[kind]}").view(kind)

    def home(self, position: int) -> Home:
        number = self._arrays[position]
        origin = self._pointer.builder.constant("i64", nth_origin(number))
        return Home(origin, self._word(_GRID + position), self._word(_GRID + len(self._parameters) + number))

    def external(self, address: int) -> Register:
        if address not in self.externals:
            self.externals.append(address)
        return self._address(1 + self.externals.index(address))

    def directory(self) -> tuple[Register, int]:
        """Its address, and how many parameters it has."""
        self.has_directory = True
        return self._address(0), len(self._arrays)

    def _address(self, number: int) -> Register:
        return self._word(_GRID + len(self._parameters) + len(self._arrays) + number).cast("inttoptr", "ptr")

    def _word(self, number: int) -> Register:
        cell = self._pointer.at(number, "i64")
        return cell.builder.pure("i64", 1, f"load i64, {cell}", cell)
