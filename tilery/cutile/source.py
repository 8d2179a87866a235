"""What the front end knows and its bytecode leaves out: the names of loop counters, and indices by axis.

It is only watched, so it compiles as it does for a GPU. A `Var` is a value of its own IR.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import reduce, wraps
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import tilery
from tilery import ir
from tilery.cutile import frontend, release, source_checks
from tilery.cutile.frontend import tile
from tilery.cutile.patching import Patches
from tilery.cutile.source_checks import INDEX, SLICE
from tilery.errors import Unsupported

if TYPE_CHECKING:
    from tilery.cutile.annotation import Annotation

Var: TypeAlias = Any


class Compiled(NamedTuple):
    module: tilery.Module
    bytecode: bytes
    """What a GPU would get."""
    has_breakpoint: bool = False


def load(kernel: Any, compile_kernel: Callable[[], bytes]) -> Compiled:
    """The module that `compile_kernel` writes, with names and checks. Hold the compiler's lock."""
    try:
        with Patches() as patches:
            return _FrontEndNotes(patches, None).compiled(kernel, compile_kernel())
    except Exception:
        if not release.UNTESTED:
            raise
    bytecode = compile_kernel()
    return Compiled(tilery.load(bytecode), bytecode)


def load_annotated(kernel: Any, compile_kernel: Callable[[], bytes], with_variables: bool) -> Compiled:
    """The same, with waypoints too."""
    from tilery.cutile.annotation import Annotation  # few launches need it

    with Patches() as patches:
        return _FrontEndNotes(patches, Annotation(patches, with_variables)).compiled(kernel, compile_kernel())


def _watched(function: Callable[..., Any], note: Callable[..., None]) -> Callable[..., Any]:
    """`function`, which also calls `note(result, *args)` on this thread."""
    thread = threading.get_ident()

    @wraps(function)
    def call(*args: Any, **options: Any) -> Any:
        result = function(*args, **options)
        if threading.get_ident() == thread:
            note(result, *args)
        return result

    return call


