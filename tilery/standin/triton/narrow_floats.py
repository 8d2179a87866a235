"""bf16 and fp8 in Triton's interpreter, which holds them as integers and would compute on their bits.

They stay bits. Whatever computes gets them as f32, and its result is rounded once.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import triton.language as tl
from triton.runtime import interpreter
from triton.runtime.interpreter import InterpreterBuilder, ReduceOps, ScanOps, TensorHandle
from wrapt import wrap_function_wrapper

from tilery import numerics

_NARROW = {"bf16": "bf16", "fp8e4nv": "f8E4M3FN", "fp8e5": "f8E5M2"}
_FORMATS = {
    triton_name: numerics.FORMATS[name]
    for triton_name, name in {**_NARROW, "fp16": "f16", "fp32": "f32", "fp64": "f64"}.items()
}


def _is_narrow(value: Any) -> bool:
    # The interpreter gives a comparison's booleans the type of its operands.
    return isinstance(value, TensorHandle) and value.dtype.scalar.name in _NARROW and value.data.dtype != bool


def _numbers(handle: Any) -> Any:
    return handle.data.view(_FORMATS[handle.dtype.scalar.name].dtype) if _is_narrow(handle) else handle.data


def _widened(value: Any) -> Any:
    return TensorHandle(_numbers(value).astype(np.float32), tl.float32) if _is_narrow(value) else value


def _rounded(numbers: Any, dtype: Any, mode: str = "nearest_even") -> Any:
    convert = numerics.from_integer if numbers.dtype.kind in "biu" else numerics.convert
    with np.errstate(all="ignore"):
        result = convert(numbers.reshape(-1), _FORMATS[dtype.name], mode).reshape(numbers.shape)
    return TensorHandle(numerics.bits_of(result) if dtype.name in _NARROW else result, dtype)


def _compute(operation: Callable[..., Any], builder: Any, args: Any, kwargs: Any) -> Any:
    """For an operation whose result has the type of its last operand, unless it compares."""
    if not any(map(_is_narrow, args)):
        return operation(*args, **kwargs)
    result = operation(*map(_widened, args), **kwargs)
    last = [arg for arg in args if isinstance(arg, TensorHandle)][-1]
    return (
        _rounded(result.data, last.dtype.scalar) if _is_narrow(last) and result.data.dtype != bool else result
    )


def _fma(fma: Callable[..., Any], builder: Any, args: Any, kwargs: Any) -> Any:
    """By way of f32 it would round twice."""
    if not all(map(_is_narrow, args)):
        return fma(*args, **kwargs)
    x, y, z = np.broadcast_arrays(*map(_numbers, args))
    with np.errstate(all="ignore"):
        result = numerics.fma(x, y, z)
    return TensorHandle(numerics.bits_of(result), args[0].dtype.scalar)


def _cast(cast: Callable[..., Any], builder: Any, args: Any, kwargs: Any) -> Any:
    source, target, *rounding = args
    is_known = source.dtype.scalar.name in _FORMATS or source.dtype.scalar.is_int()
    if target.scalar.name in _FORMATS and is_known and (rounding or target.scalar.name in _NARROW):
        toward_zero = interpreter._ir.ROUNDING_MODE.RTZ in rounding
        return _rounded(_widened(source).data, target.scalar, "zero" if toward_zero else "nearest_even")
    with np.errstate(invalid="ignore"):  # NumPy warns of a signalling NaN
        return cast(_widened(source), target, *rounding)


def _combine(reduction: Callable[..., Any], owner: Any, args: Any, kwargs: Any) -> Any:
    """For the reductions and scans that the interpreter leaves to NumPy."""
    tensor, *rest = args
    if not _is_narrow(tensor.handle):
        return reduction(*args, **kwargs)

    def narrowed(result: Any) -> Any:
        if isinstance(result, tuple | list):
            return type(result)(map(narrowed, result))
        if result.dtype.is_int():  # the index of an extreme
            return result
        bits = _rounded(result.handle.data, tensor.dtype).data
        return owner.to_tensor(bits if result.type.is_block() else bits[0], tensor.dtype)

    return narrowed(reduction(owner.to_tensor(_widened(tensor.handle).data, tl.float32), *rest, **kwargs))


def _atomic(atomic: Callable[..., Any], builder: Any, args: Any, kwargs: Any) -> Any:
    operation, pointers, values, mask, *_ = args
    if not _is_narrow(values) or operation != interpreter._ir.ATOMIC_OP.FADD:
        return atomic(*args, **kwargs)
    addresses, bits = pointers.data.ravel(), values.data.ravel()
    before, waiting = np.zeros_like(bits), np.flatnonzero(mask.data)
    while waiting.size:  # Lanes with one address take turns.
        lanes = waiting[np.unique(addresses[waiting], return_index=True)[1]]
        every = np.ones(lanes.size, bool)
        before[lanes] = interpreter._interpreter.load(addresses[lanes], every, bits[lanes], bits.dtype)
        total = builder.create_fadd(*(TensorHandle(side[lanes], values.dtype) for side in (before, bits)))
        interpreter._interpreter.store(addresses[lanes], total.data, every)
        waiting = np.setdiff1d(waiting, lanes)
    return TensorHandle(before.reshape(values.data.shape), values.dtype.scalar)


def _load_padded(load: Callable[..., Any], builder: Any, args: Any, kwargs: Any) -> Any:
    with np.errstate(invalid="ignore"):
        result = load(*args, **kwargs)
    descriptor, indices, *_ = args
    if not (_is_narrow(result) and getattr(getattr(descriptor, "padding", None), "name", "") == "PAD_NAN"):
        return result
    inside = descriptor.materialize_pointers(indices)[1].data
    nan = _rounded(np.array([np.nan]), result.dtype.scalar).data
    return TensorHandle(np.where(inside, result.data, nan), result.dtype)


def _scaled_factor(decode: Callable[..., Any], owner: None, args: Any, kwargs: Any) -> Any:
    """`dot_scaled` would take bf16 through f16."""
    return _widened(args[0]).data if _is_narrow(args[0]) else decode(*args, **kwargs)


_WRAPPERS = (
    (InterpreterBuilder, "binary_op unary_op create_clampf create_dot create_erf create_rsqrt", _compute),
    (InterpreterBuilder, "create_fma", _fma),
    (InterpreterBuilder, "cast_impl create_fp_to_fp", _cast),
    (InterpreterBuilder, "create_atomic_rmw", _atomic),
    (InterpreterBuilder, "create_descriptor_load", _load_padded),
    (ReduceOps, "min_max sum", _combine),
    (ScanOps, "cumsum cumprod", _combine),
    (interpreter, "_mxfp_value_handle_to_float32", _scaled_factor),
)


def install() -> None:
    for owner, names, wrapper in _WRAPPERS:
        for name in filter(vars(owner).__contains__, names.split()):  # older releases lack some
            wrap_function_wrapper(owner, name, wrapper)
    InterpreterBuilder.get_bf16 = lambda builder, value: _rounded(np.array([value], np.float32), tl.bfloat16)
