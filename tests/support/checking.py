"""Running Tile IR in checked mode, and reading a report."""

import numpy as np
import pytest

import tilery


def floats(*shape):
    return np.arange(1, np.prod(shape) + 1, dtype=np.float32).reshape(shape)


def ints(*shape):
    return np.arange(1, np.prod(shape) + 1, dtype=np.int32).reshape(shape)


def zeros(*shape):
    return np.zeros(shape, np.int32)


def lines_of(fault):
    """The text of the line that a report is at, then that of each note."""
    return [place.source_line() for place in (fault.location, *(place for _, place in fault.notes))]


def reported(kind, launch, *args, **kwargs):
    with pytest.raises(tilery.KernelFault) as caught:
        launch(*args, **kwargs)
    assert caught.value.kind == kind, str(caught.value)
    return caught.value


def run_text(parameters, body, *args, grid=1, plugins=()):
    module = tilery.load(f"entry @k({parameters}) {{\n{body}\nreturn\n}}", plugins=plugins)
    tilery.launch(module, (grid,), args, check=True)
