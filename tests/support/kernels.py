"""Running cuTile kernels in tests, and finding their lines."""

import inspect
from pathlib import Path

import pytest

from tilery.plugin import hookimpl

pytest.importorskip("cuda.tile")

import cuda.tile as ct

import tilery.cpu  # noqa: F401

__all__ = ["Bystander", "ct", "line_of", "run"]


def run(kernel, grid, *args):
    ct.launch(None, grid if isinstance(grid, tuple) else (grid,), kernel, args)


def line_of(text):
    """`file.py:LINE` of the first line in the caller's file that has `text`."""
    path = Path(inspect.stack()[1].filename)
    return next(f"{path.name}:{n}" for n, line in enumerate(path.read_text().splitlines(), 1) if text in line)


class Bystander:
    """A wrapper that changes nothing. With one present, the runtime takes its general paths."""

    @hookimpl(wrapper=True)
    def tilery_execute(self):
        return (yield)
