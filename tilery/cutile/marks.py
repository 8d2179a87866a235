"""Marks in a function's syntax tree: calls that tell `annotation` which statement the front end is at."""

from __future__ import annotations

import ast
import copy
import inspect
import os
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from tilery.cutile.frontend import tile
from tilery.cutile.patching import Patches
from tilery.plugin import Event, SourceFunction

_translation: Any = tile._passes.ast2hir
_translate_function = _translation.get_function_hir.__wrapped__
_OWN_HELPERS = os.path.dirname(tile.__file__) + os.sep


def mark(number: int, value: Any = None) -> Any:
    """What a mark calls. It hands `value` on."""


vars(mark)["__signature__"] = inspect.signature(mark)  # the front end asks for it at each call


class Mark(NamedTuple):
    event: Event
    statement: ast.stmt | None
    assigned: Sequence[str] = ()


class _MarkCall(ast.expr):
    def __init__(self, number: int, operands: Sequence[ast.expr]) -> None:
        self.number, self.operands = number, operands

    def translate(self, context: Any) -> Any:
        return context.call(
            mark, (self.number, *(_translation._expr(each, context) for each in self.operands))
        )


class MarkedFunction(NamedTuple):
    source: SourceFunction
    marks: list[Mark]
    closure: dict[str, Any]


_marked: WeakKeyDictionary[Any, MarkedFunction] = WeakKeyDictionary()


def marks_of(scope: Any) -> MarkedFunction:
    return _marked[scope.func_hir.desc]


@lru_cache
def marked_function(with_variables: bool, function: Any, *args: Any, **options: Any) -> Any:
    """As the front end's `get_function_hir`, whose own cache must stay free of marks."""
    translate_body, written = _translation._ast2hir, inspect.unwrap(function)
    cells = zip(written.__code__.co_freevars, written.__closure__ or ())
    closure = {name: cell.cell_contents for name, cell in cells}

    def translate_marked(node: ast.FunctionDef | ast.Lambda, context: Any) -> Any:
        desc = context.function_desc
        if isinstance(node, ast.FunctionDef) and not desc.filename.startswith(_OWN_HELPERS):
            body = node.body[ast.get_docstring(node) is not None :] or [_at(node.body[0], ast.Pass())]
            source = SourceFunction(node.name, desc.filename, desc.line, body, written.__globals__)
            marker = _Marker(with_variables)
            _marked[desc] = MarkedFunction(source, marker.marks, closure)
            parameters = [each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)]
            node.body = [
                *marker.assigned(None, node, [] if desc.is_entry else parameters),
                *marker.block(body, None),
                marker.statement(Mark(Event.EXIT, None), body[-1]),
            ]
        return translate_body(node, context)

    with Patches() as patches:
        patches.set(_translation, "_ast2hir", translate_marked)
        patches.set_item(_translation._expr_handlers, _MarkCall, _MarkCall.translate)
        return _translate_function(function, *args, **options)


class _Marker:
    """It copies the statements that it changes, so those in its marks stay as they were written."""

    def __init__(self, with_variables: bool) -> None:
        self.marks: list[Mark] = []
        self._with_variables = with_variables

    def block(self, statements: Sequence[ast.stmt], loop: ast.stmt | None) -> list[ast.stmt]:
        return [marked for statement in statements for marked in self._with_marks(statement, loop)]

    def assigned(self, statement: ast.stmt | None, place: ast.stmt, names: Sequence[str]) -> list[ast.stmt]:
        if not (names and self._with_variables):
            return []
        return [self.statement(Mark(Event.ASSIGNED, statement, names), place)]

    def statement(self, new: Mark, place: ast.stmt) -> ast.stmt:
        return _at(place, ast.Expr(self._call(new, place)))

    def _call(self, new: Mark, place: ast.stmt, *value: ast.expr) -> ast.expr:
        self.marks.append(new)
        return _at(place, _MarkCall(len(self.marks) - 1, value))

    def _with_marks(self, node: ast.stmt, loop: ast.stmt | None) -> Iterator[ast.stmt]:
        yield self.statement(Mark(Event.STATEMENT, node), node)
        assigned = self.assigned(node, node, list(dict.fromkeys(_targets(node))))
        new: Any = copy.copy(node)
        match node:
            case ast.If():
                new.body, new.orelse = self.block(node.body, loop), self.block(node.orelse, loop)
            case ast.For() | ast.While():
                lap = self.statement(Mark(Event.LAP, node), node)
                new.body = [*assigned, *self.block(node.body, node), lap]
            case ast.With():
                new.body = [*assigned, *self.block(node.body, loop)]
            case ast.Return():
                new.value = self._call(Mark(Event.EXIT, node), node, *filter(None, [node.value]))
            case ast.Continue() if loop:
                yield self.statement(Mark(Event.LAP, loop), loop)
            case _:
                yield from (node, *assigned)
                return
        yield new


def _targets(node: ast.AST) -> Iterator[str]:
    """The variables that a statement sets itself, and not in its body."""
    if isinstance(node, ast.FunctionDef):
        yield node.name
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    elif not isinstance(node, ast.comprehension):
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.stmt):
                yield from _targets(child)


def _at(place: ast.AST, node: Any) -> Any:
    return ast.copy_location(node, place)
