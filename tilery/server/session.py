"""One client's requests and their replies."""

from __future__ import annotations

import io
import os
import threading
import time
import traceback
from contextlib import redirect_stdout

import tilery
from tilery.errors import Error, KernelFault
from tilery.launching import find_entry
from tilery.program import Module, default_registry, load_file_contents
from tilery.server import arguments
from tilery.server.channel import Channel, Header, Payload, ProtocolError, optional, required

PROTOCOL = 1
_HEARTBEAT_SECONDS = 1.0


def serve(channel: Channel) -> None:
    """Answer requests until the input ends. Raises ProtocolError where the next one cannot be found."""
    channel.send({"protocol": PROTOCOL, "tilery": tilery.__version__})
    session = _Session()
    threading.Thread(target=_heartbeat, args=(channel, session), daemon=True).start()
    with redirect_stdout(_Output(channel)):
        while request := channel.receive():
            channel.send(*session.answer(*request))


class _Session:
    def __init__(self) -> None:
        self.busy = False
        self._modules: dict[int, Module] = {}

    def answer(self, header: Header, payloads: list[Payload]) -> tuple[Header, list[Payload]]:
        self.busy = True
        try:
            match required(header, "request", str):
                case "load":
                    return {"module": self._load(payloads)}, []
                case "launch":
                    return {}, self._launch(header, payloads)
                case unknown:
                    raise ProtocolError(f"there is no request '{unknown}'")
        except Exception as error:
            return {"error": _describe(error)}, []
        finally:
            self.busy = False

    def _load(self, payloads: list[Payload]) -> int:
        if len(payloads) != 1:
            raise ProtocolError(f"a load has one payload, not {len(payloads)}")
        number = len(self._modules)
        self._modules[number] = load_file_contents(payloads[0].tobytes(), "<text>", default_registry())
        return number

    def _launch(self, header: Header, payloads: list[Payload]) -> list[Payload]:
        if (number := required(header, "module", int)) not in self._modules:
            raise ProtocolError(f"there is no module {number}")
        module = self._modules[number]
        entry = optional(header, "entry", str)
        args = arguments.decode(required(header, "args", list), payloads)
        arguments.check_types(find_entry(module.body, entry), args)
        grid = required(header, "grid", list)
        check = optional(header, "check", bool)
        tilery.launch(module, grid, [arg.value() for arg in args], entry=entry, check=check)
        return [arg.payload for arg in args if arg.writable]


def _describe(error: Exception) -> Header:
    if not isinstance(error, Error | ProtocolError):
        return {"type": "InternalError", "message": "".join(traceback.format_exception(error)).rstrip()}
    description: Header = {"type": type(error).__name__, "message": str(error)}
    if isinstance(error, KernelFault):
        description |= {"kind": error.kind, "kernel": error.kernel, "block": [int(i) for i in error.block]}
        if error.location:
            description["location"] = {"file": error.location.file, "line": error.location.line}
    return description


class _Output(io.StringIO):
    """Sends what kernels print to the client."""

    def __init__(self, channel: Channel) -> None:
        super().__init__()
        self._channel = channel

    def write(self, text: str) -> int:
        # Lone surrogates, from bytes that are not UTF-8, are not valid in JSON.
        self._channel.send({"output": text.encode(errors="replace").decode()})
        return len(text)


def _heartbeat(channel: Channel, session: _Session) -> None:
    """Exit if the client goes during a request. Only writing to it shows that on every system."""
    while True:
        time.sleep(_HEARTBEAT_SECONDS)
        try:
            if session.busy:
                channel.send({"output": ""})
        except OSError:
            os._exit(1)
