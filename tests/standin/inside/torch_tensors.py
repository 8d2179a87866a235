"""The expectations are torch's documented behaviour with a CUDA device."""

import copy
import io
import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import cupy
import numpy as np
import pytest
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.checkpoint import checkpoint

CUDA = torch.device("cuda", 0)


def in_a_thread(function):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function).result()


def in_backward(function):
    results = []

    class Calls(torch.autograd.Function):
        forward = staticmethod(lambda context, x: x.clone())

        @staticmethod
        def backward(context, gradient):
            assert gradient.is_cuda
            results.append(function())
            return gradient

    Calls.apply(torch.ones(1, device="cuda", requires_grad=True)).sum().backward()
    return results[0]


def with_torch_function_off(function):
    with torch._C.DisableTorchFunction():
        return function()


everywhere = pytest.mark.parametrize(
    "run", [lambda function: function(), in_a_thread, in_backward, with_torch_function_off]
)


@everywhere
@pytest.mark.parametrize(
    "make",
    [
        lambda: torch.zeros(2, device="cuda"),
        lambda: torch.randn(2, device="cuda:0"),
        lambda: torch.arange(2, device=0),
        lambda: torch.tensor([1, 2], device=torch.device("cuda")),
        lambda: torch.as_tensor([1, 2], device=CUDA),
        lambda: torch.ones(2).cuda(),
        lambda: torch.ones(2).to("cuda", torch.float16, non_blocking=True),
        lambda: torch.ones(2).to(device="cuda", dtype=torch.int8),
        lambda: torch.ones(2).to(torch.ones(1, device="cuda")),
        lambda: torch.ones(2).type_as(torch.ones(1, device="cuda")),
        lambda: torch.ones(2).new_zeros(2, device="cuda"),
        lambda: torch.empty_like(torch.ones(2, device="cuda")),
        lambda: torch.empty(2, device=torch.ones(2, device="cuda").device),
        lambda: torch.ones(2, device="cuda") * torch.tensor(2),
        lambda: torch.cat([torch.ones(2, device="cuda")] * 2).half().sort().values[1:],
        lambda: torch.nn.Linear(2, 2).cuda().weight,
        lambda: torch.nn.Linear(2, 2).to(torch.cuda.current_device()).weight,
        lambda: torch.nn.Linear(2, 2).to(device=0).weight,
        lambda: torch.nn.Linear(2, 2).to(device="cuda", dtype=torch.half).weight,
        lambda: torch.nn.Linear(2, 2, device="cuda").bias,
        lambda: torch.testing.make_tensor(2, dtype=torch.float32, device="cuda"),
        lambda: copy.deepcopy(torch.ones(2, device="cuda")),
    ],
)
def test_on_the_device(make, run):
    tensor = run(make)
    assert (tensor.device, tensor.is_cuda, tensor.is_cpu, tensor.get_device()) == (CUDA, True, False, 0)


@pytest.mark.parametrize(
    "make",
    [
        lambda: torch.zeros(2),
        lambda: torch.zeros(2) * 2 + torch.ones(2),
        lambda: torch.zeros(2, device="cuda").cpu().exp(),
        lambda: torch.zeros_like(torch.zeros(2, device="cuda"), device="cpu"),
        lambda: torch.zeros(2, pin_memory=True).pin_memory(),
        lambda: torch.from_numpy(np.ones(2)) + 1,
        lambda: torch.nn.Linear(2, 2)(torch.ones(2)),
        lambda: torch.nn.Linear(2, 2).cuda().cpu().weight,
    ],
)
@pytest.mark.parametrize("run", [lambda function: function(), in_a_thread, in_backward])
def test_on_the_host(make, run):
    tensor = run(make)
    assert (tensor.device.type, tensor.is_cuda, tensor.is_cpu) == ("cpu", False, True)


@everywhere
def test_crossing_copies_and_staying_does_not(run):
    def check():
        host = torch.zeros(4)
        device = host.cuda()
        back = device.cpu()
        device += 1
        assert host.sum() == back.sum() == 0
        assert device.cuda() is device and device.to("cuda") is device and host.cpu() is host
        assert torch.as_tensor(device, device="cuda") is device
        derived = host * 2
        derived.cuda().fill_(1)
        assert derived.sum() == 0

    run(check)


