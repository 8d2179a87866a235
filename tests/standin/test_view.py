"""`--view` and `--tilery-view`: one page for a whole program."""

import pytest
from support.pages import launches_in

pytest.importorskip("cuda.tile")

PROGRAM = """
    import multiprocessing, os, threading
    import kernel

    if __name__ == "__main__":
        os.chdir("..")
        kernel.launch()
        for kind in threading.Thread, multiprocessing.Process:
            other = kind(target=kernel.launch)
            other.start()
            other.join()
        os._exit(3)
"""
TESTS = """
    import kernel

    def test_one():
        kernel.launch()

    def test_other():
        kernel.launch()
        assert False
"""


def test_threads_and_children_are_on_the_page_however_the_program_ends(tilery_python, tmp_path):
    (tmp_path / "temporary").mkdir()
    options = {"files": {"program.py": PROGRAM}, "environment": {"TMPDIR": str(tmp_path / "temporary")}}
    done = tilery_python("--view", "my run.html", "program.py", **options)
    total, launches = launches_in(tmp_path / "my run.html")
    assert (done.returncode, total, len(launches)) == (3, 3, 3), done.stderr
    assert list((tmp_path / "temporary").glob("tilery-*")) == []


def test_launches_that_are_left_out_keep_their_numbers(tilery_python, tmp_path):
    program = "import kernel, tilery.tools.record.album as a; a._MOST_PICTURES = 2; " + "kernel.launch();" * 5
    tilery_python("--view=run.html", "-c", program)
    total, launches = launches_in(tmp_path / "run.html")
    assert (total, [each["number"] for each in launches]) == (5, [3, 4])


def test_the_launches_of_all_workers_are_named_by_their_tests(python, tmp_path):
    pytest.importorskip("xdist")
    done = python("-m", "pytest", "--tilery-view", "run.html", "-n2", files={"test_it.py": TESTS})
    assert "1 failed, 1 passed" in done.stdout and "tilery wrote the page" in done.stdout
    tests = sorted(each["test"] for each in launches_in(tmp_path / "run.html")[1])
    assert tests == ["test_it.py::test_one", "test_it.py::test_other"]


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("tilery python --view kernel.py", "will not write the page over kernel.py"),
        ("tilery python --view no/run.html kernel.py", "its directory does not exist"),
        ("tilery python --view= kernel.py", "needs the name of a file"),
        ("pytest --tilery-view kernel.py", "will not write the page over kernel.py"),
    ],
)
def test_a_bad_name_is_refused_at_the_start(python, tmp_path, command, complaint):
    before = (tmp_path / "kernel.py").read_text()
    done = python("-m", *command.split())
    assert done.returncode != 0 and complaint in done.stderr and "Traceback" not in done.stderr
    assert (tmp_path / "kernel.py").read_text() == before


@pytest.mark.parametrize("strict", ["0", "1"])
def test_the_writer_of_a_device_array(tilery_python, strict):
    pytest.importorskip("torch")
    program = """
        import cuda.tile as ct, cupy as cp, tilery, torch

        @ct.kernel
        def fill(out):
            ct.store(out, (ct.bid(0),), ct.ones((4,), ct.float32))

        array, tensor = cp.zeros((2, 8), cp.float32), torch.zeros(2, 8, device="cuda")
        with tilery.record() as run:
            ct.launch(cp.cuda.get_current_stream(), (2,), fill, (array[1],))
            ct.launch(torch.cuda.current_stream(), (2,), fill, (tensor[1],))
        for each in array, tensor, torch.as_tensor(array, device="cuda"), cp.asarray(tensor):
            print(run.writer(each.T, (5, 1)).block, run.writer(each, (0, 5)))
    """
    environment = {"TILERY_STRICT": strict, "TILERY_TILEIRAS": "off"}
    done = tilery_python("program.py", files={"program.py": program}, environment=environment)
    assert done.stdout == "(1, 0, 0) None\n" * 4, done.stderr
