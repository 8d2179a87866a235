"""Bytecode put together by hand, for files that no writer at hand would produce."""

import struct
from itertools import accumulate

STRINGS, FUNCTIONS, DEBUG, CONSTANTS, TYPES, GLOBALS, PRODUCER = range(1, 8)
RETURN = bytes([92, 0, 0])


def varints(*values):
    out = bytearray()
    for value in values:
        while value >= 0x80:
            out.append(value & 0x7F | 0x80)
            value >>= 7
        out.append(value)
    return bytes(out)


def tile(element, *shape):
    return varints(13, element, len(shape)) + struct.pack(f"<{len(shape)}q", *shape)


def aligned(before, code, values):
    before += varints(len(values))
    return (
        before
        + b"\xcb" * (-len(before) % struct.calcsize(code))
        + struct.pack(f"<{len(values)}{code}", *values)
    )


def table(entries, code="I", before=b""):
    return aligned(before, code, [*accumulate(map(len, entries), initial=0)][:-1]) + b"".join(entries)


def debug_section(indices, entries):
    return table(entries, before=aligned(aligned(b"", "I", [0]), "Q", indices))


def file(sections, version=(13, 3), tag=0):
    out = b"\x7fTileIR\0" + struct.pack("<BBH", *version, tag)
    for number, contents in sections:
        out += bytes([number | 0x80]) + varints(len(contents), 8)
        out += b"\xcb" * (-len(out) % 8) + contents
    return out + b"\0"


def kernel(code=b"", *, types=(), parameters=(), strings=(), constants=(), debug=None, hints=b"", **header):
    """One entry `k`, for versions before 13.5. String 0 is its name and the last type its signature."""
    signature = varints(16, len(parameters), *parameters, 0)
    function = varints(1, 0, len(types), 6 if hints else 2, debug is not None) + hints
    sections = [(FUNCTIONS, function + varints(len(code + RETURN)) + code + RETURN)]
    if constants:
        sections.append((CONSTANTS, table([varints(len(data)) + data for data in constants], "Q")))
    if debug is not None:
        sections.append((DEBUG, debug))
    return file(
        [*sections, (TYPES, table([*types, signature])), (STRINGS, table([b"k", *strings]))], **header
    )
