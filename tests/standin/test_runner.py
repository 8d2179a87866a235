import signal
import sys

import pytest

FACTS = "import sys; print(__name__, sys.argv, sys.path, globals().get('__file__'))"


@pytest.mark.parametrize(
    "arguments",
    [
        ["script.py", "--check", "-h", "--", "a b"],
        ["-m", "script", "-E"],
        ["-u", "-W", "ignore::ImportWarning", "-c", FACTS, "-I"],
        ["-c", "raise SystemExit(7)"],
        ["-c", "1 / 0"],
        ["missing.py"],
        ["-"],
    ],
)
def test_it_behaves_as_python_does(tilery_python, python, arguments):
    ours = tilery_python(*arguments, files={"script.py": FACTS}, input=FACTS)
    plain = python(*arguments, input=FACTS)
    assert (ours.returncode, ours.stdout, ours.stderr) == (plain.returncode, plain.stdout, plain.stderr)


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_death_by_a_signal_is_passed_on(tilery_python):
    result = tilery_python("-c", "import signal; signal.raise_signal(signal.SIGTERM)")
    assert result.returncode == -signal.SIGTERM


@pytest.mark.parametrize("option", ["-I", "-uE", "-S"])
def test_an_option_that_would_lose_the_device_is_refused(tilery_python, option):
    result = tilery_python(option, "-c", "print('ran')")
    assert result.returncode and not result.stdout
    assert "stand-in device" in result.stderr and "Traceback" not in result.stderr


def test_nothing_heavy_is_imported_before_the_script_asks(tilery_python):
    result = tilery_python(
        "-c", "import sys; print({'numpy', 'torch', 'cuda', 'cupy', 'wrapt'} & set(sys.modules))"
    )
    assert result.stdout == "set()\n"


def test_check(tilery_python):
    result = tilery_python("--check", "-c", "import os; print(os.environ['TILERY_CHECK'])")
    assert result.stdout == "1\n"


def test_another_sitecustomize_still_runs(tilery_python, tmp_path):
    result = tilery_python(
        *("-c", "import cupy, sitecustomize; print(sitecustomize.theirs)"),
        files={"site/sitecustomize.py": "theirs = True"},
        environment={"PYTHONPATH": str(tmp_path / "site")},
    )
    assert (result.stdout, result.stderr) == ("True\n", "")


@pytest.mark.parametrize("first", ["tilery.cpu", "cuda.tile.tune"])
def test_the_order_of_imports_does_not_matter(tilery_python, first):
    pytest.importorskip("cuda.tile")
    script = f"import {first}, cupy, kernel; cupy.cuda.Stream().begin_capture(); kernel.launch()"
    assert tilery_python("-c", script).stdout == "0.0\n"


def test_child_processes_have_the_device_and_are_counted(tilery_python):
    pytest.importorskip("cuda.tile")
    script = """
        import multiprocessing, subprocess, sys
        from tilery.standin.tally import Tally
        import kernel

        if __name__ == "__main__":
            with Tally() as tally:
                subprocess.run([sys.executable, "-c", "import kernel; kernel.launch()"])
                for method in multiprocessing.get_all_start_methods():
                    child = multiprocessing.get_context(method).Process(target=kernel.launch)
                    child.start()
                    child.join()
                print(tally.count())
    """
    *sums, count = tilery_python("main.py", files={"main.py": script}).stdout.split()
    assert sums == ["4.0"] * int(count) and len(sums) >= 2
