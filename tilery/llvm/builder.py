"""Writes a module of LLVM's IR as text.

No optimiser runs on it, since that would triple the time to compile. So the builder itself writes each pure
instruction only once, and outside every loop that does not change it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count

from tilery.llvm.registers import BITS, Number, Register, literal, type_text

_ATTRIBUTES = 'nounwind "probe-stack"="inline-asm"'


@dataclass(eq=False, slots=True)
class Label:
    """A place to jump to. The jumps bring the values that `Builder.place` returns."""

    name: str
    arrivals: list[tuple[str, Sequence[Register]]] = field(default_factory=list)
    values: Sequence[Register] = ()

    def __str__(self) -> str:
        lines = [f"{self.name}:"]
        for position, value in enumerate(self.values):
            sources = ", ".join(f"[{values[position].text}, %{block}]" for block, values in self.arrivals)
            lines.append(f"{value.text} = phi {value.type} {sources}")
        return "\n".join(lines)


@dataclass(eq=False, slots=True)
class Loop:
    """Set `values` in the body to those of the next turn. After the loop they are the last ones."""

    index: Register
    values: Sequence[Register]


@dataclass(eq=False, slots=True)
class _Scope:
    repeats: bool
    lines: list[object] = field(default_factory=list)
    written: dict[str, Register] = field(default_factory=dict)


class Builder:
    def __init__(self) -> None:
        self._module: list[object] = []
        self._declarations: dict[str, str] = {}
        self._scopes: list[_Scope] = []
        self._block = ""
        self._numbers = count()

    def text(self) -> str:
        return "\n".join(map(str, [*self._declarations.values(), *self._module]))

    @contextmanager
    def function(self, name: str, *kinds: str, returns: str = "void") -> Iterator[list[Register]]:
        """Gives the parameters. Reaching the end returns nothing, or zero."""
        outer = self._scopes, self._block
        self._scopes, self._block = [_Scope(False)], "entry"
        parameters = [self._fresh(kind, 1, 0) for kind in kinds]
        yield parameters
        self.emit("ret void" if returns == "void" else f"ret {returns} zeroinitializer")
        head = f"define {returns} @{name}({', '.join(map(str, parameters))}) {_ATTRIBUTES} {{"
        self._module += [head, "entry:", *self._scopes[0].lines, "}"]
        self._declarations[name] = ""
        self._scopes, self._block = outer

    def constant(self, kind: str, number: float, lanes: int = 1) -> Register:
        if kind[0] == "i":
            half = 1 << BITS[kind] - 1
            number = (int(number) + half) % (2 * half) - half
        text = literal(kind, number)
        return Register(self, kind, lanes, text if lanes == 1 else f"splat ({kind} {text})", 0, number)

    def vector(self, kind: str, numbers: Sequence[float]) -> Register:
        if len(numbers) == 1:
            return self.constant(kind, numbers[0])
        return Register(
            self, kind, len(numbers), f"<{', '.join(f'{kind} {literal(kind, n)}' for n in numbers)}>"
        )

    def data(self, content: bytes) -> Register:
        """A pointer to constant bytes."""
        name, escaped = f"@d{next(self._numbers)}", "\\" + content.hex("\\")
        self._module.append(f'{name} = private constant [{len(content)} x i8] c"{escaped}", align 64')
        return Register(self, "ptr", 1, name)

    def register(self, value: Number, kind: str) -> Register:
        return value if isinstance(value, Register) else self.constant(kind, value)

    def alike(self, *values: Number) -> list[Register]:
        """All as registers with the same number of lanes. Python's numbers take the others' type."""
        registers = [value for value in values if isinstance(value, Register)]
        kind, lanes = registers[0].kind, max([register.lanes for register in registers])
        return [self.register(value, kind).splat(lanes) for value in values]

    def emit(self, instruction: str) -> None:
        self._scopes[-1].lines.append(instruction)

    def effect(self, kind: str, lanes: int, instruction: str) -> Register:
        """The result of an instruction that must stay where it is."""
        result = self._fresh(kind, lanes, len(self._scopes) - 1)
        self.emit(f"{result.text} = {instruction}")
        return result

    def pure(self, kind: str, lanes: int, instruction: str, *operands: Register) -> Register:
        """The result of an instruction that depends on its operands alone, and cannot trap."""
        scopes = self._scopes
        depth, innermost = len(scopes) - 1, max([operand.depth for operand in operands])
        for scope in scopes[innermost:]:
            if (result := scope.written.get(instruction)) is not None:
                return result
        while depth > innermost and scopes[depth].repeats:
            depth -= 1
        result = scopes[depth].written[instruction] = self._fresh(kind, lanes, depth)
        scopes[depth].lines.append(f"{result.text} = {instruction}")
        return result

    def intrinsic(self, name: str, *operands: Number) -> Register:
        """One whose operands and result have the same type, such as `fma` or `umin`."""
        first, *_ = registers = self.alike(*operands)
        text = self._call_text(f"llvm.{name}.{first.suffix}", first.type, registers)
        return self.pure(first.kind, first.lanes, text, *registers)

    def call(self, function: str | Register, kind: str, *arguments: Register, lanes: int = 1) -> Register:
        """Call a function of this module, LLVM or the C library by name, or any by its address."""
        text = self._call_text(function, type_text(kind, lanes), arguments)
        if kind != "void":
            return self.effect(kind, lanes, text)
        self.emit(text)
        return Register(self, kind, 1, "")

    def load(self, pointer: Register, kind: str, lanes: int = 1) -> Register:
        return self.effect(kind, lanes, f"load {type_text(kind, lanes)}, {pointer}, align 1")

    def store(self, pointer: Register, value: Register) -> None:
        self.emit(f"store {value}, {pointer}, align 1")

    def prefetch(self, pointer: Register) -> None:
        """Ask for data in the second-level cache. No address can fault."""
        for_reading, second_level, is_data = (self.constant("i32", number) for number in (0, 2, 1))
        self.call("llvm.prefetch.p0", "void", pointer, for_reading, second_level, is_data)

    def stack(self, size: int) -> Register:
        """A pointer to a few bytes that last as long as the function's call."""
        result = self._fresh("ptr", 1, 0)
        self._scopes[0].lines.insert(0, f"{result.text} = alloca [{size} x i8], align 64")
        return result

    def label(self) -> Label:
        return Label(f"b{next(self._numbers)}")

    def place(self, label: Label) -> Sequence[Register]:
        """Go on writing at `label`. All that this scope has so far must have run by then."""
        self.emit("unreachable")
        return self._start(label)

    def jump(self, label: Label, *values: Register) -> None:
        label.arrivals.append((self._block, values))
        self.finish(f"br label %{label.name}")

    def jump_if(self, condition: Register, label: Label, *values: Register) -> None:
        if condition.known == 0 and label.arrivals:
            return
        rest = self.label()
        label.arrivals.append((self._block, values))
        self.emit(f"br {condition}, label %{label.name}, label %{rest.name}")
        self._start(rest)

    def finish(self, terminator: str) -> None:
        """What is written from here to the next `place` never runs."""
        self.emit(terminator)
        self._start(self.label())

    @contextmanager
    def scope(self, repeats: bool = False) -> Iterator[None]:
        """Around code that may be skipped or repeated. Its registers leave it only with a jump."""
        self._scopes.append(_Scope(repeats))
        yield
        inner = self._scopes.pop()
        self._scopes[-1].lines += inner.lines

    @contextmanager
    def when(self, condition: Register) -> Iterator[None]:
        after = self.label()
        with self.scope():
            self.jump_if(~condition, after)
            yield
            self.jump(after)
        self.place(after)

    def choose(
        self, condition: Register, *ways: Callable[[], Sequence[Register] | None]
    ) -> Sequence[Register]:
        """The values of the first way if the condition holds, and else of the second."""
        second, after = self.label(), self.label()
        self.jump_if(~condition, second)
        with self.scope():
            self.jump(after, *ways[0]() or ())
        with self.scope():
            self.place(second)
            self.jump(after, *ways[1]() or ())
        return self.place(after)

    @contextmanager
    def loop(self, start: Number, end: Number, step: Number = 1, *carried: Register) -> Iterator[Loop]:
        """As over `range`, with a positive step."""
        first, last, stride = (self.register(number, "i64") for number in (start, end, step))
        turns = None
        if first.known is not None and last.known is not None and stride.known:
            turns = len(range(int(first.known), int(last.known), int(stride.known)))
        if turns == 1:
            yield Loop(first, carried)
            return
        body, after = self.label(), self.label()
        with self.scope(repeats=True):
            if not turns:
                self.jump_if(first >= last, after, *carried)
            self.jump(body, first, *carried)
            index, *values = self.place(body)
            yield (loop := Loop(index, values))
            self.jump_if(index + stride < last, body, index + stride, *loop.values)
            self.jump(after, *loop.values)
        loop.values = self.place(after)

    def _start(self, label: Label) -> Sequence[Register]:
        brought = label.arrivals[0][1] if label.arrivals else ()
        label.values = [self._fresh(value.kind, value.lanes, len(self._scopes) - 1) for value in brought]
        self._scopes[-1].lines.append(label)
        self._block = label.name
        return label.values

    def _fresh(self, kind: str, lanes: int, depth: int) -> Register:
        return Register(self, kind, lanes, f"%r{next(self._numbers)}", depth)

    def _call_text(self, function: str | Register, returns: str, arguments: Sequence[Register]) -> str:
        if isinstance(function, str) and function not in self._declarations:
            self._declarations[function] = (
                f"declare {returns} @{function}({', '.join(a.type for a in arguments)})"
            )
        name = f"@{function}" if isinstance(function, str) else function.text
        return f"call {returns} {name}({', '.join(map(str, arguments))})"
