"""A scalar or a vector in the code being written, with Python's operators.

Integers are signless, as in LLVM. The operators read them as signed; `compare` and `apply` need not.
A Python number or a scalar beside a vector stands for each of its lanes.
"""

from __future__ import annotations

import operator
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from tilery.llvm.builder import Builder

BITS = {
    "i1": 1,
    "i8": 8,
    "i16": 16,
    "i32": 32,
    "i64": 64,
    "i128": 128,
    "half": 16,
    "float": 32,
    "double": 64,
    "ptr": 64,
}
_FLOATS = {"half": "f16", "float": "f32", "double": "f64"}
# What is known of integer instructions, to leave out those that need not be compiled.
_COMMUTING = {
    "add": operator.add,
    "mul": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
}
_NEUTRAL = {"add": 0, "sub": 0, "mul": 1, "and": -1, "or": 0, "xor": 0, "shl": 0, "ashr": 0, "udiv": 1}
_ABSORBING = {"mul": 0, "and": 0, "or": -1}
_COMPARISONS = {"eq": operator.eq, "slt": operator.lt, "sle": operator.le, "sge": operator.ge}


def type_text(kind: str, lanes: int) -> str:
    return kind if lanes == 1 else f"<{lanes} x {kind}>"


def literal(kind: str, number: float) -> str:
    if kind in _FLOATS:  # LLVM wants the double's bits, of a number that the type holds exactly
        code = {"half": "e", "float": "f", "double": "d"}[kind]
        return "0x" + struct.pack(">d", *struct.unpack(code, struct.pack(code, number))).hex()
    return str(int(number) & (1 << BITS[kind]) - 1)


