"""Connects the stand-in device to the cuTile backend, which importing this module switches on."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from tilery import settings
from tilery.cutile.state import backend
from tilery.ir import ENTRY
from tilery.runtime.arrays import NamedArray
from tilery.standin import oversize, sides, streams, tally

if TYPE_CHECKING:
    from tilery.cutile.dispatch import PreparedLaunch


def install() -> None:
    backend.exclusive, backend.interceptor = True, _submit
    backend.synchronize = streams.synchronize
    if settings.strict():
        backend.is_on_device = sides.is_on_device


def _submit(stream: object, launch: PreparedLaunch) -> None:
    if streams.capturing(stream) and launch.has_lists:
        raise RuntimeError("List argument in CUDAGraph isn't supported yet")
    for argument in launch.arguments if oversize.watcher else ():
        if isinstance(argument, NamedArray):
            for each in (argument, *argument.reaches):
                oversize.asked_for(each.array.shape)
    [(symbol, entry)] = launch.module.body.symbols(ENTRY).items()
    name = (entry.location and entry.location.function) or symbol
    streams.submit_launch(stream, f"the launch of '{name}'", partial(_run, launch))


def _run(launch: PreparedLaunch) -> None:
    tally.add()
    launch.run()
