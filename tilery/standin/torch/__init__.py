"""torch's "cuda" device, made of CPU tensors.

The program is told that a tensor is on "cuda". torch's own Python code is told the truth, so that it keeps to
its CPU paths.
"""

from tilery.standin.torch import autocast, compiling, graphs, kernels, runtime, seeds, tensors


def install() -> None:
    for part in (runtime, seeds, graphs, autocast, kernels, compiling, tensors):
        part.install()