def test_a_numpy_array_is_copied_to_the_device():
    array = np.zeros(2, np.float32)
    torch.as_tensor(array, device="cuda").fill_(1)
    torch.from_numpy(array).to("cuda").fill_(1)
    assert not array.any()
    torch.as_tensor(array).fill_(1)
    assert array.all()


def test_a_copy_keeps_its_layout_and_its_gradient():
    host = torch.ones(2, 3, requires_grad=True)
    device = host.T.cuda()
    device.sum().backward()
    assert device.stride() == (1, 3)
    assert host.grad.tolist() == [[1] * 3] * 2 and not host.grad.is_cuda


def test_the_default_device():
    with torch.device("cuda"):
        assert torch.ones(1).is_cuda and torch.nn.Linear(1, 1).weight.is_cuda
        assert not torch.ones(1, device="cpu").is_cuda
    with torch.device("meta"):
        assert torch.ones(1).device.type == "meta"
    torch.set_default_device("cuda")
    try:
        assert torch.tensor([1]).is_cuda and torch.get_default_device() == CUDA
    finally:
        torch.set_default_device(None)
    assert not torch.ones(1).is_cuda


def test_there_is_no_second_device():
    with pytest.raises(RuntimeError, match="invalid device ordinal"):
        torch.ones(1, device="cuda:1")


def test_printing():
    assert repr(torch.ones(1, device="cuda")) == "tensor([1.], device='cuda:0')"
    assert repr(torch.ones(1)) == "tensor([1.])"


def test_saving_and_loading():
    def reloaded(tensor, **options):
        torch.save(tensor, file := io.BytesIO())
        return torch.load(io.BytesIO(file.getvalue()), **options)

    assert reloaded(torch.ones(1).cuda()).is_cuda and reloaded(torch.ones(1), map_location="cuda").is_cuda
    assert reloaded(torch.ones(1)).is_cpu and reloaded(torch.ones(1).cuda(), map_location="cpu").is_cpu
    assert pickle.loads(pickle.dumps(torch.zeros)) is torch.zeros


@pytest.mark.parametrize("options", [{}, {"fused": True}, {"foreach": True}])
def test_training(options):
    model = torch.nn.Sequential(torch.nn.Linear(4, 4), torch.nn.LayerNorm(4)).cuda()
    optimizer = torch.optim.AdamW(model.parameters(), lr=0.1, **options)
    scaler = torch.amp.GradScaler("cuda", init_scale=4)
    (batch,) = torch.utils.data.DataLoader(torch.eye(4), batch_size=4)
    losses = []
    for _ in range(3):
        optimizer.zero_grad()
        with torch.autocast("cuda"):
            loss = (model(batch.cuda()).float() - 1).square().mean()
        scaler.scale(loss).backward()
        scaler.step(optimizer)
        scaler.update()
        losses.append(loss.item())
    assert losses[2] < losses[0]
    assert all(p.is_cuda and p.grad.is_cuda for p in model.parameters())


def test_recomputing_in_backward_repeats_the_forward_pass():
    x = torch.ones(2, 2, device="cuda", dtype=torch.half, requires_grad=True)
    checkpoint(lambda x: (x @ x).float().log(), x, use_reentrant=False).sum().backward()
    assert x.grad.tolist() == [[2, 2], [2, 2]]


def test_autocast():
    x = torch.ones(2, 2, device="cuda")
    with torch.autocast("cuda"):
        assert (x @ x).dtype == torch.get_autocast_dtype("cuda") == torch.float16
        assert torch.is_autocast_enabled()
    with torch.autocast(device_type=x.device.type, dtype=torch.bfloat16):
        assert (x @ x).dtype == torch.bfloat16
    assert (x @ x).dtype == torch.float32 and not torch.is_autocast_enabled("cuda")


