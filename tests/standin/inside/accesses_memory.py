"""Memory that nothing wrote, through torch's ops. Runs in strict mode with TILERY_UNDEFINED=poison."""

import copy
import ctypes
import io

import cuda.tile as ct
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn import functional

from tilery import KernelFault


def empty(*shape, **options):
    return torch.empty(*shape, device="cuda", **options)


def ones(*shape):
    return torch.ones(*shape, device="cuda")


def on_device(values):
    return torch.tensor(values, device="cuda")


def is_reported(use, *args):
    try:
        use(*args)
    except KernelFault as fault:
        assert fault.kind == "undefined-value"
        return True
    return False


def reported_elements(tensor):
    return [is_reported(element.item) for element in tensor.flatten()]


@ct.kernel
def fill_four(out):
    ct.store(out, (ct.bid(0),), ct.ones((4,), ct.float32))


@pytest.mark.parametrize(
    "allocate",
    [
        lambda: torch.empty(8, device="cuda"),
        lambda: torch.empty_like(ones(8)),
        lambda: torch.empty_strided((8,), (2,), device="cuda"),
        lambda: torch.empty_permuted((8,), (0,), device="cuda"),
        lambda: ones(1).new_empty(8),
        lambda: torch.ops.aten.empty_like.default(ones(8)),
        lambda: ones(1).new_empty_strided((8,), (1,)),
        lambda: ones(2).resize_(8),
        lambda: ones(3).resize_as_(ones(8)),
    ],
)
def test_a_launch_writes_only_its_own_elements(allocate):
    out = allocate()
    ct.launch(torch.cuda.current_stream(), (1,), fill_four, (out,))
    assert reported_elements(out) == [False] * 4 + [True] * 4
    with pytest.raises(KernelFault, match=f"(?s)used by `sum`.*py:{allocate.__code__.co_firstlineno}"):
        out.sum()


def test_resizing_keeps_what_was_there():
    x = empty(3)
    x[1] = 1
    assert reported_elements(x.resize_(4)) == [True, False, True, True]


ROWS, COLUMNS = [2, 0], [[1, 0, 3, 3], [2, 2, 0, 1]]
MOVES = [
    lambda x: x.clone(),
    lambda x: x.t().contiguous(),
    lambda x: x.double().cpu().cuda(),
    lambda x: copy.deepcopy(x),
    lambda x: torch.cat([x, ones(1, 4), x[1:]]),
    lambda x: torch.cat([x, ones(3, 1)], 1, out=empty(3, 5)),
    lambda x: torch.stack([ones(3, 4), x], 2),
    lambda x: x[ROWS],
    lambda x: x[ones(3, 4).tril().bool()],
    lambda x: x.masked_select(ones(3, 4).triu().bool()),
    lambda x: x.gather(1, on_device(COLUMNS)),
    lambda x: x.index_select(0, on_device(ROWS)),
    lambda x: x.take(on_device(COLUMNS)),
    lambda x: functional.embedding(on_device(ROWS), x),
    lambda x: functional.pad(x, (1, -1, 0, 2), value=3),
    lambda x: functional.pad(x, (1, 2), "reflect"),
    lambda x: functional.pad(x, (1, 2), "replicate"),
    lambda x: functional.pad(x, (1, 2), "circular"),
    lambda x: x.flip(0).roll(1, 1).rot90(),
    lambda x: x.repeat(2, 1).repeat_interleave(2, 1),
    lambda x: x.tril().diag_embed(),
    lambda x: x.triu_(1),
    lambda x: torch.block_diag(x, x),
    lambda x: functional.pixel_shuffle(x.t().reshape(4, 3, 1), 2),
    lambda x: torch.where(ones(3, 4).tril().bool(), x, 7),
    lambda x: x.masked_fill(ones(4).cumsum(0) > 2, 7),
    lambda x: x.masked_fill_(ones(4).cumsum(0) > 2, x[0, 0].clone()),
    lambda x: x.masked_scatter_(ones(4).cumsum(0) > 2, x.flip(1)),
    lambda x: x.index_put_((on_device(ROWS),), ones(4)),
    lambda x: x.index_put((on_device(ROWS),), ones(4), accumulate=True),
    lambda x: x.index_add_(0, on_device(ROWS), ones(2, 4), alpha=2),
    lambda x: x.index_copy_(0, on_device(ROWS), x[1:].clone()),
    lambda x: x.index_fill_(1, on_device(ROWS), 7),
    lambda x: x.scatter_(1, on_device(COLUMNS), 7),
    lambda x: x.scatter(0, on_device([[1, 0, 2, 2]]), x.flip(1)),
    lambda x: x.scatter_add_(1, on_device(COLUMNS), ones(2, 4)),
    lambda x: x.slice_scatter(ones(3, 2), 1, 0, 2),
    lambda x: empty(2, 3, 4).copy_(x),
    lambda x: ones(3).fill_(x[1, 1]),
]


