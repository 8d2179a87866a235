import pytest

pytest.importorskip("cuda.tile")

FILES = {
    "conftest.py": "import cupy",
    "test_it.py": """
        import subprocess, sys
        import kernel

        def test_twice():
            kernel.launch()
            kernel.launch()

        def test_in_a_child():
            subprocess.run([sys.executable, "-c", "import kernel; kernel.launch()"], check=True)

        def test_no_launch():
            pass
    """,
}


@pytest.mark.parametrize(
    ("arguments", "ending"),
    [
        ("pytest --tilery", ""),
        ("pytest --tilery -n 2", ""),
        ("pytest --tilery-check", ", in checked mode"),
        ("tilery python -m pytest --tilery -W error", ""),
    ],
)
def test_the_summary_counts_launches(python, arguments, ending):
    if "-n" in arguments:
        pytest.importorskip("xdist")
    result = python("-m", *arguments.split(), "-q", files=FILES)
    assert f"tilery ran 3 launches in 2 tests{ending}\n3 passed in" in result.stdout, (
        result.stdout + result.stderr
    )


def test_a_run_without_launches_says_so(python):
    result = python("-m", "pytest", "--tilery", "-k", "no_launch", files=FILES)
    assert "tilery ran 0 launches in 0 tests" in result.stdout


def test_without_the_flag_nothing_is_loaded_or_changed(python):
    test = """
        import os, sys

        def test_it():
            ours = {name for name in sys.modules if name.startswith("tilery")}
            assert ours == {"tilery", "tilery.version", "tilery.pytest_plugin"}
            assert "startup" not in os.environ.get("PYTHONPATH", "")
    """
    result = python("-m", "pytest", files={"test_it.py": test})
    assert result.returncode == 0 and "tilery ran" not in result.stdout, result.stdout


def test_a_bad_architecture_is_a_usage_error(python):
    result = python("-m", "pytest", "--tilery", environment={"TILERY_ARCH": "hopper"})
    assert result.returncode == pytest.ExitCode.USAGE_ERROR and "TILERY_ARCH" in result.stderr
