"""The innermost wrapper. It calls third-party ops block by block if need be, and checks what they return."""

from __future__ import annotations

from collections.abc import Generator, Mapping, Sequence
from typing import Any

import numpy as np

from tilery.errors import Error, PluginError
from tilery.ir import Op, TileType, TokenType, Value
from tilery.passes.affine import takes_ramps
from tilery.plugin import Array, OpSpec, Place, Run, hookimpl, numerics
from tilery.runtime.execution.blocks import BATCH_AXES
from tilery.runtime.execution.context import BlockContext
from tilery.runtime.execution.frames import Outcome, fetched, merge, rank_of


class Guard:
    name = "tilery.runtime"

    def __init__(self, plugin_of: Mapping[str, str], takes_ramps: bool) -> None:
        """`plugin_of` names the plugin of each op that is to be guarded."""
        self._plugin_of, self._takes_ramps = plugin_of, takes_ramps

    @hookimpl(wrapper=True, trylast=True)
    def tilery_execute(self, op: Op, spec: OpSpec) -> Generator[None, Run | None, Run | None]:
        foreign = _ForeignOp(op, spec, self._plugin_of[op.name]) if op.name in self._plugin_of else None
        try:
            run = yield
            if run and spec.affine and self._takes_ramps and takes_ramps(op, spec):
                run = spec.affine(op, run)
        except Exception as error:
            if foreign is None or isinstance(error, Error):
                raise
            raise foreign.error(f"could not be planned: {type(error).__name__}: {error}") from error
        if foreign is None or run is None or op.regions:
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
            # In a reduction's region, scalars have a whole tile's axes for their batch.
            follows = self._spec.elementwise and not result.shape and np.ndim(value) > 1
            follows = follows and value.shape == np.broadcast_shapes(*map(np.shape, operands))
            self._check(context, result, value, value.shape if follows else context.batch)
        return self._returned(results)

    def run_each_block(self, context: BlockContext, *operands: Any) -> Any:
        frame, outcomes = context.frame, []
        try:
            for block in frame.blocks.each():
                context.frame = own = frame.narrowed(block, [None, *self._op.inputs()])
                results = self._call(_OneBlock(context), self._map(fetched(self._op, own.values), _unbatched))
                for result, value in zip(self._op.results, results):
                    self._check(context, result, value, None)
                batched = [value[np.newaxis] if isinstance(value, np.ndarray) else value for value in results]
                outcomes.append(Outcome(None, block, batched, list(map(own.shadows.get, self._op.results))))
        finally:
            context.frame = frame
        merged = merge(frame.blocks, outcomes, self._op.results)
        frame.bind(self._op.results, merged)  # for the shadows that observers gave them
        return self._returned(list(merged.values))

    def error(self, problem: str) -> PluginError:
        place = f"{self._op.location}: " if self._op.location else ""
        return PluginError(f"{place}'{self._op.name}' of plugin '{self._plugin}' {problem}")

    def _map(self, operands: Sequence[Any], change: Any) -> list[Any]:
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
        if isinstance(value, numerics.Ramp) and self._spec.affine:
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
