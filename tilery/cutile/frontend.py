"""Every use of a private name of cuda.tile, apart from its IR, which `source` and `annotation` read."""

from __future__ import annotations

import io
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from typing import Any

from tilery import bytecode, forks, imports
from tilery.cutile import release
from tilery.cutile.dynamo import untraced
from tilery.cutile.parameters import Annotation, ArrayAnnotation, Parameter, TupleAnnotation
from tilery.cutile.patching import Patches
from tilery.cutile.state import backend
from tilery.program import Refusal

with release.blaming_untested_release():
    tile: Any = import_module("cuda.tile")
    compilation: Any = import_module("cuda.tile.compilation")
    _compile: Any = import_module("cuda.tile._compile")
    _extension: Any = import_module("cuda.tile._cext")
    _datatype: Any = import_module("cuda.tile._datatype")
    Kernel: Any = tile.kernel
    _exception: Any = import_module("cuda.tile._exception")
    CompileError: type[Exception] = _exception.TileError
    compiler_lock: Any = _compile._compiler_lock

forks.awaited(compiler_lock)

_HOOKS = {
    "launch": (_extension, "launch"),
    "constraints": (_extension, "get_parameter_constraints_from_pyargs"),
    "benchmark": (_extension, "_benchmark"),
    "export_benchmark": (_extension, "_export_ipc_benchmark_payload"),
    "compute_capability": (_extension, "get_compute_capability"),
    "driver_version": (_extension, "get_driver_version"),
    "max_grid": (_extension, "_get_max_grid_size"),
    "synchronize": (_extension, "_synchronize_context"),
    "create_stream": (_extension, "_create_stream"),
    "destroy_stream": (_extension, "_destroy_stream"),
    "architecture": (_compile, "get_sm_arch"),
    "find_assembler": (_compile, "_find_compiler_bin"),
    "bytecode_version": (_compile, "_get_max_supported_bytecode_version"),
}


def divert(**hooks: Callable[..., Any]) -> None:
    """Put our functions in the place of NVIDIA's. Any but `launch` may be missing from a release."""
    for hook, replacement in hooks.items():
        module, name = _HOOKS[hook]
        if hook == "launch" or hasattr(module, name):
            backend.originals[hook] = getattr(module, name)
            backend.patches.replace_everywhere(name, backend.originals[hook], untraced(replacement))


def divert_tuner(sample: Callable[..., float], run: Callable[..., Any], wrap: Callable[[Any], Any]) -> None:
    """`sample` is the tuner's own `benchmark`. `run` gets the payloads that `export_benchmark` returns."""
    search = tile.tune.exhaustive_search
    backend.patches.replace_everywhere("exhaustive_search", search, wrap(search))
    backend.patches.set(tile.tune._tune, "_benchmark", untraced(sample))
    if runner := getattr(getattr(tile.tune, "_tune_utils", None), "_TimedBenchmarkRunner", None):
        backend.originals["timed_run"] = runner.run
        backend.patches.set(runner, "run", run)


def add_builtin(patches: Patches, function: object, stub: object, translate: Callable[..., Any]) -> None:
    """Let kernels call `function`, which has the signature of `stub`."""
    support, implementation = tile._ir.typing_support, partial(translate)
    vars(implementation)["_is_coroutine"] = False
    stubs = support.BUILTIN_FUNC_SIGNATURES if release.NUMBER >= (1, 6) else support.BUILTIN_FUNCS
    patches.set_item(stubs, function, stub)
    patches.set_item(_compile.tile_impl_registry.op_implementations, function, implementation)


def dump_nothing(patches: Patches) -> None:
    patches.set(_compile, "CUDA_TILE_DUMP_BYTECODE", None)


def timeout_error(message: str) -> Exception:
    return tile.tune._tune_utils.TileLaunchTimeoutError(message)


def optimization_levels(kernel: Any) -> Callable[[str], int]:
    options = kernel._compiler_options
    return lambda architecture: options.opt_level_for_target(architecture)


