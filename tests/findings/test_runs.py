"""Whole runs, with their summaries, reports and statuses."""

import json
import os
import signal
import subprocess
import sys

import pytest

KERNELS = """
import numpy as np, pathlib, tilery

def launch(name, blocks=2):
    module = tilery.load(pathlib.Path(__file__).with_name(f"{name}.mlir"))
    tilery.launch(module, (blocks,), [np.zeros(1, np.int32)])

def swallow(name):
    try:
        launch(name)
    except Exception:
        pass
"""
RACE = """entry @k(%p: tile<ptr<i32>>) {
  %x, %y, %z = get_tile_block_id : tile<i32>
  %t = store_ptr_tko weak %p, %x : tile<ptr<i32>>, tile<i32> -> token // 100%, f[0](x) {0}
  return
}"""
TESTS = """
import os, subprocess, sys
from kernels import launch, swallow

def test_raises(): launch("a")
def test_swallows(): swallow("a"), swallow("b"), launch("waived")
def test_child(): subprocess.run([sys.executable, "-c", "import kernels; kernels.swallow('b')"], check=True)
def test_crash(): swallow("c, d"), os._exit(1)
"""
ENDINGS = """
import concurrent.futures
from kernels import launch, swallow

def test_wraps():
    try:
        launch("a")
    except Exception as error:
        raise RuntimeError from error

def test_in_a_pool():
    with concurrent.futures.ProcessPoolExecutor(1) as pool:
        pool.submit(launch, "a").result()

def test_fails_for_another_reason(): swallow("b"), 1 / 0
"""


@pytest.fixture
def python(tmp_path):
    (tmp_path / "kernels.py").write_text(KERNELS)
    (tmp_path / "test_it.py").write_text(TESTS)
    for name in "a", "b", "c, d":
        (tmp_path / f"{name}.mlir").write_text(RACE)
    (tmp_path / "waived.mlir").write_text(RACE.replace("100%", "tilery: ignore[data-race]"))
    (tmp_path / "scratch").mkdir()

    def python(words, *more, **variables):
        ours = {k: v for k, v in os.environ.items() if not k.startswith(("TILERY", "GITHUB", "PYTEST"))}
        done = subprocess.run(
            [sys.executable, *words.split(), *more],
            cwd=tmp_path,
            env=ours | {"TMPDIR": str(tmp_path / "scratch")} | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=120,
        )
        assert not list((tmp_path / "scratch").glob("tilery-findings-*"))
        return done.returncode, done.stdout

    return python


