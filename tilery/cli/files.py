"""Reading programs."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from tilery.cli.usage import CommandError
from tilery.errors import InvalidProgram, Unsupported
from tilery.limits import MAX_FILE_BYTES
from tilery.outputs import STANDARD_STREAM, trying_to
from tilery.program import Module, default_registry, load_file_contents


def display_name(path: str) -> str:
    return "<stdin>" if path == STANDARD_STREAM else path


def load_program(path: str) -> Module:
    name = display_name(path)
    with trying_to(f"read {name}"):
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
