"""Connects the stand-in device to the cuTile backend."""

from __future__ import annotations

from functools import partial

from tilery.cutile import dispatch, enable
from tilery.standin import streams, tally


def connect() -> None:
    enable(exclusive=True)
    dispatch.intercept(_submit)


def _submit(stream: object, launch: dispatch.PreparedLaunch) -> None:
    if launch.has_lists and streams.capturing():
        raise RuntimeError("List argument in CUDAGraph isn't supported yet")
    streams.submit(partial(_run, launch))


def _run(launch: dispatch.PreparedLaunch) -> None:
    tally.add()
    launch.run()
