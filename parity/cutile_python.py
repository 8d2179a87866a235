"""Runs the tests of NVIDIA's cutile-python, from a checkout of the tag that matches the installed cuda-tile.

They need torch, jax, pytest-benchmark and pytest-env.
"""

from __future__ import annotations

import sys

import suite

CUTILE_PYTHON = suite.Suite(
    "cutile-python",
    targets=["test"],
    required=0.99,
    # The bench_* files beside the tests time a GPU.
    pytest_args=["-o", "python_files=test_*.py"],
    exclusions={},
)

if __name__ == "__main__":
    sys.exit(suite.run(CUTILE_PYTHON, suite.parser(__doc__).parse_args()))
