"""Reading programs, and writing results so that no file is lost or left half-written."""

from __future__ import annotations

import os
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from tilery.cli.usage import CommandError
from tilery.errors import InvalidProgram, Unsupported
from tilery.limits import MAX_FILE_BYTES
from tilery.program import Module, default_registry, load_file_contents

STANDARD_STREAM = "-"


def display_name(path: str) -> str:
    return "<stdin>" if path == STANDARD_STREAM else path


def load_program(path: str) -> Module:
    name = display_name(path)
    with _trying_to(f"read {name}"):
        if path != STANDARD_STREAM:
            with open(path, "rb") as file:
                data = file.read(MAX_FILE_BYTES + 1)
        else:
            data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    with errors_in(path):
        return load_file_contents(data, name, default_registry())


@contextmanager
def errors_in(path: str) -> Iterator[None]:
    """Name the file in errors that give only a byte offset, or a place in the kernel's own source."""
    try:
        yield
    except (InvalidProgram, Unsupported) as error:
        name = display_name(path)
        if error.location is not None and error.location.file == name:
            raise
        raise CommandError(f"{name}: {error}") from error


def check_outputs(outputs: Iterable[str], inputs: Sequence[str], force: bool) -> None:
    """Refuse before any work is done what could not or should not be written after it."""
    targets: set[str] = set()
    for path in outputs:
        if path == STANDARD_STREAM:
            continue
        target = os.path.realpath(path)
        if os.path.isdir(target) or path.endswith(("/", os.sep)):
            raise CommandError(f"cannot write {path}: it is a directory")
        if not os.path.isdir(os.path.dirname(target)):
            raise CommandError(f"cannot write {path}: its directory does not exist")
        if os.path.isfile(target) and not os.access(target, os.W_OK):
            raise CommandError(f"cannot write {path}: it is read-only")
        if target in targets:
            raise CommandError(f"two results would be written to {path}")
        if not force and any(_same_file(path, source) for source in inputs):
            raise CommandError(f"{path} is an input; pass --force to write over it")
        targets.add(target)


def write_outputs(contents: Mapping[str, bytes]) -> None:
    """Write every file beside its target first, so that a failure leaves all targets as they were."""
    staged: dict[str, str] = {}
    try:
        for path, data in contents.items():
            if path == STANDARD_STREAM:
                _write_standard_output(data)
                continue
            with _trying_to(f"write {path}"):
                if os.path.exists(path) and not os.path.isfile(
                    path
                ):  # a pipe or a device must not be replaced
                    with open(path, "wb") as file:
                        file.write(data)
                else:
                    directory = os.path.dirname(os.path.realpath(path))
                    staged[path] = os.path.join(directory, f".tilery-{secrets.token_hex(8)}")
                    _write_like(staged[path], path, data)
        for path, temporary in staged.items():
            with _trying_to(f"write {path}"):
                os.replace(temporary, os.path.realpath(path))
    finally:
        for temporary in staged.values():
            with suppress(OSError):
                os.unlink(temporary)


def _write_like(temporary: str, original: str, data: bytes) -> None:
    with open(temporary, "xb") as file:
        with suppress(FileNotFoundError):
            shutil.copymode(original, temporary)
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _write_standard_output(data: bytes) -> None:
    sys.stdout.flush()
    rest = memoryview(data)
    while rest:  # under `python -u` a write can be partial
        rest = rest[sys.stdout.buffer.write(rest) :]


def _same_file(path: str, source: str) -> bool:
    try:
        read = os.fstat(0) if source == STANDARD_STREAM else os.stat(source)
        return os.path.isfile(path) and os.path.samestat(os.stat(path), read)
    except OSError:
        return False


@contextmanager
def _trying_to(action: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise CommandError(f"cannot {action}: {error.strerror or error}") from error
