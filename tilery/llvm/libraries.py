"""Compiles a module's text for this CPU, and loads the result."""

from __future__ import annotations

import ctypes
import hashlib
import re
import threading
from collections.abc import Callable
from functools import cache
from itertools import count
from typing import Any, NamedTuple

from tilery import forks
from tilery.llvm import objects

_DEFINITION = re.compile(r"^define .*? @([\w.]+)\(", re.MULTILINE)
_library_numbers = count()
_residents: dict[str, Library] = {}
_in_llvm = forks.awaited(threading.RLock())
"""So that there is one linker, and no child process finds llvmlite locked by a thread that it lacks."""


class Host(NamedTuple):
    triple: str
    cpu: str
    features: str
    vector_bytes: int
    vector_registers: int


class Library:
    """Loaded code, which stays for as long as this object does."""

    def __init__(self, image: bytes, names: list[str]) -> None:
        linker = _binding().JITLibraryBuilder().add_object_img(image).add_current_process()
        for name in names:
            linker.export_symbol(name)
        self._tracker = linker.link(_jit(), f"library{next(_library_numbers)}")

    def address(self, name: str) -> int:
        return int(self._tracker[name])

    def function(self, name: str, parameters: int) -> Callable[..., int]:
        """For Python, a function of pointers and i64s that returns an i64 or nothing. It frees the GIL."""
        function = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_void_p] * parameters)(self.address(name))
        setattr(function, "library", self)  # noqa: B010
        return function


@cache
def available() -> bool:
    """Whether llvmlite is installed, and the CPU has fused multiply-adds and conversions to f16."""
    try:
        here = host()
    except (ImportError, OSError):
        return False
    return here.triple.startswith(("aarch64", "arm64")) or {"+avx2", "+fma", "+f16c"} <= {
        *here.features.split(",")
    }


@cache
def host() -> Host:
    with _in_llvm:
        llvm = _binding()
        triple, cpu = llvm.get_process_triple(), llvm.get_host_cpu_name()
        features = llvm.get_host_cpu_features()
    vectors = (64, 32) if features.get("avx512bw") else (32, 16) if features.get("avx2") else (16, 32)
    return Host(triple, cpu, features.flatten(), *vectors)


def compiled(text: str) -> Library:
    """The functions that `text` defines. It is compiled only if the cache on disk lacks it."""
    with _in_llvm:
        key = _key(text)
        if (image := objects.recall(key)) is None:
            objects.keep(key, image := object_code(text, host()))
        return Library(image, _DEFINITION.findall(text))


def resident(text: str) -> Library:
    """As `compiled`, but never unloaded, so that its addresses may be kept without it."""
    return _residents.setdefault(_key(text), compiled(text))


def object_code(text: str, machine: Host) -> bytes:
    llvm = _binding()
    with llvm.create_context() as context, llvm.parse_assembly(text, context) as module:
        module.verify()  # the code generator would abort the process
        target = _target_machine(machine)
        module.triple, module.data_layout = machine.triple, str(target.target_data)
        return bytes(target.emit_object(module))


def _key(text: str) -> str:
    return hashlib.sha256(f"{_binding().llvm_version_info} {host()} {text}".encode()).hexdigest()


@cache
def _binding() -> Any:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm


@cache
def _target_machine(machine: Host) -> Any:
    target = _binding().Target.from_triple(machine.triple)
    return target.create_target_machine(machine.cpu, machine.features, opt=1, reloc="pic", codemodel="small")


@cache
def _jit() -> Any:
    return _binding().create_lljit_compiler(use_jit_link=True, suppress_errors=True)
