"""`%load_ext tilery` and the record, in a real Jupyter kernel."""

import pytest

pytest.importorskip("cuda.tile")
pytest.importorskip("ipykernel")
manager = pytest.importorskip("jupyter_client.manager")

KERNEL = """\
import cuda.tile as ct, cupy as cp, tilery

@ct.kernel
def double(x, out):
    ct.store(out, (ct.bid(0),), 2 * ct.load(x, (ct.bid(0),), (4,)))  # "quoted" &amp;

x = cp.arange(8, dtype=cp.float32)
out = cp.zeros_like(x)
"""
LAUNCH = "ct.launch(cp.cuda.get_current_stream(), (2,), double, (x, out))"


@pytest.fixture(scope="module")
def cell(tmp_path_factory):
    """Runs a cell, and gives what it shows by media type, or its error."""
    folder = tmp_path_factory.mktemp("notebook")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR"):  # so that no kernel or profile of the user's is found
            patch.setenv(name, str(folder))
        kernel, client = manager.start_new_kernel(cwd=folder)

    def run(code):
        shown = {}
        reply = client.execute_interactive(
            code, timeout=120, output_hook=lambda message: shown.update(message["content"].get("data", {}))
        )["content"]
        return shown if reply["status"] == "ok" else {"error": f"{reply['ename']}: {reply['evalue']}"}

    assert run("%load_ext tilery") == run(KERNEL) == {}
    yield run
    client.stop_channels()
    kernel.shutdown_kernel(now=True)


def test_code_for_a_gpu_runs_and_a_fault_names_its_cell(cell):
    assert cell("%reload_ext tilery") == {}
    assert cell(f"{LAUNCH}\nout.get().tolist()") == {"text/plain": str([2.0 * n for n in range(8)])}
    assert cell("%env TILERY_CHECK=1") == {}
    error = cell(LAUNCH.replace("(2,)", "(3,)"))["error"]
    assert error.startswith("KernelFault: out-of-bounds") and "2 * ct.load(x" in error


def test_a_record_shows_itself(cell, tmp_path, request):
    shown = cell(f"with tilery.record() as run:\n    {LAUNCH}\nrun")
    assert shown["text/plain"] == "<tilery record of 1 launch>"
    assert cell("run.writer(out[::-1], 0).block") == {"text/plain": "(1, 0, 0)"}
    (tmp_path / "notebook.html").write_text(f"<!doctype html>{shown['text/html'] * 2}", encoding="utf-8")
    frame = request.getfixturevalue("opened")(tmp_path / "notebook.html").frame_locator("iframe").last
    frame.get_by_label("Index of out").fill("5")
    assert "out[5] was written by block (1, 0, 0)" in frame.get_by_role("status").inner_text()
    assert '# "quoted" &amp;' in frame.locator("tr.named").inner_text()
