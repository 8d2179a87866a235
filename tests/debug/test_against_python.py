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


@pytest.mark.parametrize("seed", seeds(12))
def test_coverage_misses_the_same_lines_and_branches(path):
    assert covered(run_as_kernel, path) == covered(run_as_python, path)