def test_half_products_are_rounded_once():
    x = torch.ones(1, 4099, dtype=torch.half, device="cuda")
    assert (x @ x.T).item() == 4100 and (x @ x.T).dtype == torch.half
    assert torch.mm(x, x.T, out_dtype=torch.float32).item() == 4099


@pytest.mark.parametrize("name", ["sqrt", "log", "sin", "tanh"])
def test_math_is_correctly_rounded(name):
    x = torch.arange(1, 1000, device="cuda") / 128
    expected = torch.tensor([getattr(math, name)(value) for value in x.tolist()], device="cuda")
    assert torch.equal(getattr(torch, name)(x), expected) and torch.equal(getattr(x, name)(), expected)


def test_ops_that_only_a_gpu_has():
    x = torch.eye(2, device="cuda")
    assert torch.equal(torch.abs(x.bool()), x.bool())
    assert torch.equal(torch.mm(x, x, out_dtype=x.dtype), x)


def test_tf32_when_it_is_allowed(request):
    x = torch.tensor([[1 + 2**-11], [1 + 3 * 2**-11], [torch.inf]], device="cuda", requires_grad=True)
    one = torch.ones(1, 1, device="cuda")
    assert torch.equal(x @ one, x)
    request.addfinalizer(lambda: setattr(torch.backends.cuda.matmul, "allow_tf32", False))
    torch.backends.cuda.matmul.allow_tf32 = True
    assert (x @ one).flatten().tolist() == [1, 1 + 2**-9, torch.inf]
    assert torch.autograd.grad((x @ one).sum(), x)[0].flatten().tolist() == [1, 1, 1]
    assert torch.equal(x.cpu() @ one.cpu(), x.cpu())


def test_half_gradients_are_summed_in_f32():
    weight, bias = (torch.ones(2, dtype=torch.bfloat16, device="cuda", requires_grad=True) for _ in range(2))
    x = torch.randn(4096, 2, dtype=torch.bfloat16, device="cuda")
    torch.nn.functional.layer_norm(x, (2,), weight, bias).sum().backward()
    assert bias.grad.tolist() == [4096, 4096]


def test_attention_whichever_backend_is_asked_for():
    x = torch.ones(1, 1, 4, 8, dtype=torch.half, device="cuda")
    with sdpa_kernel(SDPBackend.CUDNN_ATTENTION):
        y = torch.nn.functional.scaled_dot_product_attention(
            x, x, 2 * x, attn_mask=torch.eye(4).bool().cuda()
        )
    assert y.is_cuda and y.dtype == torch.half and torch.equal(y, 2 * x)


def test_compiled_functions_can_ask_for_the_device():
    def ones(n: int):
        return torch.ones(n, device="cuda")

    assert torch.compile(ones, mode="max-autotune")(2).is_cuda
    if hasattr(torch.jit, "script"):
        assert torch.jit.script(ones)(2).is_cuda


def test_memory_is_shared_with_cupy_on_the_device_only():
    array, tensor, host = cupy.zeros(2), torch.zeros(2, device="cuda"), torch.zeros(2)
    for shared in (torch.as_tensor(array, device="cuda"), torch.as_tensor(array), torch.from_dlpack(array)):
        assert shared.add_(1).is_cuda
    torch.tensor(array).add_(1)
    for shared in (cupy.asarray(tensor), cupy.from_dlpack(torch.to_dlpack(tensor)), cupy.asarray(host)):
        shared += 1
    assert cupy.asarray(tensor.bfloat16()).astype(float).tolist() == [2, 2]
    assert (array.tolist(), tensor.tolist(), host.tolist()) == ([3, 3], [2, 2], [0, 0])


def test_a_histogram_of_integers():
    counts = torch.histc(torch.tensor([0, 2, 2, 3], device="cuda"), bins=4, min=0, max=3)
    assert counts.is_cuda and counts.dtype == torch.int64 and counts.tolist() == [1, 0, 2, 1]


def test_pinned_memory_is_on_the_host():
    for staged in torch.tensor([1], pin_memory=True), torch.ones(1, pin_memory=True):
        assert not staged.is_cuda and staged.cuda(non_blocking=True).tolist() == [1]
