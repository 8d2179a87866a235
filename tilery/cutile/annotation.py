"""A second version of a kernel, with an op at each waypoint of its source.

The front end translates the marked source once. Its passes then run twice: without the waypoints, which
gives the bytecode that a GPU gets, and with them. They keep values alive, which would stop products from
being fused into sums, so the second run fuses exactly what the first did.
"""

from __future__ import annotations

import copy
from collections.abc import Callable, Container, Iterator
from functools import partial
from typing import Any

from tilery import ir
from tilery.cutile import frontend, marked_ir, marks, source_ops, variables
from tilery.cutile.frontend import tile
from tilery.cutile.marked_ir import Draft, Scope, WaypointOp
from tilery.cutile.patching import Patches
from tilery.cutile.variables import Var
from tilery.plugin import Event, Known, SourceFrame, Tally, Waypoint
from tilery.program import Module

_Builder: Any = tile._ir.ir.Builder
_passes: Any = tile._passes


class Annotation:
    def __init__(self, patches: Patches, with_variables: bool) -> None:
        self._with_variables = with_variables
        self._reached: dict[object, tuple[Any, Any]] = {}  # by call: its scope, and its latest statement
        self._fused: dict[str, list[Any]] = {}  # by the name of a sum: the ops that replace it
        self._real_places: set[object] = set()
        self.body: Any = None
        """The kernel with its waypoints."""
        frontend.add_builtin(patches, marks.mark, marks.mark, self._note_mark)
        for module in (_passes.ast2hir, _passes.hir2ir, tile._compile):
            patches.set(module, "get_function_hir", partial(marks.marked_function, with_variables))

    def _note_mark(self, number: Var, value: Var) -> Var:
        scope, call = tile._ir.scope.Scope.get_current(), _Builder.get_current().loc.function
        mark = marks.marks_of(scope).marks[number.get_constant()]
        if mark.statement or call not in self._reached:
            self._reached[call] = scope, mark.statement
        self._add(mark, value if mark.event is Event.EXIT and self._with_variables else None)
        return value

    def add_breakpoint(self) -> None:
        self._add(marks.Mark(Event.BREAKPOINT, None))

    def _add(self, mark: marks.Mark, returned: Var | None = None) -> None:
        """Put a waypoint where the front end is."""
        builder, scopes = _Builder.get_current(), list[Scope]()
        for place in _call_stack(builder.loc):
            if place.function in self._reached:
                scope, statement = self._reached[place.function]
                names = dict(_names(scope)) if self._with_variables else {}
                scopes.insert(0, Scope(marks.marks_of(scope), place.function, statement, names))
        shown = filter(None, [returned, *(var for scope in scopes for var in scope.names.values())])
        parts = (part for var in shown for part in var.flatten_aggregate())
        tiles = tuple(dict.fromkeys(filter(variables.is_computed, parts)))
        fields: Any = {"message": Draft(mark, scopes, returned, tiles), "cond": tiles}
        builder.append_verbatim(WaypointOp(**fields | {"result_vars": (), "loc": builder.loc}))

    def transform_unmarked(self, body: Any, run_passes: Callable[[Any], Any]) -> Any:
        self.body, apply = marked_ir.copied(body), _passes.rewrite_patterns._apply_rewrites
        marked_ir.remove_waypoints(body)

        def note_rewrites(block: Any, removed: Any, replacements: dict[Any, Any]) -> None:
            if block is body:
                stacks = (list(_call_stack(op.loc)) for op in body.traverse())
                self._real_places = {(s[0].line, s[0].col, s[-1].line, s[-1].col) for s in stacks}
                self._fused = {op.result_var.name: [*map(copy.copy, new)] for op, new in replacements.items()}
            apply(block, removed, replacements)

        with Patches() as patches:
            patches.set(_passes.rewrite_patterns, "_apply_rewrites", note_rewrites)
            return run_passes(body)

    def transform_marked(self, run_passes: Callable[[Any], Any], safe_pointers: Container[Var]) -> Any:
        _passes.eliminate_assign_ops.eliminate_assign_ops(self.body)
        marked_ir.leave_out_risks(self.body, safe_pointers)
        marked_ir.lift_from_reductions(self.body)
        self._fuse(self.body)
        with Patches() as patches:
            patches.set(tile._compile, "rewrite_patterns", lambda _: None)
            return run_passes(self.body)

    def _fuse(self, block: Any) -> None:
        ops = []
        for op in block:
            for inner in op.nested_blocks:
                self._fuse(inner)
            ops += self._fused.get(op.result_vars[0].name, [op]) if op.result_vars else [op]
        block[:] = ops

    def finish(self, module: Module, maker: Callable[[Any], ir.Op], find: Callable[[Var], ir.Value]) -> None:
        """Turn the placeholders that `module` was read with into waypoints."""
        module.registry = source_ops.with_waypoints(module.registry)
        all_written = [op for op in self.body.traverse() if isinstance(op, WaypointOp)]
        tally = Tally(len(all_written))
        for written in all_written:
            placeholder = maker(written.placeholder)
            waypoint = self._waypoint(written.message, placeholder.location, tally)
            source_ops.make_waypoint(placeholder, waypoint, tuple(map(find, written.cond)))
        for op in ir.Region((), module.body.ops).walk():
            if op.location and op.name not in (ir.ENTRY, source_ops.WAYPOINT):
                *_, outermost = op.location.frames()
                place = (op.location.line, op.location.column, outermost.line, outermost.column)
                if place not in self._real_places:
                    op.location = ir.ForDisplay.at(op.location)

    def _waypoint(self, draft: Draft, location: Any, tally: Tally) -> Waypoint:
        positions = {var: position for position, var in enumerate(draft.tiles)}

        def variable(var: Var | None) -> Any:
            return var and variables.variable(var, positions, draft.missing)

        frames = []
        for function, call, statement, names in draft.scopes:
            closure = {name: Known(value) for name, value in function.closure.items() if self._with_variables}
            own = {name: variable(var) for name, var in names.items()}
            frames.append(SourceFrame(function.source, call, statement, closure | own))
        event, _, assigned = draft.mark
        return Waypoint(event, frames, location, tally, assigned, variable(draft.returned))


def _names(scope: Any) -> Iterator[tuple[str, Var | None]]:
    for local in scope.local_scopes:
        for name, var in zip(local._local_names, local._map):
            if var is not None and name.isidentifier():
                yield name, var if variables.is_valid(var) else None


def _call_stack(loc: Any) -> Iterator[Any]:
    while loc is not None:
        yield loc
        loc = loc.call_site
