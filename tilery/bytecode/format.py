"""The numbers of the file format, and the versions in which its framing changed."""

from __future__ import annotations

from enum import IntEnum, IntFlag

from tilery import ir
from tilery.plugin.fields import Version

MAGIC = b"\x7fTileIR\x00"
VERSIONS: tuple[Version, ...] = ((13, 1), (13, 2), (13, 3), (13, 4), (13, 5))
PREVIEW_BIT = 1
PADDING_BYTE = b"\xcb"
DYNAMIC = -(1 << 63)
"""A tensor view's size that is given at run time."""
MASK_64 = (1 << 64) - 1

LEADING_VIEW_FLAGS: Version = (13, 3)
GLOBAL_VISIBILITY: Version = (13, 3)
PRODUCER_SECTION: Version = (13, 3)
POINTER_FLAGS: Version = (13, 4)
ARGUMENT_ATTRIBUTES: Version = (13, 5)
"""From here on an entry's hints are also always present, whatever its flags say."""
SUBPROGRAM_FLAGS: Version = (13, 5)

VISIBILITIES = ("public", "private")


class Section(IntEnum):
    END = 0
    STRING = 1
    FUNCTION = 2
    DEBUG = 3
    CONSTANT = 4
    TYPE = 5
    GLOBAL = 6
    PRODUCER = 7


SECTION_IS_ALIGNED = 0x80


class FunctionFlag(IntFlag):
    PRIVATE = 1
    KERNEL = 2
    HINTS = 4


class TypeTag(IntEnum):
    POINTER = 12
    TILE = 13
    TENSOR_VIEW = 14
    PARTITION_VIEW = 15
    FUNCTION = 16
    TOKEN = 17
    GATHER_SCATTER_VIEW = 20
    STRIDED_VIEW = 21


NUMBER_TAGS = {
    0: ir.I1, 1: ir.I8, 2: ir.I16, 3: ir.I32, 4: ir.I64, 5: ir.F16, 6: ir.BF16, 7: ir.F32, 8: ir.TF32,
    9: ir.F64, 10: ir.F8E4M3FN, 11: ir.F8E5M2, 18: ir.F8E8M0FNU, 19: ir.F4E2M1FN, 22: ir.I4,
    130: ir.F8E5M3FNU,
}  # fmt: skip
TYPE_TAG_SINCE: dict[int, Version] = {
    18: (13, 2), 19: (13, 3), 20: (13, 3), 21: (13, 3), 22: (13, 3), 130: (13, 4),
}  # fmt: skip
POINTER_ATTRIBUTE_SINCE: dict[str, Version] = dict(zip(ir.POINTER_ATTRIBUTES, [(13, 4), (13, 5), (13, 5)]))


class AttributeTag(IntEnum):
    INTEGER = 1
    FLOAT = 2
    BOOL = 3
    TYPE = 4
    STRING = 5
    ARRAY = 6
    DENSE = 7
    DIV_BY = 8
    SAME_ELEMENTS = 9
    DICTIONARY = 10
    HINTS = 11
    BOUNDED = 12


ENUM_CASE_SINCE: dict[tuple[str, str], Version] = {("rounding", "nearest_away"): (13, 4)}
HINT_SINCE: dict[str, Version] = {"default": (13, 3), "num_worker_warps_per_cta": (13, 3)}


class DebugTag(IntEnum):
    UNKNOWN = 0
    COMPILE_UNIT = 1
    FILE = 2
    LEXICAL_BLOCK = 3
    LOCATION = 4
    SUBPROGRAM = 5
    CALL_SITE = 6


def spell(version: Version) -> str:
    return f"{version[0]}.{version[1]}"


KNOWN_VERSIONS = f"{spell(VERSIONS[0])} to {spell(VERSIONS[-1])}"
