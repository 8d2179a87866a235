"""From the arguments of a launch request to those of `tilery.launch`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tilery import ir
from tilery.errors import InvalidLaunch
from tilery.runtime.arrays import NamedArray
from tilery.server.channel import Payload, ProtocolError, optional, required

_TYPES: dict[str, ir.ElementType] = {
    **ir.NUMBER_TYPES,
    **{f"ptr<{name}>": ir.PointerType(number) for name, number in ir.NUMBER_TYPES.items()},
}


@dataclass(slots=True)
class Argument:
    """What the client sent for one parameter: a scalar's bits, or all the memory behind a pointer."""

    type: ir.ElementType
    name: str
    writable: bool
    payload: Payload

    def value(self) -> object:
        if isinstance(self.type, ir.PointerType):
            array = self._elements(self.type.pointee)
            array.flags.writeable = self.writable
            return NamedArray(array, self.name)
        if self.payload.size != self.type.dtype.itemsize:
            raise ProtocolError(f"{self.name} has {self.payload.size} bytes, which is not one {self.type}")
        return self.payload.view(self.type.dtype)[0]

    def _elements(self, element: ir.ElementType) -> np.ndarray:
        if self.payload.size % element.dtype.itemsize:
            raise ProtocolError(f"{self.name} has {self.payload.size} bytes, which end inside an {element}")
        return self.payload.view(np.uint8 if element.bits < 8 else element.dtype)  # 4-bit types are packed


def decode(descriptions: list[object], payloads: Sequence[Payload]) -> list[Argument]:
    if len(descriptions) != len(payloads):
        raise ProtocolError(f"{len(descriptions)} arguments came with {len(payloads)} payloads")
    arguments = []
    for index, (description, payload) in enumerate(zip(descriptions, payloads)):
        if not isinstance(description, dict):
            raise ProtocolError(f"args[{index}] must be a JSON object")
        if (spelling := required(description, "type", str)) not in _TYPES:
            raise ProtocolError(f"args[{index}] has the unknown type '{spelling}'")
        name = optional(description, "name", str) or f"args[{index}]"
        writable = optional(description, "writable", bool) or False
        arguments.append(Argument(_TYPES[spelling], name, writable, payload))
    return arguments


def check_types(entry: ir.Op, arguments: Sequence[Argument]) -> None:
    """Clients are typed, so a mismatch is a mistake where `tilery.launch` would convert a number."""
    expected = [_spelling(parameter.type) for parameter in entry.regions[0].arguments]
    given = [str(argument.type) for argument in arguments]
    if expected == given:
        return
    kernel = entry.attributes["sym_name"]
    message = f"kernel '{kernel}' takes ({', '.join(expected)}), but was given ({', '.join(given)})"
    for wanted, argument in zip(expected, arguments):
        if wanted != str(argument.type):
            raise InvalidLaunch(f"{message}: {argument.name} is {argument.type}, not {wanted}")
    raise InvalidLaunch(message)


def _spelling(parameter: ir.Type) -> str:
    if not isinstance(parameter, ir.TileType) or parameter.shape:
        return str(parameter)
    element = parameter.element
    return str(ir.PointerType(element.pointee) if isinstance(element, ir.PointerType) else element)
