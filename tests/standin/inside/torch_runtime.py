"""The expectations are torch's documented behaviour with a CUDA device."""

from concurrent.futures import ThreadPoolExecutor

import cuda.tile as ct
import pytest
import torch


@ct.kernel
def increment(x):
    ct.store(x, (0,), ct.load(x, (0,), (4,)) + 1)


def launch(x):
    ct.launch(torch.cuda.current_stream(), (1,), increment, (x,))
    return x


def zeros():
    return torch.zeros(4, device="cuda")


@torch.library.custom_op("stand_in::incremented", mutates_args=(), device_types="cuda")
def incremented(x: torch.Tensor) -> torch.Tensor:
    assert x.is_cuda
    return launch(torch.empty(4, device=x.device).copy_(x))


incremented.register_kernel("cpu")(lambda x: x - 1)


def test_the_device(monkeypatch):
    assert torch.cuda.is_available() and torch.cuda.device_count() == 1 and torch.version.cuda
    assert torch.cuda.get_device_capability() == (10, 0)
    assert torch.backends.cuda.is_built() and torch.device(0) == torch.device("cuda:0")
    assert torch.cuda.clock_rate() > 0 and torch.cuda.memory_snapshot() == []
    assert torch.accelerator.current_accelerator().type == "cuda"
    monkeypatch.setenv("TILERY_ARCH", "sm_90")
    properties = torch.cuda.get_device_properties(zeros().device)
    assert (properties.major, properties.minor, properties.multi_processor_count) == (9, 0, 132)
    with pytest.raises(ValueError, match="Expected a cuda device"):
        torch.cuda.get_device_properties("cpu")


def test_each_thread_has_a_current_stream():
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream), ThreadPoolExecutor(1) as pool:
        assert torch.cuda.current_stream() == stream and launch(zeros()).sum() == 4
        assert pool.submit(torch.cuda.current_stream).result() == torch.cuda.default_stream() != stream
    assert torch.cuda.current_stream().cuda_stream == 0


def test_events():
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    start.record()
    with pytest.raises(ValueError, match="must be recorded"):
        start.elapsed_time(end)
    launch(zeros())
    torch.cuda.current_stream().record_event(end).synchronize()
    assert start.elapsed_time(end) > 0


@pytest.mark.parametrize("seed", [torch.manual_seed, torch.cuda.manual_seed, torch.cuda.manual_seed_all])
def test_seeds(seed):
    def draw(number):
        seed(number)
        return torch.rand(4, device="cuda").tolist()

    assert draw(1) == draw(1) != draw(2)


def test_forking_the_generator():
    torch.manual_seed(0)
    with torch.random.fork_rng(devices=[0]):
        forked = zeros().uniform_()
    assert torch.equal(zeros().uniform_(), forked)


def test_generators():
    first, second = (torch.Generator(device="cuda").manual_seed(3) for _ in range(2))
    assert first.device.type == "cuda" and isinstance(first, torch.Generator)
    assert isinstance(torch.default_generator, torch.Generator)
    assert torch.equal(torch.rand(4, device="cuda", generator=first), zeros().uniform_(generator=second))


def test_custom_ops_run_the_kernel_for_their_side():
    assert incremented(zeros()).tolist() == [1] * 4
    assert incremented(torch.zeros(4)).tolist() == [-1] * 4


def test_a_library_of_cuda_kernels():
    with torch.library._scoped_library("stand_in_library", "FRAGMENT") as library:
        library.define("increment(Tensor(a!) x) -> ()")
        library.impl("increment", lambda x: (launch(x), None)[1], "CUDA")
        torch.ops.stand_in_library.increment(x := zeros())
    assert x.tolist() == [1] * 4


def test_a_graph_runs_at_replay_only():
    x, graph = zeros(), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        assert torch.cuda.is_current_stream_capturing()
        launch(x).mul_(2)
    assert x.tolist() == [0] * 4
    graph.replay()
    graph.replay()
    assert x.tolist() == [6] * 4


def test_a_graph_reads_new_inputs_and_refills_its_outputs():
    x, graph = zeros(), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        y = incremented(launch(x * 2) + launch(zeros())).view(2, 2).sum(0)
    for value in (1, 5):
        x.fill_(value)
        graph.replay()
        assert y.tolist() == [2 * (2 * value + 3)] * 2


def test_a_failed_capture_ends():
    with pytest.raises(KeyError), torch.cuda.graph(torch.cuda.CUDAGraph()):
        raise KeyError
    assert launch(zeros()).add_(1).tolist() == [2] * 4
    with pytest.raises(RuntimeError, match="without a preceding successful capture"):
        torch.cuda.CUDAGraph().replay()


def test_autocast_and_loss_scaling_for_cuda():
    class Doubled(torch.autograd.Function):
        @staticmethod
        @torch.amp.custom_fwd(device_type="cuda", cast_inputs=torch.float32)
        def forward(context, x):
            return 2 * x

        @staticmethod
        @torch.amp.custom_bwd(device_type="cuda")
        def backward(context, gradient):
            return 2 * gradient

    x = torch.ones(2, 2, device="cuda", requires_grad=True)
    with torch.autocast("cuda"):
        assert torch.is_autocast_enabled() and torch.get_autocast_dtype("cuda") == torch.float16
        assert (x @ x).dtype == torch.float16
        doubled = Doubled.apply(x.half())
    assert doubled.dtype == torch.float32
    torch.amp.GradScaler(init_scale=4.0).scale(doubled.sum()).backward()
    assert x.grad.tolist() == [[8, 8], [8, 8]]


def test_autocast_does_not_reach_a_replay():
    x, graph = torch.full((1, 1), 1 + 2**-12, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        y = x @ x
    with torch.autocast("cuda"):
        graph.replay()
    assert y.item() > 1
