"""C's printf, applied to each element of a tile."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from tilery.plugin import Array, numerics

_DIRECTIVE = re.compile(r"%%|%(?:([-+ #0]*)(\d*)(?:\.(\d*))?(hh|h|ll|l|j|z|t|L)?([diuoxXcpeEfFgGaA]))?")
_LENGTH_BITS = {None: 32, "hh": 8, "h": 16}
_WIDEST_FIELD = 4096


@dataclass(frozen=True)
class Directive:
    flags: str
    width: int
    precision: int | None
    bits: int
    conversion: str | None
    """None for a bare %, which prints as suits the element type."""

    def tile(self, tile: Array) -> str:
        """Format one block's tile, which has a batch axis of size 1."""
        if tile.dtype.kind == "b":
            numbers = tile.astype(int)
        elif "int" in tile.dtype.name:
            numbers = numerics.interpret(tile, signed=True)
        else:
            numbers = numerics.widen(tile)
            if numbers.itemsize == 4:  # the NaN that x86 computes has its sign set, and the card's has not
                numbers = np.where(numerics.bits_of(numbers) == 0xFFC00000, np.float32("nan"), numbers)
        return self._nested(numbers.tolist()[0])

    def _nested(self, item: Any) -> str:
        if isinstance(item, list):
            return f"[{', '.join(map(self._nested, item))}]"
        conversion = self.conversion or ("f" if isinstance(item, float) else "d")
        if conversion in "eEfFgGaA":
            return self._float(float(item), conversion)
        return self._integer(int(item) if math.isfinite(item) else 0, conversion)

    def _float(self, value: float, conversion: str) -> str:
        sign = self._sign(math.copysign(1, value) < 0)
        if conversion in "aA" and math.isfinite(value):
            digits = self._hexadecimal(abs(value))
            text = self._padded(sign + "0x", digits, zeros=True)
            return text.upper() if conversion == "A" else text
        precision = 6 if self.precision is None else self.precision
        style = {"a": "f", "A": "F"}.get(conversion, conversion)
        digits = format(abs(value), f"{'#' * ('#' in self.flags)}.{precision}{style}")
        return self._padded(sign, digits, zeros=math.isfinite(value))

    def _hexadecimal(self, value: float) -> str:
        mantissa, exponent = value.hex()[2:].split("p")
        whole, fraction = mantissa.split(".")
        if self.precision is None:
            fraction = fraction.rstrip("0")
        elif self.precision >= len(fraction):
            fraction = fraction.ljust(self.precision, "0")
        else:
            scaled = round(int(whole + fraction, 16) / 16 ** (len(fraction) - self.precision))
            digits = f"{scaled:0{self.precision + 1}x}"
            whole, fraction = digits[0], digits[1:]
        return f"{whole}{'.' * bool(fraction or '#' in self.flags)}{fraction}p{exponent}"

    def _integer(self, value: int, conversion: str) -> str:
        if conversion == "c":
            return self._padded("", chr(value & 0xFF), zeros=False)
        if conversion == "p":
            return self._padded("", f"{value % 2**64:#x}" if value else "(nil)", zeros=False)
        value %= 1 << self.bits
        prefix = ""
        if conversion in "di":
            value -= (value >> (self.bits - 1)) << self.bits
            prefix = self._sign(value < 0)
        digits = format(abs(value), conversion if conversion in "oxX" else "d")
        if self.precision is not None:
            digits = digits.lstrip("0").rjust(self.precision, "0")
        if "#" in self.flags and conversion in "xX" and value:
            prefix = "0" + conversion
        if "#" in self.flags and conversion == "o" and not digits.startswith("0"):
            digits = "0" + digits
        return self._padded(prefix, digits, zeros=self.precision is None)

    def _sign(self, negative: bool) -> str:
        return "-" if negative else "+" if "+" in self.flags else " " if " " in self.flags else ""

    def _padded(self, prefix: str, digits: str, zeros: bool) -> str:
        if "-" in self.flags:
            return (prefix + digits).ljust(self.width)
        if zeros and "0" in self.flags:
            return prefix + digits.rjust(self.width - len(prefix), "0")
        return (prefix + digits).rjust(self.width)


def parse_format(text: str) -> tuple[list[str], list[Directive]]:
    """The directives, and the literal text before, between and after them."""
    literals, directives, end = [""], [], 0
    for match in _DIRECTIVE.finditer(text):
        literals[-1] += text[end : match.start()]
        end = match.end()
        if match[0] == "%%":
            literals[-1] += "%"
            continue
        flags, width, precision, length, conversion = match.groups()
        bits = _LENGTH_BITS.get(length, 64) if conversion else 64
        digits = None if precision is None else _field_size(precision)
        directives.append(Directive(flags or "", _field_size(width or ""), digits, bits, conversion))
        literals.append("")
    literals[-1] += text[end:]
    return literals, directives


def _field_size(digits: str) -> int:
    return min(int(digits.lstrip("0")[:6] or 0), _WIDEST_FIELD)
