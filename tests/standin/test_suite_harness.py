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
STRICT_TESTS = """
    import cuda.tile as ct
    from tilery import settings

    @ct.kernel
    def nothing():
        pass

    def test_is_strict():
        ct.launch(0, (1,), nothing, ())
        assert settings.strict()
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


def run(python, tests, *options):
    return python("driver.py", ".", *options, files={"driver.py": DRIVER, "test_it.py": tests})


def test_jobs_share_the_tests_and_a_hang_fails_alone(python):
    tests = """
        import os, time, pytest
        from kernel import launch

        def test_hangs():
            time.sleep(500)

        @pytest.mark.parametrize("name", set("abcdef"))
        def test_runs_once(name):
            os.mkdir(name)
            launch()
    """
    done = run(python, tests, "--jobs", "2", "--timeout", "10")
    assert "6 of 7 passed" in done.stdout, done.stdout + done.stderr
    assert "FAILED test_it.py::test_hangs\n    its process died, or it took more than 10 s" in done.stdout


def test_a_file_that_cannot_be_imported_is_a_failure(python):
    done = run(python, "import unicorn")
    assert done.returncode == 1 and "FAILED test_it.py\n" in done.stdout, done.stdout + done.stderr


def test_a_process_that_dies_while_collecting_ends_the_run(python):
    done = run(python, "import os; os._exit(0)")
    assert done.returncode == 1 and "a worker died while it collected" in done.stderr, done.stderr


def test_tests_that_differ_between_processes_end_the_run(python):
    tests = """
        import os, pytest

        @pytest.mark.parametrize("process", [os.getpid()])
        def test_dies(process):
            os._exit(0)

        def test_passes():
            pass
    """
    done = run(python, tests)
    assert done.returncode == 1 and "collected different tests" in done.stderr, done.stderr


def test_only_the_option_chooses_strict_mode(python):
    files = {"driver.py": DRIVER, "test_it.py": STRICT_TESTS}
    assert python("driver.py", ".", "--strict", files=files).returncode == 0
    assert "0 of 1 passed" in python("driver.py", ".", environment={"TILERY_STRICT": "1"}).stdout
