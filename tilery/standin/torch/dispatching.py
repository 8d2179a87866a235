"""Strict mode's view of torch: a dispatch mode, which sees every op that runs, in `backward` too."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from tilery import settings
from tilery.standin.torch import accesses, patching, placement, tensors
from tilery.standin.torch.placement import Side

_Key = torch._C.DispatchKey
_has_kernel = torch._C._dispatch_has_kernel_for_dispatch_key


class _Watcher(TorchDispatchMode):  # type: ignore[misc]
    supports_higher_order_operators = True

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # Otherwise the first op imports the compiler, which takes seconds.

    @classmethod
    def ignore_compile_internals(cls) -> bool:
        return True

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        # The only modes below this one are those that trace.
        if torch._C._len_torch_dispatch_stack() or not isinstance(op, torch._ops.OpOverload):
            return op(*args, **kwargs)
        if any(kind.__torch_dispatch__ is not torch.Tensor.__torch_dispatch__ for kind in types):
            return NotImplemented  # The subclass turns it into ops on plain tensors, which come back here.
        return _runner(op)(op, args, kwargs)


_WATCHER = _Watcher()


@contextlib.contextmanager
def _watching() -> Iterator[None]:
    # Entering the mode would also set flags that all threads share.
    torch._C._push_on_torch_dispatch_stack(_WATCHER)
    try:
        yield
    finally:
        torch._C._pop_torch_dispatch_stack(None)


@cache
def _runner(op: Any) -> Callable[[Any, Any, dict[str, Any]], Any]:
    name = op.name()
    if op.namespace == "profiler" or not torch._C._dispatch_has_kernel(name):
        return lambda op, args, kwargs: op(*args, **kwargs)
    if _has_kernel(name, _Key.CompositeImplicitAutograd) and not _has_kernel(name, _Key.CPU):
        return _run_parts
    return _run_builtin if op.namespace in ("aten", "prims", "c10d") else _run_custom


def _run_parts(op: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    """Autograd takes such an op apart, but it is off in inference mode."""
    if not _are_dense(_tensors_in((*args, *kwargs.values()))):
        return op(*args, **kwargs)
    with _watching():
        return op._op_dk(_Key.CompositeImplicitAutograd, *args, **kwargs)


def _run_custom(op: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    """Watch what a custom op does, whatever its schema says."""
    operands = _tensors_in((*args, *kwargs.values()))
    if not _are_dense(operands):
        return op(*args, **kwargs)
    key = _Key.BackendSelect if not operands and _has_kernel(op.name(), _Key.BackendSelect) else _Key.CPU
    with (
        torch.overrides.enable_reentrant_dispatch(),
        torch._C._AutoDispatchBelowAutograd(),
        _watching(),
        tensors.in_mode(),
    ):
        return placement.call_on(None, op.redispatch, (torch._C.DispatchKeySet(key), *args), kwargs)


def _run_builtin(op: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    with torch._C.DisableTorchFunction():
        return accesses.dispatch(op, args, kwargs, partial(_run_and_place, op, args, kwargs))


def _run_and_place(op: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    side = _side_of_results(op, _tensors_in((*args, *kwargs.values())))
    result = op(*args, **kwargs)
    if side:
        for tensor in _tensors_in((result,)):
            placement.mark(tensor, side, overwrite=False)
    return result


def _side_of_results(op: Any, operands: list[Any]) -> Side | None:
    call = placement.current_call
    if op is torch.ops.aten.lift_fresh.default or not operands:
        return call.side
    if op.is_view:
        return None
    return call.side if call.is_named else placement.common_side(operands)


def _tensors_in(values: Iterable[Any]) -> list[Any]:
    found = []
    for value in values:
        if isinstance(value, torch.Tensor):
            found.append(value)
        elif isinstance(value, (list, tuple)):
            found += _tensors_in(value)
    return found


def _are_dense(operands: list[Any]) -> bool:
    return all(torch._C._dispatch_keys(operand).has(_Key.CPU) for operand in operands)


def _run_thread(run: Callable[..., Any], *args: Any) -> Any:
    with _watching():
        return run(*args)


def _run_backward(run: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    return placement.call_on(None, run, args, kwargs)  # One graph may span both sides.


def install() -> None:
    if settings.strict():
        patching.wrap(threading.Thread, "_bootstrap_inner", _run_thread)
        patching.wrap(torch.autograd, "_engine_run_backward", _run_backward)
        torch._C._push_on_torch_dispatch_stack(_WATCHER)
