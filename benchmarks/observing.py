"""Time launches with an observer of accesses that does nothing, beside plain ones in the interpreter."""

import os
from functools import partial

os.environ.update(TILERY_THREADS="1", TILERY_NATIVE="never")

from peers.with_tilery import KERNELS
from timing import best_of
from workloads import KERNEL_OF, inputs

import tilery
from tilery.plugin import hookimpl


class Idle:
    @hookimpl
    def tilery_observe(self):
        return self

    def access(self, context, access):
        pass


def one_round(launch):
    plain = best_of(launch, budget=0.1)
    with tilery.using(Idle()):
        return plain, best_of(launch, budget=0.1)


def main():
    for workload in "gather", "tiny":
        launch = partial(KERNELS[KERNEL_OF[workload]], *inputs(workload))
        launch()
        # In turns, since a shared machine's speed drifts within seconds.
        plain, observed = map(min, zip(*(one_round(launch) for _ in range(20))))
        print(
            f"{workload:8} {plain * 1e3:7.3f} ms, observed {observed * 1e3:7.3f} ms: {observed / plain:.2f}"
        )


if __name__ == "__main__":
    main()
