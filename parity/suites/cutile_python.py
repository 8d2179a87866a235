"""Runs the tests of NVIDIA's cutile-python, from a checkout of the tag that matches the installed cuda-tile.

They need torch, jax, pytest-benchmark and pytest-env. Some also compile to a cubin, for which `tileiras`
must be on the PATH; without it those fail.
"""

from __future__ import annotations

import os
import sys

from parity.suites import suite

_CUBIN = "launches a cubin, which is machine code for a GPU"
_CUSTOM_CALL = "needs the custom call that JAX's CUDA platform lowers to; on the CPU it is a host callback"
EXCLUSIONS = {
    "test/test_export_compat.py::test_export_compat_*": _CUBIN,
    "test/test_bytecode.py::test_write_simple_module": _CUBIN,
    "test/test_jax.py::test_multiple_calls": _CUSTOM_CALL,
    "test/test_jax.py::test_distinct_kernels_in_one_graph": _CUSTOM_CALL,
    "test/test_jax.py::test_export_run_in_new_process": _CUSTOM_CALL,
    "test/test_atomic.py::test_mixed_scalar_tile_atomic[True]": (
        "its kernel writes elements 1 to 4 of a one-element array, which a GPU lets pass and tilery reports"
    ),
}
if os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") < 32e9:
    EXCLUSIONS |= dict.fromkeys(
        [
            "test/test_array.py::test_int64_index_inc1",
            "test/test_list.py::test_add_list_of_int64_index_arrays",
        ],
        "allocates up to 20 GiB, and this machine has less than 32 GB",
    )

CUTILE_PYTHON = suite.Suite(
    "cutile-python",
    targets=["test"],
    required=0.99,
    # The bench_* files beside the tests time a GPU.
    pytest_args=["-o", "python_files=test_*.py"],
    exclusions=EXCLUSIONS,
)

if __name__ == "__main__":
    sys.exit(suite.run(CUTILE_PYTHON, suite.parser(__doc__).parse_args()))
