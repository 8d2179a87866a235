"""The encodings that all parts of the file share."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from itertools import accumulate

from tilery.bytecode.format import MASK_64, PADDING_BYTE, spell
from tilery.plugin.fields import Version


class Inexpressible(Exception):
    """The target version has no encoding for something. Whoever knows the op turns this into an error."""


def require(since: Version, target: Version, what: object) -> None:
    if since > target:
        raise Inexpressible(f"{what} needs bytecode {spell(since)} and cannot be written as {spell(target)}")


class Encoder(bytearray):
    def varints(self, *values: int) -> Encoder:
        for value in values:
            value &= MASK_64
            while value >= 0x80:
                self.append(value & 0x7F | 0x80)
                value >>= 7
            self.append(value)
        return self

    def zigzag(self, value: int) -> None:
        """A signed varint, from a signed number or its 64 bits."""
        self.varints(value << 1 ^ -(value >> 63 & 1))

    def counted(self, values: Sequence[int]) -> Encoder:
        return self.varints(len(values), *values)

    def integers(self, code: str, values: Sequence[int], *, aligned: bool = False) -> None:
        """A count and that many integers of the `struct` type `code`."""
        size = struct.calcsize(f"<{code}")
        self.varints(len(values))
        if aligned:
            self.align(size)
        try:
            self.extend(struct.pack(f"<{len(values)}{code}", *values))
        except struct.error:
            raise Inexpressible(f"bytecode has {8 * size} bits for each of {list(values)}") from None

    def align(self, alignment: int) -> None:
        self.extend(PADDING_BYTE * (-len(self) % alignment))


class Table:
    """Distinct entries, numbered in order of first use."""

    def __init__(self, offset_code: str = "I") -> None:
        self._offset_code = offset_code
        self._indices: dict[bytes, int] = {}

    def __len__(self) -> int:
        return len(self._indices)

    def index(self, entry: bytes | bytearray) -> int:
        return self._indices.setdefault(bytes(entry), len(self._indices))

    def append_to(self, out: Encoder) -> Encoder:
        offsets = [*accumulate(map(len, self._indices), initial=0)][:-1]
        out.integers(self._offset_code, offsets, aligned=True)
        out.extend(b"".join(self._indices))
        return out


class Strings(Table):
    def of(self, string: str) -> int:
        try:
            return self.index(string.encode(errors="surrogateescape"))
        except UnicodeEncodeError:
            raise Inexpressible(f"{string!a} is not valid Unicode") from None