@dataclass(eq=False, slots=True)
class Register:
    builder: Builder
    kind: str
    """The type of one lane, a key of `BITS`."""
    lanes: int
    text: str
    depth: int = 0
    """How many loops and branches enclose its definition."""
    known: float | None = None
    """The number in every lane, if it is a constant. An integer's is signed."""

    def __str__(self) -> str:
        return f"{self.type} {self.text}"

    def __bool__(self) -> bool:
        raise TypeError("a register has no value while the code is being written")

    @property
    def type(self) -> str:
        return type_text(self.kind, self.lanes)

    @property
    def suffix(self) -> str:
        """Its type as the names of intrinsics spell it."""
        element = "p0" if self.kind == "ptr" else _FLOATS.get(self.kind, self.kind)
        return element if self.lanes == 1 else f"v{self.lanes}{element}"

    @property
    def is_float(self) -> bool:
        return self.kind in _FLOATS

    def apply(self, instruction: str, other: Number) -> Register:
        """A binary instruction, such as `udiv`."""
        a, b = self.builder.alike(self, other)
        if b.known is not None and b.known == _NEUTRAL.get(instruction):
            return a
        if instruction in _COMMUTING and a.known is not None and b.known is None:
            return b.apply(instruction, a)
        if b.known is not None and b.known == _ABSORBING.get(instruction):
            return b
        if a.known is not None and b.known is not None and instruction in _COMMUTING:
            return self.builder.constant(a.kind, _COMMUTING[instruction](int(a.known), int(b.known)), a.lanes)
        return self.builder.pure(a.kind, a.lanes, f"{instruction} {a}, {b.text}", a, b)

    def compare(self, predicate: str, other: Number) -> Register:
        """By one of LLVM's predicates, such as `ult` or `oeq`."""
        a, b = self.builder.alike(self, other)
        if a.known is not None and b.known is not None and predicate in _COMPARISONS:
            return self.builder.constant("i1", _COMPARISONS[predicate](a.known, b.known), a.lanes)
        return self.builder.pure(
            "i1", a.lanes, f"{'f' if a.is_float else 'i'}cmp {predicate} {a}, {b.text}", a, b
        )

    def cast(self, instruction: str, kind: str) -> Register:
        if kind == self.kind:
            return self
        return self.builder.pure(
            kind, self.lanes, f"{instruction} {self} to {type_text(kind, self.lanes)}", self
        )

    def resize(self, kind: str, signed: bool = True) -> Register:
        """An integer as another integer, or a float as another float."""
        wider = BITS[kind] > BITS[self.kind]
        if self.is_float:
            return self.cast("fpext" if wider else "fptrunc", kind)
        if self.known is not None:
            return self.builder.constant(
                kind, self.known if signed else self.known % (1 << BITS[self.kind]), self.lanes
            )
        return self.cast(("sext" if signed else "zext") if wider else "trunc", kind)

    def bits(self) -> Register:
        return self.cast("bitcast", f"i{BITS[self.kind]}")

    def view(self, kind: str) -> Register:
        """The same bits as another type of the same width."""
        return self.cast("bitcast", kind)

    def splat(self, lanes: int) -> Register:
        if lanes == self.lanes:
            return self
        if self.known is not None:
            return self.builder.constant(self.kind, self.known, lanes)
        text = f"insertelement {type_text(self.kind, lanes)} poison, {self}, i32 0"
        return self.builder.pure(self.kind, lanes, text, self).shuffle([0] * lanes)

    def shuffle(self, order: Sequence[int], other: Register | None = None) -> Register:
        """The lanes at `order`, which counts on into `other`."""
        other = self if other is None else other
        if len(order) == 1:
            return self.lane(order[0]) if order[0] < self.lanes else other.lane(order[0] - self.lanes)
        if self.lanes == 1:
            return self.splat(2).with_lane(1, other).shuffle(order)
        if list(order) == list(range(self.lanes)):
            return self
        text = f"shufflevector {self}, {other}, {self.builder.vector('i32', order)}"
        return self.builder.pure(self.kind, len(order), text, self, other)

    def lane(self, number: Number) -> Register:
        if self.lanes == 1:
            return self
        index = self.builder.register(number, "i64")
        return self.builder.pure(self.kind, 1, f"extractelement {self}, {index}", self, index)

    def with_lane(self, number: int, value: Register) -> Register:
        return self.builder.pure(
            self.kind, self.lanes, f"insertelement {self}, {value}, i32 {number}", self, value
        )

    def select(self, if_true: Number, if_false: Number) -> Register:
        a, b = self.builder.alike(if_true, if_false)
        a, b = (each.splat(max(self.lanes, a.lanes)) for each in (a, b))
        if self.known is not None:
            return a if self.known else b
        return self.builder.pure(a.kind, a.lanes, f"select {self}, {a}, {b}", self, a, b)

    def any(self) -> Register:
        return (
            self if self.lanes == 1 else self.builder.call(f"llvm.vector.reduce.or.{self.suffix}", "i1", self)
        )

    def at(self, index: Number, kind: str = "i8") -> Register:
        """This pointer, moved by `index` elements of `kind`."""
        index = self.builder.register(index, "i64")
        if index.known == 0 and index.lanes == 1:
            return self
        lanes = max(self.lanes, index.lanes)
        return self.builder.pure("ptr", lanes, f"getelementptr {kind}, {self}, {index}", self, index)

    def __add__(self, other: Number) -> Register:
        return self.apply("fadd" if self.is_float else "add", other)

    def __sub__(self, other: Number) -> Register:
        return self.apply("fsub" if self.is_float else "sub", other)

    def __rsub__(self, other: float) -> Register:
        return self.builder.constant(self.kind, other) - self

    def __mul__(self, other: Number) -> Register:
        return self.apply("fmul" if self.is_float else "mul", other)

    def __truediv__(self, other: Number) -> Register:
        return self.apply("fdiv", other)

    def __rtruediv__(self, other: float) -> Register:
        return self.builder.constant(self.kind, other) / self

    def __floordiv__(self, divisor: int) -> Register:
        """An integer by a positive one."""
        quotient = self.apply("sdiv", divisor)
        return (quotient * divisor > self).select(quotient - 1, quotient)

    def __neg__(self) -> Register:
        return self.builder.pure(self.kind, self.lanes, f"fneg {self}", self) if self.is_float else 0 - self

    def __abs__(self) -> Register:
        return self.builder.intrinsic("fabs", self) if self.is_float else (self < 0).select(-self, self)

    def __and__(self, other: Number) -> Register:
        return self.apply("and", other)

    def __or__(self, other: Number) -> Register:
        return self.apply("or", other)

    def __xor__(self, other: Number) -> Register:
        return self.apply("xor", other)

    def __invert__(self) -> Register:
        return self ^ -1

    def __lshift__(self, other: Number) -> Register:
        return self.apply("shl", other)

    def __rshift__(self, other: Number) -> Register:
        return self.apply("ashr", other)

    def __lt__(self, other: Number) -> Register:
        return self.compare("olt" if self.is_float else "slt", other)

    def __le__(self, other: Number) -> Register:
        return self.compare("ole" if self.is_float else "sle", other)

    def __gt__(self, other: Number) -> Register:
        return self.compare("ogt" if self.is_float else "sgt", other)

    def __ge__(self, other: Number) -> Register:
        return self.compare("oge" if self.is_float else "sge", other)

    def equals(self, other: Number) -> Register:
        return self.compare("oeq" if self.is_float else "eq", other)

    def is_nan(self) -> Register:
        return self.compare("uno", self)

    __radd__, __rmul__ = __add__, __mul__


Number: TypeAlias = Register | float
