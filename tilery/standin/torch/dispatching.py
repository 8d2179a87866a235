"""Strict mode's view of torch: a dispatch mode, which sees every op that runs, in `backward` too."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from tilery import settings
from tilery.standin.torch import (
    accesses,
    allocations,
    autocast,
    mixing,
    patching,
    placement,
    products,
    seeds,
    tensors,
)
from tilery.standin.torch.accesses import memory
from tilery.standin.torch.placement import Side, tensors_in

_aten = torch.ops.aten
_LEGACY_CONSTRUCTORS = (_aten.lift_fresh.default, _aten.empty.memory_format)
# The CPU has these for integers too.
_WITHOUT_INTEGERS = {
    getattr(_aten, name)
    for name in ("addbmm", "addmm", "addmv", "baddbmm", "bmm", "convolution", "dot", "mm", "mv", "vdot")
}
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
        if torch._C._len_torch_dispatch_stack():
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
    if name.startswith(("auto_functionalized", "with_effects")):
        return _run_wrapped
    if (
        not isinstance(op, torch._ops.OpOverload)
        or op.namespace == "profiler"
        or not torch._C._dispatch_has_kernel(name)
    ):
        return _run_unwatched
    if _has_kernel(name, _Key.CompositeImplicitAutograd) and not _has_kernel(name, _Key.CPU):
        return _run_parts
    return _run_builtin if op.namespace in ("aten", "prims", "c10d") else _run_custom


def _run_parts(op: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    """Autograd takes such an op apart, but it is off in inference mode."""
    if not _are_dense(tensors_in((*args, *kwargs.values()))):
        return _run_unwatched(op, args, kwargs)
    with _watching():
        return op._op_dk(_Key.CompositeImplicitAutograd, *args, **kwargs)


def _run_wrapped(op: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    """What `torch.compile` makes of a custom op that writes to its arguments."""
    with _watching():
        return op.py_kernels[_Key.CompositeExplicitAutograd](*args, **kwargs)


def _run_unwatched(op: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    """For ops that refuse to run under a mode, as `torch.cond` does, or that touch no dense memory."""
    result, operands = op(*args, **kwargs), tensors_in((*args, *kwargs.values()))
    for operand in operands:
        memory.forget_marks(operand)
    for tensor in tensors_in((result,)):
        _place(tensor, placement.common_side(operands), operands)
    return result


def _run_custom(op: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    """Watch what a custom op does, whatever its schema says."""
    operands = tensors_in((*args, *kwargs.values()))
    if not _are_dense(operands):
        return _run_unwatched(op, args, kwargs)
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
        operands = tensors_in((*args, *kwargs.values()))
        if len(operands) > 1:
            mixing.check(op, args, kwargs, operands)
            if op.overloadpacket in _WITHOUT_INTEGERS and all(map(_has_device_integers, operands)):
                name = op.overloadpacket.__name__
                raise NotImplementedError(f'"{name}" is not implemented for {operands[0].dtype} on CUDA')
        return accesses.dispatch(op, args, kwargs, partial(_run_and_place, op, args, kwargs, operands))


def _has_device_integers(tensor: Any) -> bool:
    is_integer = not (tensor.is_floating_point() or tensor.is_complex())
    return is_integer and tensor.numel() > 0 and memory.is_on_device(tensor)


def _run_and_place(op: Any, args: Any, kwargs: dict[str, Any], operands: list[Any]) -> Any:
    side = _side_of_results(op, [each for each in operands if each is not kwargs.get("out")])
    if _is_random(op):
        with seeds.drawing_on(side):
            result = allocations.run(op, args, kwargs)
    elif (result := products.on_tensor_cores(op, args, kwargs)) is None:
        result = allocations.run(op, args, kwargs)
    if mixing.goes_by_index(op):
        for index, tensor in enumerate(result or ()):
            _place(tensor, placement.common_side(mixing.at_index(args, index)), operands)
    elif side:
        for tensor in tensors_in((result,)):
            _place(tensor, side, operands)
    return result


def _side_of_results(op: Any, operands: list[Any]) -> Side | None:
    call = placement.current_call
    if op is _aten.lift_fresh.default or not operands:
        return call.side or (Side.HOST if op in _LEGACY_CONSTRUCTORS and _is_called_from_python() else None)
    if op.is_view or op.overloadpacket in (_aten.copy_, _aten.set_):
        return None
    return call.side if call.is_named else placement.common_side(operands)


def _is_called_from_python() -> bool:
    """Unlike other calls, `torch.Tensor(...)` leaves the function mode on the stack."""
    return bool(torch._C._len_torch_function_stack()) and torch._C._current_autograd_node() is None


def _place(tensor: Any, side: Side | None, operands: list[Any]) -> None:
    storage = placement.storage_of(tensor)
    if side and storage is not None and placement.side_of_storage(storage) is None:
        placement.mark_storage(storage, side)
        if side is Side.DEVICE and not any(placement.storage_of(each) is storage for each in operands):
            allocations.allocated(storage)


@cache
def _is_random(op: Any) -> bool:
    return torch.Tag.nondeterministic_seeded in op.tags


def _are_dense(operands: list[Any]) -> bool:
    return all(torch._C._dispatch_keys(operand).has(_Key.CPU) for operand in operands)


def _run_thread(run: Callable[..., Any], *args: Any) -> Any:
    autocast.start_thread()
    with _watching():
        return run(*args)


def _run_backward(run: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    if len(args) > 1 and torch._C._current_autograd_node() is None and not placement.is_traced():
        mixing.check_gradients(*args[:2])
    return placement.call_on(None, run, args, kwargs)  # One graph may span both sides.


def install() -> None:
    if settings.strict():
        patching.wrap(threading.Thread, "_bootstrap_inner", _run_thread)
        patching.wrap(torch.autograd, "_engine_run_backward", _run_backward)
        torch._C._push_on_torch_dispatch_stack(_WATCHER)
