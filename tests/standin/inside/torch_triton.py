import pytest
import torch

triton = pytest.importorskip("triton")
tl = pytest.importorskip("triton.language")


@triton.autotune([triton.Config({"SIZE": 4}), triton.Config({"SIZE": 2})], key=[])
@triton.jit
def double(x, y, SIZE: tl.constexpr):
    index = tl.program_id(0) * SIZE + tl.arange(0, SIZE)
    tl.store(y + index, 2 * tl.load(x + index))


def test_a_triton_reference_runs_and_is_timed():
    driver = triton.runtime.driver.active
    assert driver.get_current_target().backend == "cuda"
    x = torch.arange(8, device=driver.get_active_torch_device())
    y = torch.empty_like(x)
    times = triton.testing.do_bench(lambda: double[lambda meta: (8 // meta["SIZE"],)](x, y), quantiles=[0, 1])
    assert len(times) == 2 and y.is_cuda and torch.equal(y, 2 * x)
