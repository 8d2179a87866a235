"""The declaration of an op: all that the readers, writers, verifier and runtime know of it."""

from __future__ import annotations

import enum
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from tilery.ir import Op, Type, Value
from tilery.plugin.definedness import Hazard, MarkRule
from tilery.plugin.fields import FIRST_VERSION, Attribute, Field, Operand, Result, Role, Version
from tilery.plugin.syntax import Syntax

Run: TypeAlias = Callable[..., Any]
"""`run(context, *operands)`, with one argument per declared operand: None if absent, a tuple if variadic.

It returns the result, or a tuple if the op declares several results or a variadic one. A token is None.
An op with regions returns a generator instead, which yields requests and then returns the same.
"""

Lowering: TypeAlias = Callable[..., Any]
"""`lower(code, *operands)` writes an op's native code. Operands and results are laid out as for `Run`.

It may raise NotImplementedError, then or when its tiles are read, and the kernel is then interpreted.
"""

Rule: TypeAlias = Callable[[Op], str | None]
"""A verifier rule. It returns what is wrong with the op, if anything.

Rules run in order, once the fields meet their constraints, and before the op's regions are verified.
"""


class Target(NamedTuple):
    """The GPU that a kernel is planned for."""

    architecture: str
    seed: int | None = None
    """In strict mode: what the specification leaves in no order goes in one that follows from this."""
    card_sums: bool = False
    """Whether matrix products are to have the bits of that GPU's tensor cores."""


class Effects(enum.Flag):
    """What an op does besides computing its results. Hoisting, threads and polling follow from this alone."""

    PURE = 0
    READS = enum.auto()
    WRITES = enum.auto()
    ATOMIC = enum.auto()
    """The access is atomic or ordered, so other blocks may be waiting on it."""
    MAY_FAULT = enum.auto()
    PER_BLOCK = enum.auto()
    """The result differs between blocks even where the operands do not."""
    SERIAL = enum.auto()
    """Chunks must run in order on one thread, as for printing."""
    UNKNOWN = READS | WRITES | MAY_FAULT | PER_BLOCK | SERIAL


class Exit(enum.Enum):
    """How a terminator ends its region. The exit travels out to the nearest op that catches it."""

    YIELD = "yield"
    CONTINUE = "continue"
    BREAK = "break"
    RETURN = "return"


@dataclass(frozen=True, eq=False)
class OpSpec:
    """One op. Fields of each sort (results, attributes, operands) stand in their bytecode order.

    `syntax` is the text after the mnemonic:

    - `$name` is an operand (a comma-separated list if variadic), an attribute or a region. A flag is
      spelled as its own name.
    - `type($name)` is the type of an operand or result, or one type for each value of a variadic.
      `shared_type($a $b)` is one type for all the values named. A token result needs no type.
    - `parameters($name)` is a region after a list of its arguments.
    - `(...)?` is present when the first field in it is present, non-empty or not at its default.
    - Anything else is literal. Parentheses are quoted: `'('`.

    An attribute that it leaves out is written in a dictionary, as `attributes {name = value}`.
    """

    name: str
    fields: Sequence[Field]
    _: KW_ONLY
    syntax: str | Syntax
    execute: Callable[..., Run] | None = None
    """`execute(op)` is called once per op when a kernel is planned. Only module-level ops have none."""
    takes_target: bool = False
    """Whether it is `execute(op, target)` instead."""
    lower: Lowering | None = None
    """The same bits as from `execute`, in native code. A kernel with an op that has none is interpreted."""
    opcode: int | None = None
    """Without one, the op exists in text only."""
    since: Version = FIRST_VERSION
    aliases: Sequence[str] = ()
    summary: str = ""
    rules: Sequence[Rule] = ()
    symbol_rule: Callable[[Op, Mapping[str, Op]], str | None] | None = None
    """A rule that is also given the module's top-level ops, by name."""
    effects: Effects | Callable[[Op], Effects] = Effects.UNKNOWN
    batched: bool = False
    """Whether `run` takes many blocks at once, as leading axes. If not, it is called for each block."""
    elementwise: bool = False
    """Whether each element of a result depends only on the operands' elements at the same index."""
    undefined: MarkRule | None = None
    """For checked mode, how undefined elements of the data operands reach the results. Without it, one
    spoils all the results, or its own element if the op is `elementwise`."""
    hazards: Callable[[Op], Iterable[Hazard]] | None = None
    """For checked mode, the ways in which defined operands can give an undefined result."""
    precondition: Callable[[Op], Run] | None = None
    """For checked mode, undefined behavior on the spot. It gives a callable that takes whole batches as
    `run` does, comes before it, and returns a fault or None."""
    ordering: Callable[[Op], tuple[str, str | None]] | None = None
    """The memory order and scope of all the op's accesses. Without it, they may have any."""
    affine: Callable[[Op, Run], Run] | None = None
    """`affine(op, run)` gives a quicker `run` for integer and pointer tiles that are a `numerics.Ramp`. It
    gets ramps or arrays for its data and addresses, and if the op is pure it may return either."""
    scratch_bytes: Callable[[Op], int] | None = None
    """Memory that the op needs for each block, beyond its results."""
    mma_flops: Callable[[Op], int] | None = None
    """For a matrix product, the multiplications and additions of one block."""
    regions: Sequence[str] = ()
    exits: Exit | None = None
    """Makes the op a terminator, which hands its operands to whatever catches this exit."""
    catches: Sequence[Exit] = ()
    """The first is the exit that text may leave out at the end of a region."""
    passes: Sequence[Exit] = ()
    """The exits that may travel out through the op's regions."""
    receives: Callable[[Op, Exit], Sequence[Type]] | None = None
    """The types that an exit must hand over when the op catches it, if not those of the op's results."""
    pure_regions: bool = False
    """Whether the regions may hold only ops without effects."""
    single_request: bool = False
    """Whether `run` yields one `Branch` or `Repeat` and returns just its results. Blocks that wait inside
    such an op can part and meet again; inside any other they run one at a time."""

    @cached_property
    def operands(self) -> tuple[Operand, ...]:
        return tuple(field for field in self.fields if isinstance(field, Operand))

    @cached_property
    def results(self) -> tuple[Result, ...]:
        return tuple(field for field in self.fields if isinstance(field, Result))

    @cached_property
    def attributes(self) -> tuple[Attribute, ...]:
        return tuple(field for field in self.fields if isinstance(field, Attribute))

    @cached_property
    def returns_tuple(self) -> bool:
        return len(self.results) > 1 or any(result.variadic for result in self.results)

    def split_results(self, op: Op) -> list[tuple[Value, ...]]:
        """The op's values for each declared result. At most one of those is variadic."""
        if len(self.results) == 1:
            return [op.results]
        groups, start = [], 0
        for result in self.results:
            count = len(op.results) - len(self.results) + 1 if result.variadic else 1
            groups.append(op.results[start : start + count])
            start += count
        return groups

    def values_of(self, op: Op, role: Role) -> list[Value]:
        """The op's operands that have a role, flattened."""
        fields = (field for field in self.operands if field.role == role or field.role & role)
        return [value for field in fields for value in op.values(field.name)]

    def effects_of(self, op: Op) -> Effects:
        return self.effects if isinstance(self.effects, Effects) else self.effects(op)
