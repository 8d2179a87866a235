"""A pure-Python stand-in for the extension module of cuda-tile 1.4 and 1.5, for platforms with no wheel.

It has what the front end needs to compile kernels, and no GPU. `tilery.install_cutile` copies this file
into cuda-tile, which may be imported before tilery is, so it must import nothing from tilery.
"""

from __future__ import annotations

from collections.abc import Coroutine
from dataclasses import dataclass
from typing import Any, NoReturn

NAME = "cuda.tile._cext"
NEWEST_RELEASE = (1, 5)


class TileDispatcher:
    def __new__(cls, *args: object, **kwargs: object) -> TileDispatcher:
        return super().__new__(cls)

    def __init__(self, *annotations: object) -> None:
        pass


@dataclass(kw_only=True)
class TileContext:
    config: Any
    autotune_cache: Any = None


@dataclass(frozen=True)
class CallingConvention:
    version: int

    @property
    def name(self) -> str:
        return f"cutile_python_v{self.version}"

    @property
    def code(self) -> str:
        return f"t{self.version}"

    @staticmethod
    def cutile_python_v1() -> CallingConvention:
        return CallingConvention(1)

    @staticmethod
    def cutile_python_v2() -> CallingConvention:
        return CallingConvention(2)

    @staticmethod
    def from_code(code: str, /) -> CallingConvention:
        if code not in ("t1", "t2"):
            raise ValueError(f"Unknown calling convention code '{code}'")
        return CallingConvention(int(code[1]))


def dev_features_enabled() -> bool:
    return False


def run_coroutine(main: Coroutine[Any, Any, Any]) -> Any:
    """Run a coroutine that yields the coroutines it calls, on a stack that has no recursion limit."""
    stack: list[Any] = [main]
    result: Any = None
    failure: BaseException | None = None
    try:
        while stack:
            try:
                callee = stack[-1].send(result) if failure is None else stack[-1].throw(failure)
            except StopIteration as stop:
                result, failure = stop.value, None
                stack.pop()
            except BaseException as error:
                result, failure = None, error
                stack.pop()
            else:
                result = failure = None
                if isinstance(callee, Coroutine):
                    stack.append(callee)
                else:
                    failure = TypeError(f"Expected a continuation coroutine, got {type(callee).__name__}")
    finally:
        for unfinished in reversed(stack):
            unfinished.close()
    if failure is not None:
        raise failure
    return result


def _needs_gpu(*args: object, **kwargs: object) -> NoReturn:
    raise OSError("this cuda-tile cannot use a GPU; `import tilery.cpu` runs its kernels on the CPU")


def _no_handle() -> None:
    """JAX stores what it is given for the CUDA platform, and never looks at it without one."""


launch = get_parameter_constraints_from_pyargs = _needs_gpu
get_compute_capability = get_driver_version = _get_max_grid_size = _needs_gpu
_synchronize_context = _create_stream = _destroy_stream = _needs_gpu
_benchmark = _export_ipc_benchmark_payload = _benchmark_with_ipc_payload = _needs_gpu
xla_ffi_get_call_type_id = xla_ffi_get_call_type_info = xla_ffi_get_call_handler = _no_handle


def __getattr__(name: str) -> TileContext:
    if name != "default_tile_context":
        raise AttributeError(f"module '{NAME}' has no attribute '{name}'")
    from cuda.tile._context import init_context_config_from_env  # not at the top: cuda.tile imports us

    globals()[name] = TileContext(config=init_context_config_from_env())
    return globals()[name]
