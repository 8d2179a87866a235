"""The innermost wrapper of third-party ops: it calls them block by block and checks what they return."""

from __future__ import annotations

from collections.abc import Generator, Mapping
from typing import Any

import numpy as np

from tilery.errors import Error, PluginError
from tilery.ir import Op, TileType, TokenType, Value
from tilery.plugin import Array, OpSpec, Place, Run, hookimpl
from tilery.runtime.blocks import BATCH_AXES, Selection
from tilery.runtime.context import BlockContext
from tilery.runtime.frames import Frame, Outcome, merge, rank_of, take


class Adapter:
    name = "tilery.runtime"

    def __init__(self, plugin_of: Mapping[str, str]) -> None:
        """`plugin_of` names the plugin of each op that is to be wrapped."""
        self._plugin_of = plugin_of

    @hookimpl(wrapper=True, trylast=True)
    def tilery_execute(self, op: Op, spec: OpSpec) -> Generator[None, Run | None, Run | None]:
        if op.name not in self._plugin_of:
            return (yield)
        foreign = _ForeignOp(op, spec, self._plugin_of[op.name])
        try:
            run = yield
        except Error:
            raise
        except Exception as error:
            raise foreign.error(f"could not be planned: {type(error).__name__}: {error}") from error
        if run is None or op.regions:
            return run
        foreign.run = run
        return foreign.run_batch if spec.batched else foreign.run_each_block


class _ForeignOp:
    run: Run

    def __init__(self, op: Op, spec: OpSpec, plugin: str) -> None:
        self._op, self._spec, self._plugin = op, spec, plugin

    def run_batch(self, context: BlockContext, *operands: Any) -> Any:
        results = self._call(context, self._map(operands, lambda value, rank: value))
        for result, value in zip(self._op.results, results):
            self._check(context, result, value, context.batch)
        return self._returned(results)

    def run_each_block(self, context: BlockContext, *operands: Any) -> Any:
        frame, outcomes = context.frame, []
        try:
            for block in frame.blocks.each():
                selection = Selection(frame.blocks, block)
                context.frame = Frame(block, {}, frame.shadows)
                own = self._map(operands, lambda value, rank: _unbatched(take(selection, value, rank), rank))  # noqa: B023
                results = self._call(_OneBlock(context), own)
                for result, value in zip(self._op.results, results):
                    self._check(context, result, value, None)
                batched = [value[np.newaxis] if isinstance(value, np.ndarray) else value for value in results]
                outcomes.append(Outcome(None, block, batched, ()))
        finally:
            context.frame = frame
        return self._returned(list(merge(frame.blocks, outcomes, self._op.results).values))

    def error(self, problem: str) -> PluginError:
        place = f"{self._op.location}: " if self._op.location else ""
        return PluginError(f"{place}'{self._op.name}' of plugin '{self._plugin}' {problem}")

    def _map(self, operands: tuple[Any, ...], change: Any) -> list[Any]:
        def changed(key: Any, value: Any) -> Any:
            if isinstance(key, tuple):
                return tuple(map(changed, key, value))
            return _read_only(change(value, rank_of(key)))

        return list(map(changed, self._op.operands.values(), operands))

    def _call(self, context: object, operands: list[Any]) -> list[Any]:
        try:
            returned = self.run(context, *operands)
        except Error:
            raise
        except Exception as error:
            raise self.error(f"raised {type(error).__name__}: {error}") from error
        count = len(self._op.results)
        if not self._spec.returns_tuple:
            returned = (returned,) * count
        if not isinstance(returned, tuple | list) or len(returned) != count:
            raise self.error(f"must return a tuple of {count} results")
        return [np.asarray(value) if isinstance(value, np.generic) else value for value in returned]

    def _returned(self, results: list[Any]) -> Any:
        return tuple(results) if self._spec.returns_tuple else results[0] if results else None

    def _check(self, context: BlockContext, result: Value, value: Any, batch: tuple[int, ...] | None) -> None:
        wanted = result.type
        if value is None and (isinstance(wanted, TokenType) or not context.is_used(result)):
            return
        if not isinstance(wanted, TileType):
            if isinstance(wanted, TokenType) or not hasattr(value, "map_blocks"):
                raise self.error(f"returned {type(value).__name__} for a {wanted}")
            return
        if not isinstance(value, np.ndarray):
            raise self.error(f"returned {type(value).__name__}, not an array, for a {wanted}")
        if value.dtype != wanted.dtype:
            raise self.error(f"returned dtype {value.dtype} for a {wanted}, which needs {wanted.dtype}")
        axes = value.ndim - wanted.rank
        if batch is None:
            fits, expected = axes == 0, f"{wanted.shape}"
        else:
            fits = 1 <= axes <= max(BATCH_AXES, len(batch)) and all(
                size in (1, full) for size, full in zip(value.shape[:axes][::-1], batch[::-1])
            )
            expected = f"batch axes that broadcast to {batch}, then {wanted.shape}"
        if not fits or value.shape[axes:] != wanted.shape:
            raise self.error(f"returned shape {value.shape} for a {wanted}, which needs {expected}")


class _OneBlock:
    """The context of an op that is not batched: the same, but what it hands out has no batch axes."""

    batch = ()

    def __init__(self, context: BlockContext) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    @property
    def block_ids(self) -> tuple[Array, ...]:
        return tuple(ids.reshape(()) for ids in self._context.block_ids)

    def load(self, place: Place, *args: Any, **kwargs: Any) -> Array:
        return self._context.load(place, *args, **kwargs).reshape(place.shape)

    def update(self, place: Place, *args: Any, **kwargs: Any) -> Array | None:
        return _unbatched(self._context.update(place, *args, **kwargs), len(place.shape))

    def allocate(self, size: int, alignment: int) -> Array:
        return self._context.allocate(size, alignment).reshape(())

    def global_pointer(self, name: str) -> Array:
        return self._context.global_pointer(name).reshape(())


def _unbatched(value: Any, rank: int) -> Any:
    if isinstance(value, np.ndarray):
        return value.reshape(value.shape[value.ndim - rank :])
    return value and value.map_blocks(lambda scalar: scalar.reshape(()))


def _read_only(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        value = value.view()
        value.flags.writeable = False
    return value
