import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from support.cutile_kernels import ct, increment, output_of

import tilery
import tilery.cpu
from tilery.cutile import frontend
from tilery.cutile.state import backend

EXAMPLE = Path(__file__).parents[2] / "examples" / "minimal.py"


@pytest.fixture
def compilations(monkeypatch):
    """The architecture of each compilation."""
    seen, compile_to_bytecode = [], frontend.compile_to_bytecode

    def recording(kernel, signature, architecture, version):
        seen.append(architecture)
        return compile_to_bytecode(kernel, signature, architecture, version)

    monkeypatch.setattr(frontend, "compile_to_bytecode", recording)
    return seen


@pytest.fixture
def restored():
    yield
    tilery.cpu.disable()
    tilery.cpu.enable()


def test_the_example_runs_without_importing_torch_or_jax(tmp_path):
    # Old releases of cuda-tile import torch themselves.
    source = "import sys, cuda.tile; before = set(sys.modules)\n" + EXAMPLE.read_text()
    source += "assert not {'torch', 'jax', 'lark'} & (set(sys.modules) - before)"
    printed = np.array(output_of(tmp_path, source).strip("[]\n").split(), float)
    np.testing.assert_allclose(printed, np.exp([1, 2, 3, 4]) / np.exp([1, 2, 3, 4]).sum(), rtol=1e-6)


@pytest.mark.skipif(ct._cext.__file__.endswith(".py"), reason="NVIDIA's dispatcher is not installed")
def test_signatures_and_refusals_are_those_of_nvidias_dispatcher(tmp_path):
    assert "agreed" in output_of(tmp_path, "from support.dispatcher_cases import main; main()")


def test_a_kernel_is_compiled_once_for_each_signature_and_architecture(compilations, monkeypatch):
    monkeypatch.delenv("TILERY_ARCH", raising=False)
    kernel, x = increment.replace_hints(), np.zeros(64, np.int32)
    for view in (x[:16], x[16:48], x[:5], x[4:11]):
        ct.launch(None, (1,), kernel, (view, 4))
    monkeypatch.setenv("TILERY_ARCH", "sm_90")
    ct.launch(None, (1,), kernel, (x, 4))
    assert compilations == ["sm_100", "sm_100", "sm_90"]


def test_threads_share_one_compilation(compilations):
    kernel, rows = increment.replace_hints(), np.zeros((8, 16), np.int32)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda row: ct.launch(None, (4,), kernel, (row, 4)), rows))
    assert len(compilations) == 1
    assert (rows == 1).all()


def test_a_fault_names_the_kernel_and_line_and_hides_our_frames():
    @ct.kernel
    def overrun(x):
        ct.scatter(x, 1000, 1.0, check_bounds=False)

    line = sys._getframe().f_lineno - 2
    with pytest.raises(tilery.KernelFault, match=rf"(?s)kernel 'overrun'.*test_launch.py:{line}\b") as caught:
        ct.launch(None, (1,), overrun, (np.zeros(4, np.float32),))
    assert len(traceback.extract_tb(caught.tb)) <= 2


def test_the_front_ends_errors_pass_through():
    with pytest.raises(ct.TileError, match="power of two"):
        ct.launch(None, (1,), increment, (np.zeros(3), 3))


def test_an_intercepted_launch_runs_when_asked(monkeypatch):
    x, held = np.zeros(4), []
    monkeypatch.setattr(backend, "interceptor", lambda stream, launch: held.append((stream, launch)))
    ct.launch(7, (), increment, (x, 4))
    [(stream, launch)] = held
    assert (stream, x[0]) == (7, 0)
    launch.run()
    launch.run()
    assert x[0] == 2


def test_it_can_be_switched_off_and_on(restored):
    x, alias = np.zeros(4), ct.launch
    tilery.cpu.disable()
    assert ct.launch is ct._cext.launch is not alias
    for launch in (ct.launch, alias):
        with pytest.raises((TypeError, OSError), match=r"Stream is required|cannot use a GPU"):
            launch(None, (1,), increment, (x, 4))
    tilery.cpu.enable()
    tilery.cpu.enable()
    ct.launch(None, (1,), increment, (x, 4))
    assert x[0] == 1


def test_a_launch_imported_earlier_is_ours_too(tmp_path):
    source = """
        from cuda.tile import launch
        import numpy as np
        from support.cutile_kernels import increment
        import tilery.cpu

        x = np.zeros(1)
        launch(None, (1,), increment, (x, 1))
        print(x)
    """
    assert output_of(tmp_path, source) == "[1.]\n"


def test_the_front_ends_queries_describe_the_chosen_architecture(restored, monkeypatch):
    monkeypatch.setenv("TILERY_ARCH", "sm_120")
    tilery.cpu.enable(exclusive=True)
    assert ct._cext.get_compute_capability() == (12, 0)
    assert ct._compile.get_sm_arch() == "sm_120"


def test_the_cuda_array_interface_is_host_memory_once_the_gpu_is_ignored(restored):
    class Wrapper:
        def __init__(self, array):
            self.__cuda_array_interface__ = array.__array_interface__

    x = np.zeros(4)
    tilery.cpu.enable(exclusive=True)
    ct.launch(0, (1,), increment, (Wrapper(x[::2]), 2))
    assert x.tolist() == [1, 0, 1, 0]
