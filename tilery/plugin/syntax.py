"""What the parse hook and an op with its own `Syntax` work with. The text format implements the protocols."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from tilery.errors import InvalidProgram
from tilery.ir import Location, Op, Region, Type, Value

if TYPE_CHECKING:
    from tilery.plugin.spec import OpSpec


@dataclass(frozen=True, slots=True)
class Statement:
    """The start of a statement. The parser that comes with it stands just after the mnemonic."""

    mnemonic: str
    """Without the `cuda_tile.` prefix."""
    result_count: int
    """How many results the text names, which is all or none of them."""
    position: Location


class Parser(Protocol):
    """Reads one statement. A method that does not find what it reads raises `InvalidProgram`."""

    def parse(self, spec: OpSpec, statement: Statement) -> Op:
        """Read the rest of the statement as this op, in its own syntax or in generic form."""

    def read(self, syntax: str) -> None:
        """Read a piece of `OpSpec.syntax` into the op that is being parsed."""

    def accept(self, literal: str) -> bool:
        """Read a word, punctuation mark or bracket if it comes next."""

    def expect(self, *literals: str) -> None: ...

    def integer(self) -> int: ...

    def type(self) -> Type: ...

    def types(self) -> list[Type]:
        """One or more, with commas between."""

    def at_value(self) -> bool: ...

    def operand(self) -> Value: ...

    def check_type(self, operand: Value, spelled: Type) -> None:
        """Refuse an operand whose type is not what the text says."""

    def name(self) -> str:
        """The name of a value that is being defined."""

    def parameters(self) -> list[tuple[Value, dict[str, Any]]]:
        """`(%name: type {attributes}, ...)`."""

    def region(self, arguments: Sequence[Value] = ()) -> Region:
        """`{ ... }`. Its ops are filled in after the hook has returned."""

    def error(self, message: str) -> InvalidProgram:
        """The error to raise at what was read last."""


class Printer(Protocol):
    """Prints one op."""

    def write(self, syntax: str) -> None:
        """Print a piece of `OpSpec.syntax` from the op."""

    def text(self, text: str) -> None:
        """Print this as it is, after a space."""

    def name(self, value: Value) -> str: ...

    def parameters(self, values: Sequence[Value], attributes: Sequence[Mapping[str, Any]] = ()) -> None: ...

    def region(self, region: Region) -> None: ...

    def generic(self) -> None:
        """Print the whole op in generic form instead."""


@dataclass(frozen=True, slots=True)
class Syntax:
    """The text of an op that a `syntax` string cannot describe.

    `parse` fills in an op whose attributes are at their defaults and whose operands and regions are absent.
    """

    parse: Callable[[Parser, Op], None]
    print: Callable[[Printer, Op], None]
    attributes: Sequence[str] = ()
    """Those that `print` shows without `write`. Any other is added in a dictionary."""
