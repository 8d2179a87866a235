"""Torch's ops on the device, where its CPU kernels are less precise than a GPU's, or more.

Kernels are tested against these ops, with tolerances that were chosen on a GPU.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from torch.nn import functional

from tilery import settings
from tilery.standin.torch import allocations, placement, products
from tilery.standin.torch.placement import Side

HALVES = (torch.float16, torch.bfloat16)

# For each product, the positions of its factors.
_PRODUCTS = {
    **dict.fromkeys((torch.bmm, torch.matmul, torch.mm, functional.linear), slice(0, 2)),
    **dict.fromkeys((torch.Tensor.bmm, torch.Tensor.matmul, torch.Tensor.mm), slice(0, 2)),
    **dict.fromkeys((torch.addmm, torch.baddbmm, torch.einsum), slice(1, None)),
    torch.Tensor.__matmul__: slice(0, 2),
}
# A GPU computes these in f32 and rounds once. The CPU's kernels round on the way, in `backward` above all.
_SUMMING = {
    functional.conv1d, functional.conv2d, functional.conv3d, functional.group_norm, functional.layer_norm,
    functional.scaled_dot_product_attention, torch.group_norm, torch.layer_norm,
}  # fmt: skip
# On a GPU, torch and a kernel share one math library, and suites assert equality. The VM rounds these
# correctly, while the CPU's kernels may be one ulp off.
_MATH = "cos cosh log log2 rsqrt sin sinh sqrt tan tanh".split()  # noqa: SIM905
_FFTS = [f"{kind}fft{axes}" for kind in ("", "i", "r", "ir", "h", "ih") for axes in ("", "2", "n")]


def call(func: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    if func in _PRODUCTS and settings.card_sums() and _gives_halves(args):
        return products.call(func, *args, **kwargs)
    adapted = _ADAPTED.get(func)
    if not adapted or "out" in kwargs or placement.common_side((*args, *kwargs.values())) is Side.HOST:
        return func(*args, **kwargs)
    return allocations.as_one_op(adapted, func, args, kwargs)


def _gives_halves(args: Any) -> bool:
    return _is_autocast_on() or any(each.dtype in HALVES for each in placement.tensors_in(args))


def _is_autocast_on() -> bool:
    return bool(torch.is_autocast_enabled("cpu") or torch.is_autocast_enabled("cuda"))


def _correctly_rounded(func: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    x = args[0] if args else kwargs["input"]
    if torch.result_type(x, 1.0) != torch.float32:
        return func(x)
    return func(x.float().double()).float()


def _absolute(func: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    x = args[0] if args else kwargs["input"]
    return x.clone() if x.dtype == torch.bool else func(x)  # The CPU has no kernel for bool.


def _histogram(func: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    """The CPU has no kernel for integers, such as the expert ids that a router counts."""
    x, *rest = args or [kwargs.pop("input")]
    return func(x if x.is_floating_point() else x.double(), *rest, **kwargs).to(x.dtype)


def _transformed(func: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    """The CPU has no FFT in f16."""
    if not args or getattr(args[0], "dtype", None) not in (torch.float16, torch.complex32):
        return func(*args, **kwargs)
    result = func(args[0].to(torch.promote_types(args[0].dtype, torch.float32)), *args[1:], **kwargs)
    return result.to(torch.complex32 if result.is_complex() else torch.float16)


def _summed(func: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    if func in _PRODUCTS and args and isinstance(args[-1], torch.dtype):
        args, kwargs = args[:-1], {**kwargs, "out_dtype": args[-1]}
    dtypes = {value.dtype for value in (*args, *kwargs.values()) if _is_numeric(value)}
    if len(dtypes) != 1 or _is_autocast_on():
        return func(*args, **kwargs)
    (dtype,) = dtypes
    if dtype in HALVES:
        # On a GPU, cuBLAS and a kernel sum in the same order and agree. With quick sums they do not, so the
        # reference at least adds no error of its own. It is also much faster than torch's f16 product.
        return _call_widened(func, args, kwargs, torch.float64 if func in _PRODUCTS else torch.float32, dtype)
    if kwargs.get("out_dtype") == dtype:  # The CPU has no kernel that takes one.
        kwargs = {name: value for name, value in kwargs.items() if name != "out_dtype"}
    if dtype == torch.float32 and func in _PRODUCTS and _allows_tf32():
        args = list(args)
        args[_PRODUCTS[func]] = [_if_numeric(_as_tf32, factor) for factor in args[_PRODUCTS[func]]]
    return func(*args, **kwargs)


def _call_widened(func: Any, args: Any, kwargs: dict[str, Any], wide: Any, narrow: Any) -> Any:
    def widened(value: Any) -> Any:
        return _if_numeric(lambda tensor: tensor.to(wide), value)

    options = {name: widened(value) for name, value in kwargs.items() if name != "out_dtype"}
    return func(*map(widened, args), **options).to(kwargs.get("out_dtype") or narrow)


def _allows_tf32() -> bool:
    matmul = torch.backends.cuda.matmul
    return matmul.fp32_precision == "tf32" if hasattr(matmul, "fp32_precision") else matmul.allow_tf32


def _as_tf32(tensor: Any) -> Any:
    """Rounded to 10 bits of fraction, ties to even. The gradient passes unchanged."""
    exact = tensor.detach()
    bits = exact.view(torch.int32)
    rounded = ((bits + 0xFFF + ((bits >> 13) & 1)) & ~0x1FFF).view(torch.float32)
    return tensor + (rounded - exact).nan_to_num(0)


def _if_numeric(convert: Callable[[Any], Any], value: Any) -> Any:
    return convert(value) if _is_numeric(value) else value


def _is_numeric(value: Any) -> bool:
    return isinstance(value, torch.Tensor) and value.dtype != torch.bool


_ADAPTED: dict[Any, Callable[..., Any]] = {
    **dict.fromkeys([*_PRODUCTS, *_SUMMING], _summed),
    **{getattr(owner, name): _correctly_rounded for owner in (torch, torch.Tensor) for name in _MATH},
    **{getattr(torch.fft, name): _transformed for name in _FFTS},
    **dict.fromkeys((torch.abs, torch.Tensor.abs), _absolute),
    **dict.fromkeys((torch.histc, torch.Tensor.histc), _histogram),
}
