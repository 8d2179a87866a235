"""The front end's IR while it has waypoints, and the code that they may keep alive."""

from __future__ import annotations

import copy
from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass
from typing import Any, NamedTuple

from tilery.cutile import marks, variables
from tilery.cutile.frontend import tile
from tilery.cutile.variables import Var
from tilery.plugin import Known

_ir: Any = tile._ir.ir
_dead_code: Any = tile._passes.dce
_Assertion: Any = tile._ir.ops.TileAssert
_CONTROL = ("loop", "ifelse")


class Scope(NamedTuple):
    """A `SourceFrame`, while its variables are still the front end's."""

    function: marks.MarkedFunction
    call: object
    statement: Any
    names: dict[str, Var | None]


class Draft(NamedTuple):
    mark: marks.Mark
    scopes: list[Scope]
    returned: Var | None
    tiles: tuple[Var, ...]
    """As the scopes have them. Passes may put others in their place among the op's operands."""
    missing: Known = variables.REMOVED


@dataclass(eq=False)
class WaypointOp(_Assertion, opcode="waypoint", memory_effect=_ir.MemoryEffect.STORE):  # type: ignore[call-arg,misc]
    """Like an assertion, whose fields it has, it is never removed or moved, and orders no accesses."""

    message: Draft = _ir.attribute()  # noqa: RUF009
    cond: tuple[Var, ...] = _ir.operand()

    def generate_bytecode(self, writer: Any) -> tuple[()]:
        self.placeholder = tile._bytecode.encode_MakeTokenOp(writer.builder, writer.type_table.Token)
        return ()

    def let_go(self, names: Container[str], why: Known) -> None:
        kept = [index for index, var in enumerate(self.cond) if var.name not in names]
        if len(kept) < len(self.cond):
            self.cond = tuple(self.cond[index] for index in kept)
            self.message = self.message._replace(
                tiles=tuple(self.message.tiles[i] for i in kept), missing=why
            )


def copied(block: Any) -> Any:
    """With the same Vars."""
    new = block.empty_like_self()
    new.params = block.params
    for op in map(copy.copy, block):
        for name in op._nested_block_names:
            setattr(op, name, copied(getattr(op, name)))
        new.append(op)
    return new


def remove_waypoints(block: Any) -> None:
    block[:] = [op for op in block if not isinstance(op, WaypointOp)]
    for op in block:
        for inner in op.nested_blocks:
            remove_waypoints(inner)


def leave_out_risks(body: Any, safe_pointers: Container[Var]) -> None:
    """Waypoints may keep code that the front end would remove, but none that could fault or wait."""
    remove_waypoints(unmarked := copied(body))
    needs: dict[str, Any] = {}
    used: set[str] = set()
    control: dict[Any, str] = {}  # a name for each branch and loop, as if it were a value
    _dead_code._build_dataflow_graph(needs, used, control, unmarked, None, None, None, None)
    _dead_code._find_used_variables(needs, used)
    risks = {
        var.name for op in unmarked.traverse() if _may_fault(op, safe_pointers) for var in op.result_vars
    }
    risks = risks.union(name for op, name in control.items() if _may_wait(op)) - used
    users = defaultdict(list)
    for user, needed in needs.items():
        for name in needed:
            users[name].append(user)
    _dead_code._find_used_variables(users, risks)
    others = [op for op in body.traverse() if not isinstance(op, WaypointOp)]
    for op, twin in zip(others, unmarked.traverse()):
        for inner in op.nested_blocks if op.op in _CONTROL and control[twin] in risks else ():
            remove_waypoints(inner)
    for op in body.traverse():
        if isinstance(op, WaypointOp):
            op.let_go(risks, variables.REMOVED)


def _may_fault(op: Any, safe_pointers: Container[Var]) -> bool:
    if op.op == "tile_load":
        return op.memory_order.name != "WEAK" or any(getattr(op, "inbounds", ()))
    if op.op == "load_pointer":
        return op.pointer not in safe_pointers
    return bool(op.memory_effect) or op.op == "get_array_list_item"


def _may_wait(op: Any) -> bool:
    inside = list(op.body.traverse()) if op.op == "loop" and not op.is_for_loop else []
    return any(each.op == "continue" for each in inside) and any(each.memory_effect for each in inside)


def lift_from_reductions(block: Any) -> None:
    """A reduction's function may hold no waypoint, so its own come before it."""
    ops = []
    for op in block:
        for inner in op.nested_blocks:
            lift_from_reductions(inner)
            if op.op not in _CONTROL:
                own = {var.name for var in inner.params}
                own.update(var.name for each in inner.traverse() for var in each.result_vars)
                for each in (each for each in inner if isinstance(each, WaypointOp)):
                    each.let_go(own, variables.PER_ELEMENT)
                    ops.append(each)
                remove_waypoints(inner)
        ops.append(op)
    block[:] = ops
