"""A kernel's frames and its coverage are those that Python gives for the same function."""

import json

import pytest
from support import python_twins
from support.python_twins import run_as_kernel, run_as_python, traced
from support.seeds import seeds

from tilery.cutile import release

pytestmark = [
    pytest.mark.filterwarnings("error:tilery"),
    pytest.mark.skipif(release.NUMBER < (1, 9), reason="older ones refuse to leave a `for` loop"),
]


@pytest.fixture
def path(seed, tmp_path):
    (tmp_path / "twin.py").write_text(python_twins.source(seed))
    return tmp_path / "twin.py"


def stops(run, path):
    """Lines are told once, however often Python comes back to them within a statement."""
    seen = []

    def note(frame, event, result):
        if frame.f_code.co_filename == str(path) and frame.f_code.co_name in ("kernel", "helper"):
            numbers = {
                name: int(value) for name, value in frame.f_locals.items() if name not in ("out", "__block__")
            }
            caller = frame.f_back.f_code.co_name == "kernel"
            is_continued = event == "line" and lines[frame.f_lineno - 1].startswith(" " * 40)
            stop = (event, frame.f_lineno if event == "line" else result, numbers, caller)
            if not is_continued and (not seen or stop != seen[-1]):
                seen.append(stop)

    lines = path.read_text().splitlines()
    return traced(note, run, path, 5), seen


@pytest.mark.parametrize("seed", seeds(12))
def test_a_tracer_sees_the_same_lines_variables_and_results(path):
    assert stops(run_as_kernel, path) == stops(run_as_python, path)


def covered(run, path):
    coverage = pytest.importorskip("coverage")
    measurement = coverage.Coverage(data_file=None, branch=True, include=[str(path)], config_file=False)
    with measurement.collect():
        result = run(path, 3)
    measurement.json_report(outfile=str(path.with_suffix(".json")))
    [report] = json.loads(path.with_suffix(".json").read_text())["files"].values()
    return result, report["missing_lines"], report["missing_branches"]


@pytest.mark.parametrize("native", ["never", "always"])
@pytest.mark.parametrize("seed", seeds(12))
def test_coverage_misses_the_same_lines_and_branches(path, native, monkeypatch):
    monkeypatch.setenv("TILERY_NATIVE", native)
    assert covered(run_as_kernel, path) == covered(run_as_python, path)


CONTEXTS = """
from contextlib import contextmanager

@contextmanager
def inner(out, n):
    ct.scatter(out, ct.bid(0), n)
    yield n + 1
    ct.scatter(out, ct.bid(0), n * 2)

@contextmanager
def outer(out, n):
    with inner(out, n) as m:
        yield m
    ct.scatter(out, ct.bid(0), m * 3)

def helper(out, a):
    with inner(out, a):
        if a == 1:
            return 7
        a += 1
    return a

@ct.kernel
def kernel(out, N: ct.Constant[int]):
    a = ct.bid(0)
    while a < 4:
        with outer(out, a) as b:
            if b == 2:
                break
            if b == 3:
                a += 2
                continue
        a += 1
    with inner(out, helper(out, a)):
        if a == 1:
            return
        a += 1
    ct.scatter(out, ct.bid(0), a)
"""


def test_context_managers_that_are_left_in_every_way(tmp_path):
    def visited(run):
        """Without the lines that Python and tilery come back to at different times when a `with` ends."""
        seen = []

        def note(frame, event, _):
            if event == "line" and frame.f_code.co_filename == str(path) and "out" in frame.f_locals:
                seen.append(CONTEXTS.splitlines()[frame.f_lineno - 1].strip())

        result = traced(note, run, path, 4)
        return result, [line for line in seen if not line.startswith(("with", "yield", "return", "while"))]

    (path := tmp_path / "twin.py").write_text(CONTEXTS)
    assert visited(run_as_kernel) == visited(run_as_python)
    assert covered(run_as_kernel, path) == covered(run_as_python, path)
