"""Framing. A message is one line of JSON, then the raw payloads whose `sizes` it lists."""

from __future__ import annotations

import json
import threading
from collections.abc import Sequence
from io import BufferedReader
from typing import Any, BinaryIO, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from tilery import host_arrays

Header: TypeAlias = dict[str, Any]
Payload: TypeAlias = NDArray[np.uint8]
T = TypeVar("T")

MAX_HEADER_BYTES = 1 << 20
_JSON_NAMES = {bool: "true or false", int: "an integer", list: "a list", str: "a string"}


class ProtocolError(Exception):
    """The client sent something that the protocol does not allow."""


class Channel:
    """The server's end of the two pipes. Any thread may send."""

    def __init__(self, requests: BinaryIO, replies: BinaryIO) -> None:
        self._requests = cast(BufferedReader, requests)
        self._replies = replies
        self._sending = threading.Lock()

    def receive(self) -> tuple[Header, list[Payload]] | None:
        """The next message, or None if the client has finished."""
        line = self._requests.readline(MAX_HEADER_BYTES)
        if not line:
            return None
        header = _parse(line)
        return header, [self._read_payload(size) for size in optional(header, "sizes", list) or ()]

    def send(self, header: Header, payloads: Sequence[Payload] = ()) -> None:
        if payloads:
            header = {**header, "sizes": [payload.size for payload in payloads]}
        with self._sending:
            self._replies.write(json.dumps(header).encode() + b"\n")
            for payload in payloads:
                self._replies.write(payload.data)
            self._replies.flush()

    def _read_payload(self, size: object) -> Payload:
        if type(size) is not int or size < 0:
            raise ProtocolError(f"'sizes' holds {size!r}, which is not a number of bytes")
        try:
            payload = host_arrays.allocate(size)
        except (MemoryError, ValueError) as error:
            raise ProtocolError(f"a payload of {size} bytes does not fit in memory") from error
        if (received := self._requests.readinto(payload.data)) != size:
            raise ProtocolError(f"the input ends after {received} of a payload's {size} bytes")
        return payload


def optional(header: Header, key: str, kind: type[T]) -> T | None:
    value = header.get(key)
    if value is not None and type(value) is not kind:
        raise ProtocolError(f"'{key}' must be {_JSON_NAMES[kind]}, not {json.dumps(value)}")
    return value


def required(header: Header, key: str, kind: type[T]) -> T:
    value = optional(header, key, kind)
    if value is None:
        raise ProtocolError(f"'{key}' is missing")
    return value


def _parse(line: bytes) -> Header:
    if not line.endswith(b"\n"):
        raise ProtocolError(f"a header must end in a newline within {MAX_HEADER_BYTES} bytes")
    try:
        header = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise ProtocolError(f"a header is not JSON: {error}") from error
    if not isinstance(header, dict):
        raise ProtocolError("a header must be a JSON object")
    return header
