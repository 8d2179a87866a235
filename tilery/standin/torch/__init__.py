"""torch's "cuda" device, made of CPU tensors.

The program is told that a tensor is on "cuda". torch's own Python code is told the truth, so that it keeps to
its CPU paths.
"""

from tilery.standin.torch import (
    autocast,
    compiling,
    custom_ops,
    device,
    dispatching,
    graphs,
    seeds,
    streams,
    tensors,
)


def install() -> None:
    for part in (device, streams, seeds, graphs, autocast, custom_ops, compiling, tensors, dispatching):
        part.install()
