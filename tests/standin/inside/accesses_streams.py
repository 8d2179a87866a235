"""torch's ops, launches and the host in the order of streams. Runs in strict mode."""

import contextlib

import cuda.tile as ct
import pytest
import torch
from cuda.tile import tune

from tilery import KernelFault


def ones(*shape):
    return torch.ones(*shape, device="cuda")


def races(is_expected=True):
    return pytest.raises(KernelFault, match="data-race") if is_expected else contextlib.nullcontext()


@ct.kernel
def double(x, out):
    ct.store(out, (0,), 2 * ct.load(x, (0,), (4,)))


@pytest.fixture
def side():
    yield torch.cuda.Stream()
    torch.cuda.synchronize()


def settled(*values):
    torch.cuda.synchronize()
    return values


def test_a_report_names_both_lines_and_the_wait(side):
    x, out = settled(ones(4), ones(4))
    ct.launch(side, (1,), double, (x, out))
    with pytest.raises(KernelFault) as caught:
        out.sum()
    line = test_a_report_names_both_lines_and_the_wait.__code__.co_firstlineno
    for part in (f".py:{line + 2}", f".py:{line + 4}", "the launch of 'double'", "`sum`", "wait_stream"):
        assert part in str(caught.value)


@pytest.mark.parametrize(
    ("step", "orders"),
    [
        (lambda side, x: None, False),
        (lambda side, x: side.wait_stream(torch.cuda.current_stream()), True),
        (lambda side, x: torch.cuda.current_stream().wait_stream(side), False),
        (lambda side, x: side.wait_event(torch.cuda.current_stream().record_event()), True),
        (lambda side, x: side.wait_event(torch.cuda.Event()), False),
        (lambda side, x: torch.accelerator.current_stream().record_event(torch.Event()).wait(side), True),
        (lambda side, x: torch.cuda.current_stream().record_event().query(), True),
        (lambda side, x: torch.cuda.current_stream().query(), True),
        (lambda side, x: torch.accelerator.synchronize(), True),
        (lambda side, x: side.synchronize(), False),
        (lambda side, x: x.record_stream(side), False),
        (lambda side, x: x[0].item(), True),
        (lambda side, x: x.tolist(), True),
        (lambda side, x: str(x), True),
        (lambda side, x: x.cpu(), True),
        (lambda side, x: x.to("cpu", non_blocking=True), False),
        (lambda side, x: x.nonzero(), True),
        (lambda side, x: x[x > 0], True),
        (lambda side, x: x[[0, 1]], True),
        (lambda side, x: x.sum() * 2, False),
        (lambda side, x: torch.equal(x, x), True),
        (lambda side, x: torch.tensor([1], device="cuda"), True),
        (lambda side, x: torch.ones(1).pin_memory().cuda(non_blocking=True), False),
        (
            lambda side, x: tune.exhaustive_search([1], 0, lambda _: (1,), double, lambda _: (x, ones(4))),
            True,
        ),
    ],
)
def test_what_orders_two_streams(side, step, orders):
    x = ones(4)
    step(side, x)
    with torch.cuda.stream(side), races(not orders):
        x + 1


def test_tuning_may_use_scratch_arrays(side):
    scratch, out = torch.empty(4, device="cuda"), ones(4)
    assert not tune.exhaustive_search([1], side, lambda _: (1,), double, lambda _: (scratch, out)).failures


def test_a_stream_is_found_from_its_handle(side):
    x, out = settled(ones(4), ones(4))
    ct.launch(side.cuda_stream, (1,), double, (x, out))
    with torch.cuda.ExternalStream(side.cuda_stream):
        out += 1
    with races():
        out.tolist()


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (lambda x, at: x.index_fill_(0, at, 2), lambda x, at: x.index_copy_(0, at, ones(1, 2))),
        (lambda x, at: x.index_put_((at,), ones(2)), lambda x, at: x[at]),
        (lambda x, at: x.index_add_(0, at, ones(1, 2), alpha=0.5), lambda x, at: x.index_select(0, at)),
        (lambda x, at: x.gather(0, at[None]), lambda x, at: x.scatter_(0, at[None], 0)),
    ],
)
@pytest.mark.parametrize("row", [1, 2])
def test_indexed_ops_touch_only_the_chosen_elements(side, first, second, row):
    x, here, there = settled(ones(2, 3).t(), torch.tensor([1]).cuda(), torch.tensor([row]).cuda())
    first(x, here)
    with side, races(row == 1):
        second(x, there)


def test_atomic_sums_do_not_race(side):
    x, at = settled(ones(2), torch.tensor([1]).cuda())
    x.index_add_(0, at, ones(1))
    with side:
        x.index_add_(0, at, ones(1))
    assert settled(x)[0].tolist() == [1, 3]