def results(folder):
    [run] = json.loads((folder / "found.sarif").read_text())["runs"]
    return {
        each["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]: each for each in run["results"]
    }


def test_a_session_merges_workers_children_and_crashes(python, tmp_path):
    pytest.importorskip("xdist")
    _, output = python("-m pytest -n2 --tilery-check --tilery-report found.sarif", GITHUB_ACTIONS="true")
    assert "tilery has findings at 4 sites: 1 raised, 2 swallowed, 1 waived" in output
    assert "raised once and swallowed once, in test_it.py::test_raises and 1 other test" in output
    assert "waived.mlir:3: data-race waived once, in test_it.py::test_swallows, by waived.mlir:3" in output
    commands = [line for line in output.splitlines() if line.startswith("::")]
    assert [line.split("::")[1].replace(" title=tilery data-race,", " ") for line in commands] == [
        "error file=a.mlir,line=3",
        "warning file=b.mlir,line=3",
        "warning file=c%2C d.mlir,line=3",
    ]
    assert "100%25, f[0](x) {0}%0A" in commands[0]
    found = results(tmp_path)
    assert list(found) == ["a.mlir", "b.mlir", "c%2C%20d.mlir", "waived.mlir"]
    assert found["b.mlir"]["properties"]["tests"] == ["test_it.py::test_child", "test_it.py::test_swallows"]
    assert (found["b.mlir"]["ruleId"], found["b.mlir"]["occurrenceCount"]) == ("data-race", 2)
    assert r"f\[0\](x) {{0}}" in found["b.mlir"]["message"]["text"]
    assert [len(each["suppressions"]) for each in found.values()] == [0, 0, 0, 1]


@pytest.mark.parametrize(
    ("options", "variables"),
    [
        ("--tilery-check --tilery-keep-going -d --tx popen//env:_TILERY_FINDINGS=", {}),  # as if remote
        ("", {"TILERY_CHECK": "1", "TILERY_KEEP_GOING": "1"}),
    ],
)
def test_a_session_that_keeps_going_passes_its_tests_and_fails(python, options, variables):
    pytest.importorskip("xdist")
    status, output = python(f"-m pytest {options} -k raises", **variables)
    assert status == 1 and "1 passed" in output
    assert output.count("collected once, in test_it.py::test_raises") == 1


@pytest.mark.parametrize(
    ("options", "code", "status", "summary"),
    [
        ("--check", "swallow('a'); swallow('a')", 0, "swallowed 2 times"),
        ("--check", "launch('a')", 1, None),
        ("--check --report=found.sarif", "launch('a')", 1, None),
        ("--check", "swallow('a'); 1 / 0", 1, "swallowed once"),
        ("--check --report=found.sarif", "swallow('a'); exit(3)", 3, "swallowed once"),
        ("--check", "swallow('a'); launch('a')", 1, "raised once and swallowed once"),
        ("--check --keep-going", "launch('waived')", 0, "1 site: 1 waived"),
        ("--nan --keep-going", "launch('a'); os._exit(0)", 1, "1 site: 1 collected"),
        ("--check --keep-going", "launch('a'); exit(7)", 7, "1 site: 1 collected"),
        ("--check --keep-going", "launch('a'); os.kill(os.getppid(), 15); time.sleep(99)", -15, "collected"),
    ],
)
def test_the_status_and_summary_of_a_program(python, options, code, status, summary):
    if status == -signal.SIGTERM and os.name != "posix":
        pytest.skip("needs signals")
    ended, output = python(
        f"-m tilery python {options} -c", f"import os, time; from kernels import *; {code}"
    )
    assert ended == status and (summary in output if summary else "has findings" not in output)


def test_a_fault_is_raised_only_if_it_is_in_the_traceback_of_a_failure(python, tmp_path):
    (tmp_path / "test_it.py").write_text(ENDINGS)
    _, output = python("-m pytest --tb=no", TILERY_CHECK="1")
    assert "  raised 2 times, in test_it.py::test_in_a_pool and 1 other test" in output
    assert "\nswallowed once, in test_it.py::test_fails_for_another_reason" in output


def test_a_program_that_a_test_starts_shows_what_it_swallowed(python):
    code = "from kernels import *; swallow('a')"
    assert "swallowed once" in python("-m tilery python --check -c", code, PYTEST_CURRENT_TEST="t (call)")[1]


def test_a_mistaken_waiver_is_refused_before_the_program_can_swallow_it(python, tmp_path):
    (tmp_path / "pyproject.toml").write_text('[tool.tilery]\nignore = { "*" = ["race"] }')
    status, output = python("-m tilery python --check -c", "from kernels import *; swallow('a')")
    assert status and "pyproject.toml:2:20: unknown kind 'race'" in output and "Traceback" not in output


def test_the_variable_alone_covers_children_and_loses_no_output(python, tmp_path):
    code = """if True:
        import kernels, multiprocessing, tilery.plugin
        (child := multiprocessing.Process(target=kernels.launch, args=("a",))).start(), child.join()
        (left_open := open("result", "w")).write("kept")
    """
    status, output = python("-c", code, TILERY_CHECK="1", TILERY_KEEP_GOING="1")
    assert status == 1 and output.count("1 site: 1 collected") == 1
    assert (tmp_path / "result").read_text() == "kept"


def test_many_sites_are_summed_up_in_brief(python, tmp_path):
    for number in range(10):
        (tmp_path / f"{number}.mlir").write_text(RACE)
    code = "from kernels import *; [launch(n) for n in range(10)]"
    _, output = python("-m tilery python --check --keep-going --report=found.sarif -c", code)
    assert len(output.splitlines()) == 22 and "hint:" not in output
    assert all("hint:" in each["message"]["text"] for each in results(tmp_path).values())


def test_a_name_is_no_command_to_github(python, tmp_path):
    (tmp_path / "a.mlir").write_text(RACE.replace("@k", r'@"k\0A  ::notice::x ##[notice]y"'))
    _, output = python("-m tilery run a.mlir --check --keep-going --grid 2 1xi32", GITHUB_ACTIONS="true")
    [command] = [line for line in output.splitlines() if line.lstrip().startswith("::") or "##[" in line]
    assert command.startswith("::error ") and "'k%0A  ::notice::x ##[notice]y'" in command


def test_run(python, tmp_path):
    status, output = python("-m tilery run a.mlir --check --keep-going --grid 2 1xi32 --report found.sarif")
    assert status == 1 and "argument 0 (1xi32):" in output and list(results(tmp_path)) == ["a.mlir"]
    assert python("-m tilery run a.mlir --check 1xi32 --report found.sarif")[0] == 0
    assert results(tmp_path) == {}


@pytest.mark.parametrize("command", ["tilery python --report", "pytest --tilery-report"])
def test_a_report_whose_name_is_forgotten_destroys_no_script(python, tmp_path, command):
    status, output = python(f"-m {command} test_it.py")
    assert status and "will not write the report over test_it.py" in output and "Traceback" not in output
    assert (tmp_path / "test_it.py").read_text() == TESTS
