"""parity/suites/suite.py, on a small suite that has one test of each outcome."""

from pathlib import Path

import pytest

pytest.importorskip("cuda.tile")

DRIVER = f"""
    import sys
    sys.path.insert(0, {str(Path(__file__).parents[2])!r})
    from parity.suites import suite

    small = suite.Suite("small", ["test_it.py"], 0.5, exclusions={{"*::test_excluded[*]": "too big"}})
    sys.exit(suite.run(small, suite.parser("").parse_args()))
"""
TESTS = """
    import os, pytest
    from kernel import launch

    def test_passes():
        assert not os.path.exists("repaired")
        launch()

    def test_fails_before_the_launch():
        assert os.path.exists("repaired")
        launch()

    def test_dies():
        os._exit(0)

    def test_launches_nothing():
        pass

    def test_skips():
        pytest.skip("needs a unicorn")

    @pytest.mark.parametrize("size", [1, 2])
    def test_excluded(size):
        assert False
"""


def test_counting_gating_and_running_failures_again(python):
    command = ("driver.py", ".", "--results", "results.jsonl")
    first = python(*command, files={"driver.py": DRIVER, "test_it.py": TESTS})
    assert first.returncode == 1
    for expected in (
        "1 of 3 passed",
        "of 7 in all: 1 passed without a launch, 1 skipped, 2 excluded",
        "excluded 2: too big",
        "skipped 1: needs a unicorn",
        "FAILED test_it.py::test_dies",
    ):
        assert expected in first.stdout, first.stdout + first.stderr
    second = python(*command, "--failed", files={"repaired": ""})
    assert second.returncode == 0 and "2 of 3 passed" in second.stdout
