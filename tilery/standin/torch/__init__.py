"""torch's "cuda" device, made of CPU tensors.

The program is told that a tensor is on "cuda". torch's own Python code is told the truth, so that it keeps to
its CPU paths.
"""

from tilery.standin.torch import (
    allocations,
    autocast,
    compiling,
    custom_ops,
    device,
    dispatching,
    graphs,
    moving,
    products,
    queries,
    seeds,
    streams,
    tensors,
)


def install() -> None:
    for part in (device, streams, allocations, seeds, graphs, autocast, custom_ops, compiling):
        part.install()
    for part in (moving, products, queries, tensors, dispatching):
        part.install()
