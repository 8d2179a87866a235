"""CUDA graphs. Launches and torch's ops on device tensors are recorded, and run at each replay."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from functools import partial
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

from tilery import settings
from tilery.standin import streams
from tilery.standin.answers import nothing_to_do
from tilery.standin.torch import accesses, placement
from tilery.standin.torch.streams import Stream, current


class _Recorder(TorchDispatchMode):  # type: ignore[misc]
    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # Otherwise the first op imports the compiler, which takes seconds.

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if not streams.capturing(current()):
            return op(*args, **kwargs)
        if op.namespace not in ("aten", "prims", "profiler"):
            # A custom op: record what it does, its launches included, and not the op itself.
            with self:
                return op.redispatch(torch._C.DispatchKeySet(torch._C.DispatchKey.CPU), *args, **kwargs)
        with torch._C.DisableTorchFunction():
            if settings.strict():
                accesses.check_capturable(op, args, kwargs)
            return _record(op, args, kwargs)


def _record(op: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    operands = _tensors((args, kwargs))
    is_sent = placement.current_call.is_named and placement.current_call.side is placement.Side.DEVICE
    on_host = operands and placement.common_side(operands) is placement.Side.HOST and not is_sent
    if op.is_view or torch.Tag.inplace_view in op.tags or on_host:
        return op(*args, **kwargs)
    if "empty" in op.name():
        # Ops that follow are run once now, for their shapes, and must not index with garbage.
        result = op(*args, **kwargs)
        result.untyped_storage().fill_(0)
        return result
    # A graph holds addresses: what later happens to the tensor objects must not reach it.
    call = partial(
        op, *tree_map_only(torch.Tensor, _alias, args), **tree_map_only(torch.Tensor, _alias, kwargs)
    )
    if op._schema.is_mutable and all(result.alias_info for result in op._schema.returns):
        streams.submit(current(), partial(_replay, current(), call, []))
        return _written_operands(op._schema, args, kwargs)
    result = op(*args, **kwargs)
    if outputs := _tensors(result):
        streams.submit(current(), partial(_replay, current(), call, [_alias(output) for output in outputs]))
    return result


def _written_operands(schema: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    """What an in-place op would return."""
    given = dict(zip((argument.name for argument in schema.arguments), args)) | kwargs
    written = [given[a.name] for a in schema.arguments if a.alias_info and a.alias_info.is_write]
    count = len(schema.returns)
    return None if count == 0 else written[0] if count == 1 else tuple(written[:count])


def _replay(stream: Stream, call: Any, outputs: list[Any]) -> None:
    with (
        stream,
        torch._C.DisableTorchFunction(),
        torch.inference_mode(),
        torch._C._DisableAutocast(),
    ):
        for output, value in zip(outputs, _tensors(call())):
            output.copy_(value, non_blocking=True)


def _alias(tensor: Any) -> Any:
    return tensor.data


def _tensors(tree: Any) -> list[Any]:
    return [leaf for leaf in tree_leaves(tree) if isinstance(leaf, torch.Tensor)]


class CUDAGraph:
    register_generator_state = nothing_to_do

    def __init__(self, keep_graph: bool = False) -> None:
        self._graph: streams.Graph | None = None
        self._recorder = _Recorder()

    def capture_begin(self, pool: object = None, capture_error_mode: str = "global") -> None:
        if settings.strict() and current() == torch.cuda.default_stream():
            raise RuntimeError("CUDA graphs must be captured on a non-default stream.")
        self._graph = streams.Graph()
        self._graph.begin_capture(current())
        self._recorder.__enter__()

    def capture_end(self) -> None:
        graph = self._captured("capture_end")
        if graph.is_being_captured:
            self._recorder.__exit__(None, None, None)
        graph.end_capture()

    def replay(self) -> None:
        self._captured("replay").replay(current())

    def _captured(self, method: str) -> streams.Graph:
        if self._graph is None:
            raise RuntimeError(f"Called CUDAGraph::{method} without a preceding successful capture.")
        return self._graph

    def reset(self) -> None:
        self._graph = None

    def instantiate(self) -> None:
        self._captured("instantiate")

    def pool(self) -> tuple[int, int]:
        return _pool_handle()


@contextlib.contextmanager
def _graph(cuda_graph: CUDAGraph, pool: object = None, stream: Any = None, **options: Any) -> Iterator[None]:
    streams.synchronize_device()
    with stream or Stream():
        cuda_graph.capture_begin()
        try:
            yield
        finally:
            cuda_graph.capture_end()


def _pool_handle() -> tuple[int, int]:
    return 0, streams.new_handle()


def install() -> None:
    for module in (torch.cuda, torch.cuda.graphs):
        module.CUDAGraph = CUDAGraph
        module.graph = _graph
        module.graph_pool_handle = _pool_handle
        module.is_current_stream_capturing = lambda: streams.capturing(current())
        module.make_graphed_callables = lambda callables, *args, **kwargs: callables