@pytest.mark.parametrize("waits", [False, True])
@pytest.mark.parametrize(
    ("copy", "use"),
    [
        (lambda pinned: pinned.copy_(ones(4), non_blocking=True), torch.sum),
        (lambda pinned: ones(4).to("cpu", non_blocking=True), lambda host: host.numpy()),
        (lambda pinned: (pinned.cuda(non_blocking=True), pinned)[1], torch.zero_),
    ],
)
def test_the_host_must_wait_for_a_copy_of_pinned_memory(copy, use, waits):
    host = copy(torch.ones(4, pin_memory=True))
    if waits:
        torch.cuda.current_stream().synchronize()
    with races(not waits):
        use(host)


def test_copies_of_pageable_memory_are_over_for_the_host():
    host = torch.ones(4)
    there = host.cuda(non_blocking=True)
    assert host.zero_().copy_(there, non_blocking=True).tolist() == [1] * 4


def test_backward_follows_the_streams_of_forward(side):
    (x,) = settled(ones(4).requires_grad_())
    with side:
        loss = (x * 2).square().sum()
    loss.backward()
    with side:
        assert x.grad.tolist() == [8] * 4


def test_timing_needs_timed_events_that_are_over():
    start, end, untimed = torch.Event(enable_timing=True), torch.cuda.Event(True), torch.cuda.Event()
    start.record()
    ones(4)
    end.record()
    with pytest.raises(RuntimeError, match="must be completed"):
        start.elapsed_time(end)
    end.synchronize()
    assert start.elapsed_time(end) > 0
    with pytest.raises(ValueError, match="enable_timing"):
        start.elapsed_time(torch.cuda.current_stream().record_event(untimed))


def test_streams_of_any_device(side):
    assert isinstance(side, torch.Stream) and isinstance(torch.Stream("cpu"), torch.Stream)
    assert [torch.Stream(name).device.type for name in ("cuda", "cpu")] == ["cuda", "cpu"]
    assert [torch.cuda.Stream(priority=each).priority for each in (1, -1)] == [0, -1]


@pytest.mark.parametrize(
    "wait",
    [
        lambda x: x[0].item(),
        lambda x: x.cpu(),
        lambda x: x.nonzero(),
        lambda x: x.copy_(torch.ones(4)),
        lambda x: torch.cuda.synchronize(),
        lambda x: torch.cuda.current_stream().synchronize(),
        lambda x: torch.cuda.current_stream().record_event().query(),
        print,
    ],
)
def test_a_capture_refuses_to_wait(wait):
    x = ones(4)
    with pytest.raises(RuntimeError, match="stream is capturing"), torch.cuda.graph(torch.cuda.CUDAGraph()):
        wait(x)


def test_a_capture_leaves_other_streams_alone(side):
    x, y, graph = ones(4), ones(4), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        x += 1
        with side:
            y += 1
    graph.replay()
    graph.replay()
    assert [each[0].item() for each in settled(x, y)] == [3, 2]


@pytest.mark.parametrize("joins_in_time", [False, True])
def test_a_graph_with_a_branch(side, joins_in_time):
    x, pinned, graph = ones(4), torch.ones(4).pin_memory(), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        out, main = torch.empty_like(x), torch.cuda.current_stream()
        x += pinned.cuda(non_blocking=True)
        side.wait_stream(main)
        ct.launch(side, (1,), double, (x, out))
        if joins_in_time:
            main.wait_stream(side)
        total = out.sum()
        main.wait_stream(side)
    with races(not joins_in_time):
        graph.replay()
        graph.replay()
        assert total.item() == 24


def test_a_replay_is_work_on_its_own_stream(side):
    x, graph = ones(4), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        x += 1
    with side:
        graph.replay()
    with races():
        x.sum()


@pytest.mark.parametrize("join", ["never", "too early", "directly", "through another stream"])
def test_a_capture_ends_only_with_its_branches_joined(side, join):
    x, other, is_joined = ones(4), torch.cuda.Stream(), join not in ("never", "too early")
    refusal = contextlib.nullcontext() if is_joined else pytest.raises(RuntimeError, match="unjoined")
    with refusal, torch.cuda.graph(torch.cuda.CUDAGraph()):
        main = torch.cuda.current_stream()
        side.wait_stream(main)
        if join == "too early":
            main.wait_stream(side)
        with side:
            x += 1
        if join == "directly":
            main.wait_stream(side)
        elif is_joined:
            other.wait_stream(side)
            main.wait_stream(other)
    assert x.sum().item() == 4
