"""A function with a kernel's file, lines, branches and loops, whose statements do what a script says.

Each statement carries out the script's commands up to the next `Decision`, which says where to go on. The
commands, and all that runs them, are written in C. So a debugger finds nothing to step into between two
lines, and the frame below a helper's is its caller's.
"""

from __future__ import annotations

import ast
import inspect
import operator
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextvars import ContextVar
from functools import lru_cache, partial
from types import CodeType, TracebackType
from typing import Any, NoReturn, TypeAlias

from tilery.errors import Unsupported
from tilery.plugin import SourceFunction

Command: TypeAlias = Callable[[], object]
Node: TypeAlias = ast.stmt | None
"""None is the function's exit."""
Edge: TypeAlias = tuple[ast.stmt, bool]
"""A way on from a statement. True leads into the body of a branch or a loop, or returns."""
_Loop: TypeAlias = tuple[ast.stmt, Node] | None
"""The innermost one, and what comes after it."""

_advance: ContextVar[Callable[[], object]] = ContextVar("tilery.script")
_PLACEHOLDER = "<the script>"


class Decision(dict[tuple[int, int], object]):
    """By the line and column of the statement that it is for: whether to go in, or what to return."""

    def __missing__(self, _: object) -> NoReturn:
        raise Unsupported("a debugger cannot jump within a kernel; the launch has ended here")


END: Command = Decision


def decide(edge: Edge, result: object = None) -> Command:
    node, into = edge
    answer = result if isinstance(node, ast.Return) else into
    return partial(Decision, {(node.lineno, node.col_offset): answer})


def raising(error: BaseException) -> Command:
    finished = (each for each in [None])
    finished.close()
    return partial(finished.throw, error)


def play(commands: Iterable[Command]) -> None:
    """Run a script, whose last command is `END`."""
    __tracebackhide__ = True
    results = map(operator.call, commands)
    token = _advance.set(filter(partial(type.__instancecheck__, Decision), results).__next__)
    try:
        _advance.get()()
    finally:
        _advance.reset(token)


def kernel_frames(traceback: TracebackType | None) -> TracebackType | None:
    """Those frames of a traceback that are a kernel's."""
    if traceback is None:
        return None
    inner = kernel_frames(traceback.tb_next)
    if not any(constant is _advance for constant in traceback.tb_frame.f_code.co_consts):
        return inner
    return TracebackType(inner, traceback.tb_frame, traceback.tb_lasti, traceback.tb_lineno)


@lru_cache(maxsize=256)
def skeleton_of(function: SourceFunction, resumed_at: Node = None, *, yields: bool = False) -> Skeleton:
    """With `yields`, a context manager has one for what it does on entry and one for its exit."""
    body = list(_flat(function.body))
    pause = next((n for n, node in enumerate(body) if yields and _yields(node)), None)
    if pause is None:
        return Skeleton(function, [resumed_at] if resumed_at else body)
    return Skeleton(function, body[pause:] if resumed_at else body[: pause + 1])