class _FrontEndNotes:
    def __init__(self, patches: Patches, annotation: Annotation | None) -> None:
        self._annotation, self._has_breakpoint = annotation, False
        self._keeper: Any = None
        self._safe_pointers: set[Var] = set()  # of accesses that check their bounds
        self._names: dict[Var, str] = {}  # the first that each got
        self._makers: dict[Var, tuple[Any, int]] = {}  # before any pass: its op, and the loops around it
        self._copies: dict[Var, tuple[Any, ...]] = {}  # in a split loop: its original, then the mappers
        self._accesses: dict[Var, ir.Op] = {}  # checks, with Vars for operands, by the pointers accessed
        self._checks: dict[Var, ir.Op] = {}  # the same, by the last result of an op that they precede
        self._written: list[Any] = []  # the bytecode's values

        def watch(owner: object, name: str, note: Callable[..., None]) -> None:
            patches.set(owner, name, _watched(getattr(owner, name), note))

        def transform(body: Any, *args: Any) -> Any:
            self._run_passes: Callable[[Any], Any] = lambda block: run_passes(block, *args)
            if annotation:
                return annotation.transform_unmarked(body, self._run_passes)
            self._note_ops(body, 0)
            return self._run_passes(body)

        frontend.add_builtin(patches, breakpoint, lambda: None, self._note_breakpoint)
        run_passes = tile._compile._transform_ir
        patches.set(tile._compile, "_transform_ir", transform)
        watch(tile._compile._IrKeeper, "__init__", self._note_keeper)
        watch(tile._ir.ops, "_gather_scatter_pointer_and_mask", self._note_access)
        watch(tile._ir.ir.Mapper, "clone_var", self._note_copy)
        watch(tile._ir2bytecode.BytecodeContext, "__init__", self._note_writer)
        watch(tile._bytecode.CodeBuilder, "__init__", lambda *_: self._written.clear())
        watch(tile._bytecode.Value, "__init__", lambda _, value, *__: self._written.append(value))
        if not release.ASSIGNS_BY_OP:
            watch(tile._ir.scope.LocalScope, "store_local_variable", self._note_store)
        functions = tile._compile.tile_impl_registry.op_implementations
        patches.set_item(functions, tile.Array.slice, _watched(functions[tile.Array.slice], self._note_slice))

    def _note_breakpoint(self) -> None:
        self._has_breakpoint = True
        if self._annotation:
            self._annotation.add_breakpoint()

    def _note_keeper(self, _: None, keeper: Any) -> None:
        if self._keeper is None:  # `static_eval` may compile other kernels meanwhile
            self._keeper, keeper.final_ir = keeper, [None]

    def _note_writer(self, _: None, writer: Any) -> None:
        self._writer = writer

    def _note_store(self, _: None, scope: Any, index: int, var: Var, place: Any) -> None:
        self._names.setdefault(var, scope.local_variable_name(index))

    def _note_copy(self, copy: Var, mapper: Any, var: Var) -> None:
        if copy is not var:
            self._copies[copy] = (*self._copies.get(var, (var,)), mapper)

    def _note_access(self, made: tuple[Var, Var], array: Var, index: Var, check_bounds: Var, *_: Var) -> None:
        (pointer, mask), indices = made, tuple(index.flatten_aggregate())
        if check_bounds.get_constant():
            self._safe_pointers.add(pointer)
        elif indices:
            signed = tuple(tile._datatype.is_signed(each.get_type().dtype) for each in indices)
            operands = _operands(array, indices=indices, masks=(mask,) if mask else ())
            self._accesses[pointer] = ir.Op(INDEX, operands, {"signed": signed})

    def _note_slice(self, made: Var, array: Var, axis: Var, start: Var, stop: Var) -> None:
        part = made.get_aggregate()
        axis = axis.get_constant() % len(part.shape)
        check = ir.Op(SLICE, _operands(array, ends=(start, stop)), {"axis": axis})
        self._checks[part.base_ptr] = self._checks[part.shape[axis]] = check

    def _note_ops(self, block: Any, loops: int) -> None:
        for op in block:
            self._makers.update(dict.fromkeys(op.result_vars, (op, loops)))
            if op.op == "assign" and release.ASSIGNS_BY_OP:
                self._names.setdefault(op.value, op.result_var.name.partition(".")[0])
            elif check := self._accesses.get(getattr(op, "pointer", None)):
                self._checks[op.result_vars[-1]] = check
            for inner in op.nested_blocks:
                self._note_ops(inner, loops + (op.op == "loop"))

    def compiled(self, kernel: Any, bytecode: bytes) -> Compiled:
        if self._annotation:
            self._note_ops(self._annotation.body, 0)
            facts = self._annotation.transform_marked(self._run_passes, self._safe_pointers)
            self._keeper.final_ir, self._keeper._dataflow_results = [self._annotation.body], [facts]
        return Compiled(self._module(kernel, bytecode), bytecode, self._has_breakpoint)

    def _module(self, kernel: Any, bytecode: bytes) -> tilery.Module:
        if self._keeper is None:
            return tilery.load(bytecode)
        [body] = self._keeper.final_ir
        placed = dict(self._place_checks(body, {}, 0)) if self._checks else {}
        if placed or self._annotation:  # written again for us alone
            written = tile._compile._get_bytecode(self._keeper, kernel._compiler_options, False)
            bytecode = getattr(written, "bytecode", written)
        module = tilery.load(bytecode)
        [entry] = module.body.symbols(ir.ENTRY).values()
        read = list(_definitions(entry))
        if len(read) != len(self._written):  # the reader adds results that old bytecode lacks
            if self._annotation:
                raise Unsupported("its bytecode is too old")
            return module
        same = dict(zip(map(id, self._written), read))

        def find(var: Var) -> tuple[ir.Value, ir.Op]:
            return same[id(self._writer.get_value(var))]

        for loop in (op for op in body.traverse() if op.op == "loop" and op.is_for_loop):
            counter = self._copies.get(loop.induction_var, (loop.induction_var,))[0]
            find(loop.induction_var)[0].name = self._names.get(counter)
        for check in placed.values():
            check.operands = {name: tuple(find(v)[0] for v in check.values(name)) for name in check.operands}
        source_checks.insert(module, {find(var)[1]: check for var, check in placed.items()})
        if self._annotation:
            self._annotation.finish(module, lambda value: same[id(value)][1], lambda var: find(var)[0])
        return module

    def _place_checks(self, block: Any, outer: dict[Any, Any], loops: int) -> Iterator[tuple[Var, ir.Op]]:
        """Each check with the result of the op that it precedes. The block gains what they need."""
        known, ops = outer | {var: var for var in block.params}, list[Any]()

        def computed(var: Var) -> Var:
            """Computed again if the front end removed it, or None if that takes a load or a loop."""
            current = reduce(lambda each, mapper: mapper.get_var(each), mappers, var)
            maker, _ = self._makers.get(var, (None, 0))
            if current not in known and maker and not (maker.nested_blocks or maker.memory_effect):
                inputs = {each: computed(each) for each in maker.all_inputs()}
                if all(inputs.values()) and len(maker.result_vars) == 1:
                    mapper = tile._ir.ir.Mapper(var.ctx)
                    for old, new in inputs.items():
                        mapper.set_var(old, new)
                    ops.append(replace(maker.clone(mapper), loc=op.loc))
                    known[current] = ops[-1].result_var
            return known.setdefault(current, None)

        for op in block:
            for inner in op.nested_blocks:
                yield from self._place_checks(inner, known, loops + (op.op == "loop"))
            result = op.result_vars[-1] if op.result_vars else None
            original, *mappers = self._copies.get(result, (result,))
            if (check := self._checks.get(original)) and check not in known:
                operands: Any = {name: tuple(map(computed, check.values(name))) for name in check.operands}
                # A slice may have left a loop that never runs. Then only what it assumes has to hold.
                is_hoisted = check.name == SLICE and loops < self._makers[original][1]
                if is_hoisted or not all(operands["extents"]):
                    operands["extents"] = ()
                if all(map(all, operands.values())) and (op.op == "assume_bounded" or not is_hoisted):
                    known[check] = check
                    yield result, replace(check, operands=operands)
            ops.append(op)
            known.update(zip(op.result_vars, op.result_vars))
        block[:] = ops


def _operands(array: Var, **others: tuple[Var, ...]) -> dict[str, Any]:
    return {"base": (array.get_aggregate().base_ptr,), "extents": array.get_aggregate().shape, **others}


def _definitions(parent: ir.Op) -> Iterator[tuple[ir.Value, ir.Op]]:
    """Each value with its op, in the order in which bytecode defines them."""
    for region in parent.regions:
        yield from ((argument, parent) for argument in region.arguments)
        for op in region.ops:
            yield from _definitions(op)
    yield from ((result, parent) for result in parent.results)
