"""Loading programs."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, NamedTuple, TypeAlias

from tilery import bytecode, ir, ops
from tilery.collector import collector_paused
from tilery.errors import InvalidProgram, Unsupported
from tilery.limits import MAX_FILE_BYTES
from tilery.plugin.registry import Registry, installed_plugins
from tilery.storage import allocate_globals

Source: TypeAlias = bytes | bytearray | memoryview | str | os.PathLike[str]

_FILE_NAME = re.compile(r"[^\n{]{1,1000}\.(mlir|tile\w*|bc|txt)", re.IGNORECASE)
_START_OF_TEXT = re.compile(rb"[\t\n\r -~]{8}")


class Refusal(NamedTuple):
    """Why NVIDIA's compiler does not take a module. `compiler` is its version, if it was asked."""

    message: str
    location: ir.Location | None
    status: int
    flags: str
    compiler: str | None = None


class Origin(NamedTuple):
    """What a front end would hand to NVIDIA's compiler, and raise if that refused."""

    bytecode: bytes
    optimization: Callable[[str], int]
    """The level for an architecture."""
    error: Callable[[Refusal], Exception]
    annotated: Callable[[bool], Module | None] = lambda with_variables: None
    """The kernel with waypoints, if the front end can write that."""
    has_breakpoint: bool = False


class Module:
    """A verified program. `str()` gives its text. Its globals keep their values from launch to launch."""

    def __init__(self, body: ir.Module, registry: Registry) -> None:
        from tilery.verifier import verify

        verify(body, registry)
        self.body = body
        self.registry = registry
        self.origin: Origin | None = None
        # These are filled in by the first launch that needs them.
        self.plans: dict[object, Any] = {}
        self.kernels: dict[object, Any] = {}

    @property
    def globals(self) -> dict[str, Any]:
        if "_globals" not in vars(self):
            # Of two threads that get here together, both go on with the first one's.
            vars(self).setdefault("_globals", allocate_globals(self.body))
        return vars(self)["_globals"]

    @property
    def entries(self) -> list[str]:
        """The names of the kernels."""
        return list(self.body.symbols(ir.ENTRY))

    def __str__(self) -> str:
        from tilery import text

        return text.render(self.body, self.registry)

    def __bytes__(self) -> bytes:
        return bytecode.write(self.body, self.registry)

    def __repr__(self) -> str:
        return f"<tilery.Module with entries {self.entries}>"


@cache
def default_registry() -> Registry:
    """The built-in op families and every installed plugin."""
    return Registry(
        [*((f"tilery.ops.{family.name}", family) for family in ops.FAMILIES), *installed_plugins()]
    )


def load(source: Source, *, plugins: Iterable[object] = ()) -> Module:
    """Read and verify bytecode (bytes), text (str), or a file of either (a path).

    `plugins` are used besides the installed ones.
    """
    registry = default_registry().extended(plugins)
    if isinstance(source, os.PathLike):
        return load_file_contents(_read(source), os.fspath(source), registry)
    if isinstance(source, str):
        return _load_str(source, registry)
    if isinstance(source, bytes | bytearray | memoryview):
        _check_size(len(source))
        data = bytes(source)
        if _START_OF_TEXT.match(data):
            raise InvalidProgram("the magic number is wrong: bytes are bytecode, so pass text as a str", 0)
        return _load_bytecode(data, registry)
    raise InvalidProgram(f"a program is bytes, a str or a path, not {type(source).__name__}")


def load_file_contents(data: bytes, name: str, registry: Registry) -> Module:
    """Load bytecode or text, told apart by the magic number."""
    _check_size(len(data))
    if not data:  # more likely what a failed command left than a module without ops
        raise InvalidProgram("the file is empty", 0)
    if data[:1] == bytecode.MAGIC[:1]:
        return _load_bytecode(data, registry)
    return _load_text(data, name, registry)


def _load_str(source: str, registry: Registry) -> Module:
    _check_size(len(source))
    try:
        return _load_text(source, "<text>", registry)
    except (InvalidProgram, Unsupported):
        if _FILE_NAME.fullmatch(source) or ("\n" not in source and os.path.isfile(source)):
            advice = f"to read a file, pass pathlib.Path({source!r})"
            raise InvalidProgram(f"a str is the text of a program; {advice}") from None
        raise


def _load_text(source: str | bytes, name: str, registry: Registry) -> Module:
    from tilery import text  # Lark is slow to import, and the cuTile backend never needs it

    with collector_paused():
        return Module(text.parse(source, name, registry), registry)


def _load_bytecode(data: bytes, registry: Registry) -> Module:
    with collector_paused():
        return Module(bytecode.read(data, registry), registry)


def _read(path: os.PathLike[str]) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InvalidProgram(f"cannot read {os.fspath(path)}: {reason}") from error


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InvalidProgram(f"the program exceeds the file size limit of {MAX_FILE_BYTES >> 20} MiB")
