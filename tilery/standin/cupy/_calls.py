"""The one way from a function or method of CuPy's to NumPy's, and back."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any

import numpy as np

from tilery.plugin.allocations import owner_of
from tilery.standin import oversize, streams

from . import cuda
from ._array import STRICT, elements_of, ndarray, shared, wrap
from ._flows import Op, follow, leaves, mapped
from ._host_operands import refuse_host_operands, stays_on_host
from ._products import half_product, is_half_product
from ._sizes import SHAPE_MADE_BY
from .cuda import memory

_GIVE_PYTHON_SCALARS = frozenset({"allclose", "array_equal", "array_equiv", "count_nonzero"})
_WRAP_AROUND = frozenset({"put", "take"})


def on_device(function: Callable[..., Any], name: str | None = None) -> Callable[..., Any]:
    """A NumPy function as CuPy has it: its results are device arrays, and it never warns of overflow."""

    @wraps(function)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        return call(function, args, kwargs, name)

    return wrapper


def call(function: Any, args: Any, kwargs: dict[str, Any], name: str | None = None) -> Any:
    """`name` says what the function does, if its own does not."""
    __tracebackhide__ = True
    name = name or str(getattr(function, "__name__", ""))
    if STRICT:
        if stays_on_host(name, args):
            return function(*args, **kwargs)
        args, kwargs = _as_cupy_takes_them(function, name, args, kwargs)
    if oversize.watcher and name in SHAPE_MADE_BY:
        with suppress(TypeError, ValueError, ArithmeticError):  # NumPy will refuse the call
            oversize.asked_for(SHAPE_MADE_BY[name](*args, **kwargs))
    arrays: dict[int, tuple[Any, ndarray]] = {}

    def unwrapped(value: Any) -> Any:
        if not isinstance(value, ndarray):
            return value
        elements = elements_of(value)
        arrays[id(elements)] = elements, value
        return elements

    options = {key: mapped(unwrapped, value) for key, value in kwargs.items()}
    op = Op(function, name, mapped(unwrapped, tuple(args)), options, arrays)
    if STRICT and streams.capturing(stream := cuda.get_current_stream()):
        return _captured(op, stream)
    result = _placed(op, _evaluate(op))
    if STRICT:
        follow(op, cuda.get_current_stream())
    return result


def _as_cupy_takes_them(function: Any, name: str, args: Any, kwargs: dict[str, Any]) -> Any:
    if isinstance(function, np.ufunc) and len(args) > function.nin:
        outs = (*args[function.nin :], *[None] * (function.nargs - len(args)))
        args, kwargs = args[: function.nin], {**kwargs, "out": outs}
    if name in _WRAP_AROUND and len(args) < 4:
        kwargs = {"mode": "wrap", **kwargs}
    args, kwargs = mapped(shared, tuple(args)), {key: mapped(shared, value) for key, value in kwargs.items()}
    refuse_host_operands(function, name, args, kwargs)
    return args, kwargs


def _evaluate(op: Op) -> Any:
    with np.errstate(all="ignore"):
        result = half_product(op) if is_half_product(op) else op.function(*op.args, **op.kwargs)
    return np.asarray(result) if op.name in _GIVE_PYTHON_SCALARS else result


def _placed(op: Op, value: Any) -> Any:
    """A result on the device: an operand itself, a view of one, or new memory."""
    if isinstance(value, (list, tuple)):
        return getattr(value, "_make", type(value))([_placed(op, each) for each in value])
    if not isinstance(value, (np.ndarray, np.generic)):
        op.results.append(value)
        return value
    if id(value) in op.arrays:
        op.results.append(value)
        return op.arrays[id(value)][1]
    value = np.asarray(value)
    if not op.arrays:
        oversize.asked_for(value.shape)
    for elements, array in op.arrays.values():
        if np.may_share_memory(value, elements):
            op.results.append(value)
            return wrap(value, base=array)
    if op.name in ("empty", "empty_like"):
        op.results.append(value := memory.uninitialized_like(value))
    elif STRICT or _is_new(op, value):
        elements = memory.zeros_like(value)
        if op.name != "zeros":  # pages that are never touched cost nothing
            elements[...] = value
        op.new.append(len(op.results))
        op.results.append(value := elements)
    return wrap(value)


def _is_new(op: Op, value: Any) -> bool:
    """Outside strict mode, a device array may be a view of the host's memory."""
    hosts = (each for each in leaves((*op.args, *op.kwargs.values())) if isinstance(each, np.ndarray))
    return owner_of(value).is_private and not any(np.may_share_memory(value, each) for each in hosts)


def _captured(op: Op, stream: object) -> Any:
    """The op runs once for the shapes of its results, and what it did to its operands is undone."""
    if op.waits:
        streams.synchronize(stream)
    before = [(elements, elements.copy()) for elements, _ in op.arrays.values() if elements.flags.writeable]
    result = _placed(op, _evaluate(op))
    for elements, saved in before:
        elements[...] = saved
    for position in op.new:
        memory.leave_unwritten(op.results[position])

    def replay() -> None:
        values = list(leaves(_evaluate(op), (list, tuple)))
        for position in op.new:
            op.results[position][...] = values[position]
        follow(op, stream)

    streams.submit(stream, replay)
    return result
