"""What the code of every order of sums has in common."""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple, Protocol

from tilery.llvm import Builder, Register

KINDS = ("ptr", "i64", "ptr", "i64", "ptr", "ptr", "i64", "i64", "i64", "ptr")
CACHE_LINE = 64
TF32_BITS = 0xFFFFE000
"""Tensor cores ignore the others, which a tf32 that was read from memory may have set."""


class Parameters(NamedTuple):
    lhs: Register
    lhs_pitch: Register
    rhs: Register
    rhs_pitch: Register
    acc: Register
    out: Register
    m: Register
    n: Register
    k: Register
    scratch: Register

    def aligned_scratch(self) -> Register:
        """Up to `CACHE_LINE` bytes further on."""
        return self.scratch.at(-self.scratch.cast("ptrtoint", "i64") & CACHE_LINE - 1)


class Code(Hashable, Protocol):
    """All that a routine's text depends on. Products of many shapes share one."""

    @property
    def kind(self) -> str:
        """The type of the elements."""

    def scratch_bytes(self, m: int, k: int) -> int: ...

    def write(self, b: Builder, p: Parameters) -> None: ...


def as_tf32(value: Register) -> Register:
    return (value.bits() & TF32_BITS).view("float")
