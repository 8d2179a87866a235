"""The float formats, by their Tile IR names."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tilery.dtypes import dtype_named

Array: TypeAlias = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Format:
    dtype_name: str
    mantissa_bits: int
    min_exponent: int
    """Of the smallest normal number."""
    largest: float
    has_infinity: bool = True
    has_nan: bool = True
    has_sign: bool = True
    has_zero: bool = True

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        return dtype_named(self.dtype_name)

    @property
    def saturates(self) -> bool:
        """The card converts to 8 bits and fewer with saturation, even where the format has an infinity."""
        return self.dtype.itemsize == 1


F16 = Format("float16", 10, -14, 65504.0)
BF16 = Format("bfloat16", 7, -126, (2 - 2.0**-7) * 2.0**127)
TF32 = Format("float32", 10, -126, (2 - 2.0**-10) * 2.0**127)
F32 = Format("float32", 23, -126, (2 - 2.0**-23) * 2.0**127)
F64 = Format("float64", 52, -1022, (2 - 2.0**-52) * 2.0**1023)

FORMATS = {
    "f16": F16,
    "bf16": BF16,
    "tf32": TF32,
    "f32": F32,
    "f64": F64,
    "f8E4M3FN": Format("float8_e4m3fn", 3, -6, 448.0, has_infinity=False),
    "f8E5M2": Format("float8_e5m2", 2, -14, 57344.0),
    "f8E5M3FNU": Format("float8_e5m3fnu", 3, -14, 114688.0, has_infinity=False, has_sign=False),
    "f8E8M0FNU": Format(
        "float8_e8m0fnu",
        0,
        -127,
        2.0**127,
        has_infinity=False,
        has_sign=False,
        has_zero=False,
    ),
    "f4E2M1FN": Format("float4_e2m1fn", 1, 0, 6.0, has_infinity=False, has_nan=False),
}

_BY_DTYPE = {form.dtype_name: form for form in FORMATS.values() if form is not TF32}
_UNSIGNED = {size: np.dtype(f"u{size}") for size in (1, 2, 4, 8)}


def format_of(values: Array) -> Format:
    """tf32 is held in float32, so it counts as f32 here."""
    return _BY_DTYPE[values.dtype.type.__name__]


def bits_of(values: Array) -> Array:
    """The same memory as unsigned integers."""
    return values.view(_UNSIGNED[values.itemsize])
