"""Memory that torch and CuPy share, in strict mode."""

import cupy as cp
import pytest
import torch

import tilery

TO_TORCH = [torch.as_tensor, torch.asarray, torch.from_dlpack, lambda x: torch.as_tensor(x, device="cuda")]
TO_CUPY = [cp.asarray, cp.from_dlpack, lambda x: cp.from_dlpack(torch.to_dlpack(x))]


@pytest.mark.parametrize("share", TO_TORCH)
def test_torch_sees_what_cupy_left_unwritten(share):
    array = cp.empty(4, "f")
    array[:2] = 1
    tensor = share(array)
    assert tensor.is_cuda and tensor[:2].sum().item() == 2
    with pytest.raises(tilery.KernelFault, match="nothing wrote"):
        tensor.sum()
    tensor[2:] = 2
    assert array.sum() == 6 and torch.tensor(array).data_ptr() != array.data.ptr == tensor.data_ptr()


@pytest.mark.parametrize("share", TO_CUPY)
def test_cupy_sees_what_torch_left_unwritten(share):
    tensor = torch.empty(4, device="cuda")
    tensor[:2] = 1
    array = share(tensor)
    assert cp.add(array[:2], tensor[:2]).sum() == 4
    with pytest.raises(tilery.KernelFault, match="nothing wrote"):
        array.sum()
    array[2:] = 2
    assert tensor.sum().item() == 6 and array.data.ptr == tensor.data_ptr()


def test_dlpack_orders_the_streams_and_the_array_interface_does_not():
    def from_torch(share):
        with torch.cuda.stream(torch.cuda.Stream()):
            return share(torch.ones(4, device="cuda")).sum()

    def from_cupy(share):
        with cp.cuda.Stream(non_blocking=True):
            return share(cp.ones(4)).sum()

    assert from_torch(cp.from_dlpack) == 4 and from_cupy(torch.from_dlpack).item() == 4
    with pytest.raises(tilery.KernelFault, match="data-race"):
        from_torch(cp.asarray)


def test_cupy_works_on_torchs_stream():
    side = torch.cuda.Stream()
    with torch.cuda.stream(side), cp.cuda.ExternalStream(side.cuda_stream):
        assert cp.asarray(torch.ones(4, device="cuda")).sum() == 4


def test_a_host_tensor_is_no_operand():
    with pytest.raises(TypeError):
        cp.ones(2) + torch.ones(2)
    assert cp.asarray(torch.ones(2)).sum() == 2
