"""`ct.launch` for host arrays: check the call as NVIDIA's dispatcher does, compile once, run."""

from __future__ import annotations

import sys
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import tilery
from tilery import modes, stream_order, toolchain
from tilery.cutile import arrays, binding, frontend, machine, refusals, release, signature
from tilery.cutile.compilation import compile_kernel
from tilery.cutile.parameters import Facts, Parameter
from tilery.cutile.state import backend
from tilery.errors import KernelFault
from tilery.limits import MAX_GRID_EXTENT
from tilery.runtime.arrays import NamedArray

_STREAM_MODULES = ("torch.cuda", "cupy.cuda", "numba.cuda.cudadrv.driver")


@dataclass(slots=True)
class HostKernel:
    """What we keep about a kernel. It is stored on the kernel, and so lives as long."""

    parameters: list[Parameter]
    modules: dict[tuple[str, tuple[Facts, ...]], tilery.Module] = field(default_factory=dict)
    timings: dict[object, float] = field(default_factory=dict)


@dataclass(slots=True)
class PreparedLaunch:
    """A compiled kernel with its arguments, which it keeps alive. It may be run many times."""

    module: tilery.Module
    grid: tuple[int, ...]
    arguments: list[Any]

    @property
    def has_lists(self) -> bool:
        return any(isinstance(argument, NamedArray) and argument.reaches for argument in self.arguments)

    def run(self) -> None:
        tilery.launch(self.module, self.grid, self.arguments)

    def submit(self, stream: object) -> None:
        """Run it in its turn, unless the stand-in device has other plans for this stream."""
        if backend.interceptor is None:
            stream_order.run_in_turn(stream, self.run)
        else:
            backend.interceptor(stream, self)


def launch(*call: Any, **options: Any) -> None:
    """launch(stream, grid, kernel, kernel_args, /)

    Run a cuTile kernel: on the CPU if its arrays are in host memory, and otherwise on the GPU.
    """
    __tracebackhide__ = True
    if len(call) != 4:
        raise refusals.wrong_call()
    stream, grid, kernel, values = call
    if is_for_gpu(stream, values):
        return backend.originals["launch"](*call, **options)
    if options:
        _check_options(options)
    prepared = prepare(stream, grid, kernel, values)
    try:
        prepared.submit(stream)
    except KernelFault as fault:
        from tilery.tools.debug.skeleton import kernel_frames

        # The bug is in the kernel, and the message has the kernel's call stack. Ours would bury it.
        fault.__traceback__ = kernel_frames(fault.__traceback__)
        raise


def constraints(kernel: Any, values: tuple[Any, ...], convention: Any, /) -> list[Any]:
    """What `KernelSignature.from_kernel_args` makes of the arguments."""
    if is_for_gpu(None, values):
        return backend.originals["constraints"](kernel, values, convention)
    facts, _ = binding.bind(host_kernel(kernel).parameters, values)
    return [signature.constraint(part, int(convention.code[1:])) for part in facts]


def is_for_gpu(stream: object, values: object) -> bool:
    if not backend.enabled:
        return True
    if backend.exclusive or not isinstance(values, tuple):
        return False
    array = binding.first_array(values)
    if array is None:
        return stream is not None and machine.uses_gpu()
    return not arrays.is_on_host(array)


def prepare(stream: object, grid: Any, kernel: Any, values: Any) -> PreparedLaunch:
    try:
        _check_call(stream, grid, kernel, values)
        host = host_kernel(kernel)
        facts, arguments = binding.bind(host.parameters, values)
        mode = modes.current()
        key = (mode.target.architecture, facts)
        module = host.modules.get(key)
        if module is None:
            with frontend.compiler_lock:
                module = host.modules[key] = host.modules.get(key) or compile_kernel(kernel, facts)
    except Exception as error:
        if release.UNTESTED and release.UNTESTED_NOTE not in str(error):
            error.add_note(release.UNTESTED_NOTE)
        raise
    if mode.strict:  # here, since a captured launch runs later
        toolchain.require(module)
    _check_driver_limits(grid)
    return PreparedLaunch(module, grid or (1,), arguments)


def host_kernel(kernel: Any) -> HostKernel:
    try:
        return kernel._on_tilery
    except AttributeError:
        pass
    with release.blaming_untested_release():
        return vars(kernel).setdefault("_on_tilery", HostKernel(frontend.parameters(kernel)))


def _check_options(options: dict[str, Any]) -> None:
    for keyword, value in options.items():
        # A stream's launches run one after another, which is all that a dependent launch may count on.
        if keyword != "programmatic_dependent_launch" or not release.HAS_DEPENDENT_LAUNCH:
            raise refusals.unknown_keyword(keyword)
        if not isinstance(value, bool):
            raise TypeError(f"expected argument {keyword} to have type bool")


def _check_call(stream: object, grid: Any, kernel: Any, values: Any) -> None:
    if not (_is_known_to_nvidia(stream) if backend.is_on_device else stream_order.is_stream(stream)):
        raise refusals.unsupported_stream(stream)
    if not isinstance(grid, tuple):
        raise TypeError("Grid must be a tuple")
    if len(grid) > 3:
        raise ValueError(f"Grid dimensions must be at most 3, got length {len(grid)}")
    for axis, blocks in enumerate(grid):
        if not (isinstance(blocks, int) and 0 <= blocks <= MAX_GRID_EXTENT):
            raise _grid_entry_error(axis, blocks)
    if not isinstance(kernel, frontend.Kernel):
        raise refusals.wrong_operand("a tile kernel", "third", kernel)
    if not isinstance(values, tuple):
        raise refusals.wrong_operand("a tuple", "fourth", values)


def _is_known_to_nvidia(stream: object) -> bool:
    """Its dispatcher goes by the class, and knows no protocol."""
    classes = (getattr(sys.modules.get(module), "Stream", ()) for module in _STREAM_MODULES)
    return isinstance(stream, (int, *classes))


def _grid_entry_error(axis: int, blocks: object) -> Exception:
    if not isinstance(blocks, int):
        return TypeError("an integer is required")
    if not 0 <= blocks < 2**64:
        return refusals.not_unsigned(blocks)
    if blocks >= 2**32:
        return refusals.grid_overflow(axis, blocks)
    return ValueError(
        f"Grid[{axis}] exceeds 24-bit limit: max={MAX_GRID_EXTENT}, got={blocks}. "
        "Use multiple kernel launches for larger workloads."
    )


@lru_cache
def _check_driver_limits(grid: tuple[int, ...]) -> None:
    for axis, blocks in enumerate(grid):
        if blocks > machine.MAX_GRID[axis]:
            raise ValueError(f"Grid[{axis}] is too big: max={machine.MAX_GRID[axis]}, got={blocks}")
    if 0 in grid:
        raise RuntimeError("Failed to launch cuTile kernel: invalid argument")
