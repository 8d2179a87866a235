"""Measures of work and memory that do not depend on the machine's load."""

import cProfile
import pstats
import tracemalloc


def calls(work, *args):
    profile = cProfile.Profile()
    profile.runcall(work, *args)
    return pstats.Stats(profile).total_calls


def peak_bytes(work, *args):
    tracemalloc.start()
    try:
        work(*args)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
