"""The ways to pass arrays."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(slots=True)
class Tensor:
    """One argument that expands to a pointer, then the array's extents, then its strides in elements."""

    array: Any


@dataclass(slots=True)
class NamedArray:
    """One pointer argument, for front ends that know more than a bare array says.

    `name` is what reports call it. `reaches` are arrays whose host addresses the kernel may find in this
    one and follow, as it does for a list of arrays.
    """

    array: Any
    name: str | None = None
    reaches: Sequence[NamedArray] = ()
    source: Any = None
    """The caller's own object, if `array` is only NumPy's view of it."""


class CheckedArguments(list[Any]):
    """From a front end that compiled the kernel for these arguments, so that they need no second check.

    Each is a `NamedArray` of a NumPy array, an integer that fits, or the unsigned bits of a float.
    """

    __slots__ = ()
