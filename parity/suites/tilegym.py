"""Runs the cuTile op tests of a checkout of github.com/NVIDIA/TileGym, with their reference checks.

Needs torch, and the transformers that its requirements.txt names.
Tests that ask for a device array of more than 4M elements are excluded.
"""

import sys

from parity.suites import suite

_OTHER_BACKENDS = ("triton", "tilecpp", "cutile-rs", "cutile_rs")

TILEGYM = suite.Suite(
    name="TileGym",
    targets=["tests/ops", "tests/suites"],
    required=0.95,
    python_path=["src"],
    exclusions={
        "*::test_perf*": "a benchmark",
        **{f"*[*{backend}*]": "tests another backend than cuTile Python" for backend in _OTHER_BACKENDS},
    },
    pytest_args=[f"--tilery-max-elements={4 * 2**20}"],
)

if __name__ == "__main__":
    sys.exit(suite.run(TILEGYM, suite.parser(__doc__).parse_args()))
