"""What must hold for any input at all. The mutation tests and the fuzzer share it."""

import contextlib
import io
import signal

import numpy as np
from support.structure import structure

import tilery
from tilery import bytecode, ir
from tilery.program import default_registry, load_file_contents

LARGEST_TILE_TO_RUN = 1 << 14
SECONDS_TO_RUN = 0.25


class OutOfTime(BaseException):
    """A kernel may rightly run for ever."""


def exercise(data):
    """Returns whether `data` loads. Anything but a `tilery.Error` escapes, as does a broken round trip."""
    try:
        module = load_file_contents(data, "<input>", default_registry())
    except tilery.Error as error:
        _expect(error)
        return False
    expected = structure(module.body)
    assert structure(tilery.load(str(module)).body) == expected
    with contextlib.suppress(tilery.Unsupported):
        written = bytecode.write(module.body, module.registry, bytecode.VERSIONS[-1])
        assert structure(tilery.load(written).body) == expected
    if hasattr(signal, "setitimer"):
        for name, entry in module.body.symbols(ir.ENTRY).items():
            _launch(module, name, entry.regions[0])
    return True


def _expect(error):
    if isinstance(error, tilery.PluginError):  # a crash in a built-in family's hook
        raise error.__cause__ or error
    assert str(error)


def _launch(module, name, body):
    tiles = [
        result.type for op in body.walk() for result in op.results if isinstance(result.type, ir.TileType)
    ]
    if any(tile.size > LARGEST_TILE_TO_RUN for tile in tiles):
        return
    for check in (False, True):
        arguments = [_argument(parameter.type) for parameter in body.arguments]
        with contextlib.suppress(OutOfTime), _time_limit(), contextlib.redirect_stdout(io.StringIO()):
            try:
                tilery.launch(module, (2, 2), arguments, entry=name, check=check)
            except tilery.Error as error:
                _expect(error)


def _argument(parameter):
    element = getattr(parameter, "element", None)
    if isinstance(element, ir.PointerType):
        return (np.arange(4096) % 7).astype(element.pointee.dtype)
    return True if element is ir.I1 else 16


@contextlib.contextmanager
def _time_limit():
    def expire(*_):
        raise OutOfTime

    previous = signal.signal(signal.SIGVTALRM, expire)
    signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS_TO_RUN)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