def compiler_error(refusal: Refusal) -> Exception:
    """What `ct.launch` raises on a GPU when tileiras refuses the kernel."""
    message, location, status, flags, compiler = refusal
    place = None
    for frame in reversed(list(location.frames() if location else ())):
        function = _exception.FunctionDesc(frame.function, frame.file, frame.line, 1)
        place = _exception.Loc(frame.line, frame.column, frame.file, function=function, call_site=place)
    place = place or _exception.Loc.unknown()
    if release.NUMBER >= (1, 6):
        return tile.TileCompilerExecutionError(status, message, place, flags, compiler)
    error = tile.TileCompilerExecutionError(status, message, flags, compiler)
    error.loc = place
    return error


def on_jax_primitive(act: Callable[[Any], None]) -> None:
    """Call `act` with the primitive behind `cutile_call`, once cuda.tile.jax has made it."""

    def found(module: object) -> None:
        with release.blaming_untested_release():
            if (primitive := import_module("cuda.tile.jax._jax").cutile_call_ffi_p) is not None:
                act(primitive)

    imports.after("cuda.tile.jax", found)


def dtype_named(name: str) -> Any:
    return getattr(_datatype, name, None) or getattr(_extension, name)


def as_dtype(value: object) -> Any:
    """The dtype of cuda.tile that a dtype of any library stands for, or None."""
    if isinstance(value, tile.DType):
        return value
    # Look-up in NVIDIA's table imports torch, so it is spared whatever cannot be a dtype.
    if isinstance(value, type) or "dtype" in type(value).__name__.lower():
        return _extension.foreign_dtype_object_to_native(value)
    return None


def kernel_name(kernel: Any) -> str:
    return kernel._pyfunc.__name__


def parameters(kernel: Any) -> list[Parameter]:
    function = kernel._annotated_function
    annotations: list[Annotation | TupleAnnotation] = []
    if release.HAS_TUPLES:
        annotations += map(_annotation, function.parameter_annotations)
    else:
        for constant, wide, wide_index in zip(
            function.constant_parameter_mask,
            function.int64_parameter_mask,
            function.int64_index_parameter_mask,
        ):
            array = ArrayAnnotation("int64" if wide_index else "int32")
            annotations.append(Annotation(constant, "int64" if wide else "int32", array, array))
    return [
        Parameter(name, f"kernel argument #{index}", annotation)
        for index, (name, annotation) in enumerate(zip(function.pysig.parameters, annotations))
    ]


def _annotation(node: Any) -> Annotation | TupleAnnotation:
    if node.KIND == "homogeneous_tuple":
        return TupleAnnotation((_annotation(node.each),), repeated=True)
    if node.KIND == "heterogeneous_tuple":
        return TupleAnnotation(tuple(map(_annotation, node.items)))
    return Annotation(
        node.constant,
        node.scalar.dtype.name if node.scalar else "int32",
        _array_annotation(node.array),
        _array_annotation(node.list and node.list.element),
    )


def _array_annotation(annotation: Any) -> ArrayAnnotation:
    if annotation is None:
        return ArrayAnnotation()
    strides = getattr(annotation, "static_stride_dims", ())
    return ArrayAnnotation(annotation.index_dtype.name, annotation.static_shape_dims, strides)


@cache
def newest_bytecode_version() -> Any:
    """The newest that the front end writes and tilery reads."""
    return max(v for v in _compile._SUPPORTED_VERSIONS if (v.major(), v.minor()) in bytecode.VERSIONS)


def reported_target() -> tuple[str, Any]:
    """The architecture and bytecode version that the front end sees. Test suites patch both."""
    scratch = _extension.default_tile_context.config.temp_dir
    return _compile.get_sm_arch(), _compile._get_max_supported_bytecode_version(scratch)


def compile_to_bytecode(kernel: Any, signature: Any, architecture: str, version: Any) -> bytes:
    output = io.BytesIO()
    compilation.export_kernel(
        kernel,
        [signature],
        output,
        gpu_code=architecture,
        output_format="tileir_bytecode",
        bytecode_version=version.as_string(),
    )
    return output.getvalue()
