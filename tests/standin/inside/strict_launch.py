"""What a launch refuses in strict mode. support/dispatcher_cases.py holds the wording against NVIDIA's."""

import cuda.tile as ct
import cupy
import numpy as np
import pytest
from kernel import increment


def assert_refused(array, error=ValueError):
    with pytest.raises(error, match="not on a CUDA device"):
        ct.launch(0, (1,), increment, (array,))


def test_numpy_and_cupy():
    x = cupy.zeros(4)
    for stream in 0, cupy.cuda.Stream.null, cupy.cuda.get_current_stream():
        ct.launch(stream, (1,), increment, (x,))
    assert x.tolist() == [3] * 4
    for host in np.zeros(4), [x, x.get()]:
        assert_refused(host, (RuntimeError, ValueError))  # NumPy's own, which depends on its release
    with pytest.raises(TypeError, match="Stream is required"):
        ct.launch(None, (1,), increment, (x,))


def test_torch():
    torch = pytest.importorskip("torch")
    x = torch.zeros(4, device="cuda")
    for stream in torch.cuda.current_stream(), torch.cuda.default_stream().cuda_stream, torch.cuda.Stream():
        ct.launch(stream, (1,), increment, (x,))
        torch.cuda.synchronize()
    assert x.tolist() == [3] * 4
    for host in torch.zeros(4), x.cpu(), torch.zeros(4).pin_memory(), [x, x.cpu()]:
        assert_refused(host)


def test_jax_arrays_would_be_on_the_gpu():
    jax = pytest.importorskip("jax")
    from cuda.tile.jax import InputOutput, cutile_call

    @ct.kernel
    def copy(source, target):
        ct.store(target, 0, ct.load(source, 0, 4))

    updated, out = cutile_call((1,), increment, (InputOutput(jax.numpy.zeros(4)),)), cupy.zeros(4, "f")
    ct.launch(0, (1,), copy, (updated, out))
    assert out.tolist() == [1] * 4
