"""`torch.compile` in strict mode: fake tensors and functionalisation, but no code generator.

Fake tensors are the CPU's, and carry their sides as real ones do. Importing this module tells Dynamo of them.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import torch
from torch._dynamo import convert_frame, trace_rules, types, utils
from torch._dynamo.backends.common import aot_autograd
from torch._dynamo.guards import GuardBuilder, install_guard
from torch._dynamo.source import AttrSource
from torch._dynamo.variables import ConstantVariable, TensorVariable
from torch._dynamo.variables.builder import VariableBuilder
from torch._functorch.aot_autograd import make_boxed_func

from tilery.standin.torch import patching, placement, tensors
from tilery.standin.torch.placement import CPU, CUDA, Side

_GENERATE_CODE = ("inductor", "cudagraphs")
_NEVER_TRACED = ("cuda", "cupy", "cupyx", "tilery", "triton")
_IS_ON_HOST = "_tilery_is_on_host"


def compile(model: Any, *, backend: Any = None, **options: Any) -> Any:
    if backend is None or backend in _GENERATE_CODE:
        backend = _functionalise
        options = {name: value for name, value in options.items() if name not in ("mode", "options")}
    return torch.compile(model, backend=backend, **options)


def _functionalise(module: Any, inputs: list[Any]) -> Any:
    sides = {
        placement.side_of(tensor)
        for node in module.graph.nodes
        for tensor in placement.tensors_in([node.meta.get("example_value")])
        if tensor.dim() or node.op != "placeholder"
    }
    if sides >= {Side.HOST, Side.DEVICE}:
        return module.forward  # A functional graph would not say which of its copies cross.
    compiler = partial(_interpret, CPU if Side.HOST in sides else CUDA)
    with tensors.in_mode():
        return aot_autograd(fw_compiler=compiler, keep_inference_input_mutations=True)(module, inputs)


def _interpret(device: Any, module: Any, inputs: list[Any]) -> Any:
    for node in module.graph.nodes:
        if node.kwargs.get("device") == CPU:
            node.update_kwarg("device", device)
    module.graph.eliminate_dead_code()
    for node in list(module.graph.nodes):
        if isinstance(op := node.target, torch._ops.OpOverload) and op.namespace not in ("aten", "prims"):
            with module.graph.inserting_after(node):
                module.graph.call_function(_require_shapes, (op.name(), node, _shapes(node.meta.get("val"))))
    module.recompile()
    return make_boxed_func(module.forward)


def _shapes(results: Any) -> list[list[int | None]]:
    """None stands for a size that is known only when the graph runs."""
    return [
        [size if isinstance(size, int) else None for size in tensor.shape]
        for tensor in placement.tensors_in([results])
    ]


def _require_shapes(name: str, results: Any, promised: list[list[int | None]]) -> None:
    """Inductor's code asserts this of every custom op, since it was generated for the fake's shapes."""
    for real, fake in zip(_shapes(results), promised):
        if len(real) != len(fake) or any(size not in (None, found) for size, found in zip(fake, real)):
            raise AssertionError(f"{name} returned the shape {real}, but its fake kernel promised {fake}")


def _fake_of(variable: Any) -> Any:
    return variable.as_proxy().node.meta.get("example_value")


def _wrap_input(wrap: Callable[..., Any], builder: Any, tensor: Any) -> Any:
    variable = wrap(builder, tensor)
    if isinstance(variable, TensorVariable) and isinstance(fake := _fake_of(variable), torch.Tensor):
        placement.mark(fake, placement.side_of(tensor) or Side.DEVICE)
        install_guard(AttrSource(builder.source, _IS_ON_HOST).make_guard(GuardBuilder.CONSTANT_MATCH))
    return variable


def _run_node(run: Callable[..., Any], *args: Any) -> Any:
    with tensors.in_mode():
        return run(*args)


def _attribute(read: Callable[..., Any], variable: Any, translator: Any, name: str) -> Any:
    on_device = {"device": CUDA, "is_cuda": True, "is_cpu": False}
    if name in on_device and variable.device == CPU:
        is_on_host = placement.side_of(_fake_of(variable)) is Side.HOST
        return ConstantVariable.create(
            {"device": CPU, "is_cuda": False, "is_cpu": True}[name] if is_on_host else on_device[name]
        )
    return read(variable, translator, name)


def _convert_frame(convert: Callable[..., Any], converter: Any, frame: Any, *args: Any, **kwargs: Any) -> Any:
    """On a GPU these are native code, which Dynamo never meets."""
    if str(frame.f_globals.get("__name__")).partition(".")[0] in _NEVER_TRACED:
        skip = types.FrameAction.SKIP
        return types.ConvertFrameReturn(frame_exec_strategy=types.FrameExecStrategy(skip, skip))
    return convert(converter, frame, *args, **kwargs)


@cache
def _tensor_methods(listed: Callable[[], Any]) -> Any:
    """Dynamo knows a native method by finding it on `Tensor`, where the stand-in has wrapped some."""
    wrapped = (getattr(method, "__wrapped__", None) for method in vars(torch.Tensor).values())
    return frozenset({*listed(), *filter(inspect.ismethoddescriptor, wrapped)})


patching.wrap(trace_rules, "get_tensor_method", _tensor_methods)
setattr(torch.Tensor, _IS_ON_HOST, property(lambda tensor: placement.side_of(tensor) is Side.HOST))
patching.wrap(VariableBuilder, "wrap_tensor", _wrap_input)
patching.wrap(TensorVariable, "var_getattr", _attribute)
patching.wrap(utils, "run_node", _run_node)
patching.wrap(convert_frame.CatchErrorsWrapper, "__call__", _convert_frame)
