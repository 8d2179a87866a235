"""The seeds of the tests on random kernels. For a longer run, set RANDOM_KERNELS=FIRST:END."""

import os


def seeds(count):
    return range(*map(int, os.environ.get("RANDOM_KERNELS", f"0:{count}").split(":")))
