"""The expectations are torch's documented behaviour with a CUDA device, and an H100's answers."""

import pytest
import torch
from torch.utils.checkpoint import checkpoint


@pytest.fixture
def d():
    return torch.ones(4, device="cuda")


@pytest.fixture
def h():
    return torch.ones(4)


@pytest.mark.parametrize(
    "mix",
    [
        lambda d, h: d + h,
        lambda d, h: d @ h,
        lambda d, h: torch.stack([h, d]),
        lambda d, h: torch.add(d, d, out=h),
        lambda d, h: h[d.long()],
        lambda d, h: d.normal_(generator=torch.Generator()),
    ],
)
def test_mixing_raises_in_inference_mode_too(mix, d, h):
    with torch.inference_mode(), pytest.raises(RuntimeError, match="device"):
        mix(d, h)


def test_each_op_of_a_foreach_has_its_own_side(d, h):
    assert [each.is_cuda for each in torch._foreach_add([d, h], [d, h])] == [True, False]


def test_a_tensor_that_is_read_as_a_number_gives_no_side(d):
    count = d.sum().long()
    assert not torch.zeros(count).is_cuda and not torch.randperm(count, generator=torch.Generator()).is_cuda
    assert torch.arange(count, out=d.long()).is_cuda and d.new_zeros(count).is_cuda
    with torch.device("cuda"):
        assert torch.arange(count).is_cuda


def test_gradients_come_home(d, h):
    scale = torch.tensor(2.0, requires_grad=True)
    (h.requires_grad_().cuda() * scale).sum().backward()
    assert not h.grad.is_cuda and not scale.grad.is_cuda and scale.grad == 4


def test_memory_is_aligned_counted_and_can_grow(d):
    before = torch.cuda.memory_allocated()
    x = d + 1
    assert x.data_ptr() % 512 == 0 and torch.cuda.memory_allocated() - before == 512
    x.resize_(1024)
    assert x.data_ptr() % 512 == 0 and torch.cuda.memory_allocated() - before == 4096
    assert x[:4].tolist() == [2] * 4
    del x
    assert torch.cuda.memory_allocated() == before


def test_a_checkpoint_draws_the_same_numbers_again():
    x = torch.ones(64, device="cuda", requires_grad=True)
    y = checkpoint(torch.nn.functional.dropout, x, use_reentrant=False)
    y.sum().backward()
    assert torch.equal(x.grad, y)


def test_compiled_code_knows_its_side(d, h):
    assert torch.compile(lambda x: (x.cpu() + 1).to("cuda").new_ones(1), fullgraph=True)(d).is_cuda

    @torch.compile(fullgraph=True)
    def step(x):
        return x * torch.full((4,), 2.0 if x.is_cuda else 3.0, device=x.device)

    assert step(d).is_cuda and step(d).tolist() == [2] * 4
    assert not step(h).is_cuda and step(h).tolist() == [3] * 4
    step(d.requires_grad_()).sum().backward()
    assert d.grad.is_cuda and d.grad.tolist() == [2] * 4


@pytest.mark.parametrize(("declared", "expected"), [(["out"], 2), ([], 1)])
def test_compiling_drops_a_write_that_an_op_hides(declared, expected, d):
    @torch.library.custom_op(f"strict_torch::copy_{expected}", mutates_args=declared)
    def copy_into(x: torch.Tensor, out: torch.Tensor) -> None:
        out.copy_(x)

    copy_into.register_fake(lambda x, out: None)

    def step(x):
        out = torch.zeros_like(x)
        copy_into(x, out)
        return out + 1

    assert torch.compile(step, fullgraph=True)(d).tolist() == [expected] * 4


def test_compiled_code_holds_an_op_to_its_fakes_shape(d):
    @torch.library.custom_op("strict_torch::first_four", mutates_args=())
    def first_four(x: torch.Tensor) -> torch.Tensor:
        return x[:4].clone()

    first_four.register_fake(torch.empty_like)
    mean = torch.compile(lambda x: first_four(x).mean(), fullgraph=True, dynamic=False)
    assert mean(d).item() == 1
    with pytest.raises(AssertionError, match=r"first_four returned the shape \[4\].* promised \[8\]"):
        mean(d.repeat(2))


def test_lengths_of_sequences_stay_on_the_host():
    rnn, lengths = torch.nn.utils.rnn, torch.tensor([2, 3])
    x = torch.ones(3, 2, 4, device="cuda", requires_grad=True)
    packed = rnn.pack_padded_sequence(x, lengths, enforce_sorted=False)
    padded, unpacked_lengths = rnn.pad_packed_sequence(torch.nn.LSTM(4, 4).cuda()(packed)[0])
    assert packed.batch_sizes.numpy().tolist() == [2, 2, 1] and unpacked_lengths.numpy().tolist() == [2, 3]
    targets = torch.ones(2, 1, dtype=torch.long, device="cuda")
    loss = torch.nn.CTCLoss()(padded.log_softmax(2), targets, lengths, torch.tensor([1, 1]))
    loss.backward()
    assert loss.is_cuda and x.grad.is_cuda