@pytest.mark.parametrize("move", MOVES)
@settings(max_examples=3, derandomize=True, deadline=None, database=None)
@given(st.lists(st.booleans(), min_size=12, max_size=12).filter(any))
def test_marks_move_as_nans_do(move, written):
    x, nans, mask = empty(3, 4), ones(3, 4) * torch.nan, on_device(written).view(3, 4)
    x[mask] = nans[mask] = 1
    assert reported_elements(move(x)) == move(nans).isnan().flatten().tolist()


@pytest.mark.parametrize(
    "use",
    [
        lambda x: x + 1,
        lambda x: x.mul_(0),
        lambda x: x == x,
        lambda x: x @ x,
        lambda x: x.softmax(0),
        lambda x: x.sort(),
        lambda x: torch.addmm(x, ones(2, 2), ones(2, 2)),
        lambda x: torch._foreach_neg([x]),
        lambda x: torch.allclose(x, ones(2, 2)),
        lambda x: torch.testing.assert_close(x, ones(2, 2)),
        lambda x: ones(9)[x.long()],
        lambda x: torch.where(x.bool(), 1, 2),
        lambda x: ones(2, 2).index_add(0, on_device([0, 1]), x),
        lambda x: x.tolist(),
        lambda x: x.cpu().numpy(),
        lambda x: bool(x[1, 1]),
        lambda x: f"{x[1, 1]:.2f}",
        repr,
    ],
)
def test_uses(use):
    x = empty(2, 2)
    x[0] = 1
    assert is_reported(use, x)
    assert not is_reported(use, x.fill_(1))


@pytest.mark.parametrize(
    "define",
    [
        lambda x: x.zero_(),
        lambda x: x.normal_(),
        lambda x: x.bernoulli_(0.5),
        lambda x: x.copy_(torch.ones(2)),
        lambda x: torch.add(ones(2, 2), 1, out=x),
        lambda x: torch.eye(2, out=x),
        lambda x: torch.zeros_like(x),
        lambda x: x.new_ones(2),
        lambda x: torch.addmm(x, ones(2, 2), ones(2, 2), beta=0),
        lambda x: x[None].baddbmm_(ones(1, 2, 2), ones(1, 2, 2), beta=0),
        lambda x: (torch._foreach_copy_([x], [ones(2, 2)]), x)[1],
        lambda x: (x.untyped_storage().fill_(0), x)[1],
        lambda x: (ctypes.memset(x.data_ptr(), 0, 16), x)[1],
        lambda x: torch.linalg.solve_triangular(
            x.masked_fill(ones(2, 2).triu() > 0, 1), ones(2, 2), upper=True
        ),
        lambda x: torch.nn.Linear(2, 2, device="cuda")(ones(2)),
        lambda x: torch.nn.LSTM(2, 2, device="cuda")(ones(1, 2))[0],
    ],
)
def test_what_defines_its_result(define):
    assert define(empty(2, 2)).sum().isfinite()


def test_saving_is_copying():
    torch.save(empty(2), file := io.BytesIO())
    assert torch.load(io.BytesIO(file.getvalue())).isnan().all()


def test_numpy_may_write_what_it_shares():
    shared = (host := torch.zeros(2)).numpy()
    host.copy_(empty(2))
    shared[:] = 3
    assert host.tolist() == [3, 3]


def test_a_mask_may_be_its_own_target():
    mask = empty(2, dtype=torch.bool).fill_(True)
    assert mask.masked_fill_(mask, False).tolist() == [False, False]


def test_an_op_that_is_not_watched_may_write_its_operands():
    @torch.library.custom_op("accesses::densify", mutates_args=["out"])
    def densify(x: torch.Tensor, out: torch.Tensor) -> None:
        out.copy_(x.to_dense())

    densify(ones(2).to_sparse(), out := empty(2))
    assert out.tolist() == [1, 1]


def test_opcheck_may_look_at_an_output_before_it_is_written():
    @torch.library.custom_op("accesses::fill_four", mutates_args=["out"])
    def op(out: torch.Tensor) -> None:
        ct.launch(torch.cuda.current_stream(), (1,), fill_four, (out,))

    assert torch.library.opcheck(op, (empty(4),), test_utils="test_schema") == {"test_schema": "SUCCESS"}


def test_a_gradient_that_backward_left_half_written():
    class Half(torch.autograd.Function):
        forward = staticmethod(lambda context, x: x.clone())

        @staticmethod
        def backward(context, gradient):
            out = torch.empty_like(gradient, memory_format=torch.contiguous_format)
            ct.launch(torch.cuda.current_stream(), (1,), fill_four, (out,))
            return out

    Half.apply(x := ones(8).requires_grad_()).sum().backward()
    assert reported_elements(x.grad) == [False] * 4 + [True] * 4


def test_triton_writes_only_its_own_elements():
    triton = pytest.importorskip("triton")
    globals()["tl"] = tl = triton.language

    @triton.jit
    def fill_three(out):
        tl.store(out + tl.arange(0, 4), 1.0, tl.arange(0, 4) < 3)

    out = empty(5)
    fill_three[(1,)](out[1:])
    assert reported_elements(out) == [True, False, False, False, True]
