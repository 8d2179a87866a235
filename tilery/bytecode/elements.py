"""Numbers as bytecode stores them, to and from the bytes of an `ir.Dense` or `ir.Scalar`."""

from __future__ import annotations

import numpy as np

from tilery import ir

# tf32 is stored as its 19 bits in 3 bytes, and held as the f32 of the same value.
_TF32_BYTES = 3
_TF32_SHIFT = 32 - ir.value_bits(ir.TF32)


def scalar_from_bits(number: ir.NumberType, bits: int) -> ir.Scalar:
    held = bits << _TF32_SHIFT if number is ir.TF32 else bits
    return ir.Scalar(number, held.to_bytes(number.dtype.itemsize, "little"))


def scalar_bits(scalar: ir.Scalar) -> int:
    held = int.from_bytes(scalar.data, "little")
    return held >> _TF32_SHIFT if scalar.type is ir.TF32 else held & ((1 << ir.value_bits(scalar.type)) - 1)


def decode(stored: bytes, number: ir.NumberType, count: int) -> bytes | None:
    """The elements, or just one if they are all the same. None if `stored` has the wrong size."""
    if number is ir.I1:
        data = _decode_bools(stored, count)
    else:
        width = _TF32_BYTES if number is ir.TF32 else number.dtype.itemsize
        data = _decode_numbers(stored, number) if len(stored) in (width, width * count) else None
    if not data:
        return None
    first = data[: number.dtype.itemsize]
    return first if data == first * (len(data) // len(first)) else data


def encode(dense: ir.Dense) -> bytes:
    if dense.type.element is ir.I1:
        if dense.is_splat:
            return b"\xff" if dense.data[0] else b"\x00"
        return np.packbits(np.frombuffer(dense.data, np.uint8), bitorder="little").tobytes()
    if dense.type.element is ir.TF32:
        words = (np.frombuffer(dense.data, "<u4") >> _TF32_SHIFT).astype("<u4")
        return words.view(np.uint8).reshape(-1, 4)[:, :_TF32_BYTES].tobytes()
    return _low_nibbles(dense.data) if dense.type.element.bits == 4 else dense.data


def _decode_bools(stored: bytes, count: int) -> bytes | None:
    """Bits, a splat, or a byte for each element as in the hex strings of text."""
    octets = np.frombuffer(stored, np.uint8)
    if count > 1 and len(stored) == (count + 7) // 8:
        return np.unpackbits(octets, count=count, bitorder="little").tobytes()
    return (octets & 1).tobytes() if len(stored) in (1, count) else None


def _decode_numbers(stored: bytes, number: ir.NumberType) -> bytes:
    if number is ir.TF32:
        words = np.zeros((len(stored) // _TF32_BYTES, 4), np.uint8)
        words[:, :_TF32_BYTES] = np.frombuffer(stored, np.uint8).reshape(-1, _TF32_BYTES)
        return (words.view("<u4") << _TF32_SHIFT).tobytes()
    return _low_nibbles(stored) if number.bits == 4 else stored


def _low_nibbles(data: bytes) -> bytes:
    return (np.frombuffer(data, np.uint8) & 0xF).tobytes()