def _flat(body: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
    """A `with` neither branches nor repeats, so its statements simply follow it."""
    for node in body:
        yield node
        if isinstance(node, ast.With):
            yield from _flat(node.body)


def _yields(node: ast.stmt) -> bool:
    return any(isinstance(each, ast.Yield) for each in _expressions(node))


def _expressions(node: ast.stmt) -> Iterator[ast.expr]:
    """Those of the statement itself, and not of its body."""
    parts = (part for part in ast.iter_child_nodes(node) if not isinstance(part, ast.stmt))
    return (each for part in parts for each in ast.walk(part) if isinstance(each, ast.expr))


class Skeleton:
    def __init__(self, function: SourceFunction, body: Sequence[ast.stmt]) -> None:
        self.first = body[0]
        self.edges: dict[Edge, Node] = {}
        self._globals = function.globals
        self._routes: dict[tuple[ast.stmt, Node], list[Edge]] = {}
        tree: Any = ast.increment_lineno(ast.parse("def function(): pass"), function.line - 1)
        tree.body[0].name, tree.body[0].body = function.name, self._block(body, None, None)
        module = compile(ast.fix_missing_locations(tree), function.file, "exec")
        [code] = (constant for constant in module.co_consts if isinstance(constant, CodeType))
        self._code = code.replace(
            co_consts=tuple(_advance if each == _PLACEHOLDER else each for each in code.co_consts),
            co_flags=code.co_flags & ~(inspect.CO_OPTIMIZED | inspect.CO_NEWLOCALS),
        )

    def call(self, variables: dict[str, Any]) -> Command:
        """Enter a frame, whose locals are that very dict."""
        return partial(eval, self._code, self._globals, variables)

    def route(self, start: ast.stmt, goal: Node) -> list[Edge]:
        """The shortest way there that takes at least one edge."""
        if (start, goal) not in self._routes:
            ends = [edge for edge, target in self.edges.items() if target is goal]
            self._routes[start, goal] = self.search(start, ends, self.edges)
        return self._routes[start, goal]

    def search(self, start: Node, ends: Collection[Edge], among: Collection[Edge]) -> list[Edge]:
        """The shortest way that ends with one of `ends`. Empty if there is none."""
        ways, seen = deque([(start, list[Edge]())]), {start}
        while ways:
            node, way = ways.popleft()
            for edge in filter(among.__contains__, [(node, False), (node, True)] if node else []):
                if edge in ends:
                    return [*way, edge]
                if self.edges[edge] not in seen:
                    seen.add(self.edges[edge])
                    ways.append((self.edges[edge], [*way, edge]))
        return []

    def _block(self, statements: Iterable[ast.stmt], after: Node, loop: _Loop) -> list[ast.stmt]:
        body = list(statements)
        pairs = zip(body, [*body[1:], after])
        return [
            ast.copy_location(new, old) for old, then in pairs for new in self._statement(old, then, loop)
        ]

    def _statement(self, node: ast.stmt, after: Node, loop: _Loop) -> list[ast.stmt]:
        step = _step(node)
        match node:
            case ast.If(body=body, orelse=orelse):
                self.edges |= {(node, True): body[0], (node, False): orelse[0] if orelse else after}
                then, otherwise = (self._block(_flat(each), after, loop) for each in (body, orelse))
                return [ast.If(step, then, otherwise)]
            case ast.For(body=body) | ast.While(body=body):
                self.edges |= {(node, True): body[0], (node, False): after}
                return [ast.While(step, self._block(_flat(body), node, (node, after)), [])]
            case ast.Return():
                self.edges[node, True] = None
                return [ast.Return(step)]
            case ast.Continue() | ast.Break() if loop:
                self.edges[node, False] = loop[1] if isinstance(node, ast.Break) else loop[0]
                return [ast.Expr(step), node]
        self.edges[node, False] = after
        return [ast.Expr(step)]


def _step(node: ast.stmt) -> ast.expr:
    """An expression that advances the script, after passing the lines that Python would."""
    lines = {each.lineno for each in _expressions(node)}
    # A traceback underlines nothing if the columns span the line or are unknown.
    start, end = (node.col_offset, node.end_col_offset) if node.end_lineno == node.lineno else (-1, -1)

    def on_line(line: int, text: str) -> Any:
        expression = ast.parse(text, mode="eval").body
        for each in ast.walk(expression):
            if isinstance(each, ast.expr):
                vars(each).update(lineno=line, end_lineno=line, col_offset=start, end_col_offset=end)
        return expression

    step = on_line(node.lineno, f"({_PLACEHOLDER!r}.get()()[{node.lineno}, {node.col_offset}],)[-1]")
    if others := sorted(lines - {node.lineno}):
        step.value.elts[:0] = [on_line(line, f"{_PLACEHOLDER!r}.get") for line in [node.lineno, *others]]
    return step
