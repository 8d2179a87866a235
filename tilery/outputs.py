"""Writing results so that no file is lost or left half-written."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

STANDARD_STREAM = "-"


class FileError(Exception):
    """A file that the user named cannot be read or written, or should not be."""


def check_outputs(outputs: Iterable[str], inputs: Sequence[str], force: bool) -> None:
    """Refuse before any work is done what could not or should not be written after it."""
    targets: set[str] = set()
    for path in outputs:
        if path == STANDARD_STREAM:
            continue
        target = os.path.realpath(path)
        if os.path.isdir(target) or path.endswith(("/", os.sep)):
            raise FileError(f"cannot write {path}: it is a directory")
        if not os.path.isdir(os.path.dirname(target)):
            raise FileError(f"cannot write {path}: its directory does not exist")
        if os.path.isfile(target) and not os.access(target, os.W_OK):
            raise FileError(f"cannot write {path}: it is read-only")
        if target in targets:
            raise FileError(f"two results would be written to {path}")
        if not force and any(_same_file(path, source) for source in inputs):
            raise FileError(f"{path} is an input; pass --force to write over it")
        targets.add(target)


def check_document(path: str, what: str, suffixes: tuple[str, ...], first_byte: bytes) -> None:
    """Where its name is forgotten, the script or the test file that follows takes its place."""
    if path in ("", STANDARD_STREAM):
        raise FileError(f"the {what} needs the name of a file, not '{path}'")
    check_outputs([path], (), force=False)
    if os.path.isfile(path) and not path.lower().endswith(suffixes):
        with trying_to(f"read {path}"), open(path, "rb") as file:
            if file.read(1) not in first_byte:
                raise FileError(f"will not write the {what} over {path}, which is not an earlier one")


def write_outputs(contents: Mapping[str, bytes]) -> None:
    """Write every file beside its target first, so that a failure leaves all targets as they were."""
    staged: dict[str, str] = {}
    try:
        for path, data in contents.items():
            if path == STANDARD_STREAM:
                _write_standard_output(data)
                continue
            with trying_to(f"write {path}"):
                # A pipe or a device must not be replaced.
                if os.path.exists(path) and not os.path.isfile(path):
                    with open(path, "wb") as file:
                        file.write(data)
                else:
                    directory = os.path.dirname(os.path.realpath(path))
                    staged[path] = os.path.join(directory, f".tilery-{os.urandom(8).hex()}")
                    _write_like(staged[path], path, data)
        for path, temporary in staged.items():
            with trying_to(f"write {path}"):
                os.replace(temporary, os.path.realpath(path))
    finally:
        for temporary in staged.values():
            with suppress(OSError):
                os.unlink(temporary)


def _write_like(temporary: str, original: str, data: bytes) -> None:
    with open(temporary, "xb") as file:
        with suppress(FileNotFoundError):
            os.chmod(temporary, stat.S_IMODE(os.stat(original).st_mode))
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
def trying_to(action: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise FileError(f"cannot {action}: {error.strerror or error}") from error
