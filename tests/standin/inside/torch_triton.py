"""The expected values are torch's, on the host."""

from concurrent.futures import ThreadPoolExecutor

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


BF16, F32 = torch.bfloat16, torch.float32
NARROW = [BF16, torch.float8_e4m3fn, torch.float8_e5m2]


def drawn(shape, dtype=BF16, seed=0):
    return (torch.randn(shape, generator=torch.Generator().manual_seed(seed)) * 4).to(dtype)


def every(dtype):
    bits = torch.arange(256**dtype.itemsize).to(torch.int16 if dtype == BF16 else torch.uint8)
    return bits.view(dtype)


def assert_same(got, wanted):
    assert got.dtype == wanted.dtype
    torch.testing.assert_close(got.cpu().double(), wanted.double(), rtol=0, atol=0, equal_nan=True)


@triton.jit
def apply(x, y, out, F: tl.constexpr, N: tl.constexpr):
    at = tl.arange(0, N)
    tl.store(out + at, F(tl.load(x + at), tl.load(y + at)))


def applied(function, x, y, dtype):
    out = torch.empty(len(x), dtype=dtype, device="cuda")
    apply[(1,)](x.cuda(), y.cuda(), out, function, len(x))
    return out


# The interpreter runs a plain function as it does a kernel's helper.
OPERATIONS = {
    "add": (lambda x, y: x + y,) * 2,
    "subtract": (lambda x, y: x - y,) * 2,
    "multiply": (lambda x, y: x * y,) * 2,
    "negate": (lambda x, y: -x,) * 2,
    "compare": (lambda x, y: (x < y) | (x >= y * y) & (x != y),) * 2,
    "constant": (lambda x, y: x + tl.full((), 1.007, tl.bfloat16), lambda x, y: x + 1.0078125),
    "divide": (lambda x, y: (x / y).to(tl.bfloat16), torch.div),
    "abs": (lambda x, y: tl.abs(x), lambda x, y: x.abs()),
    "maximum": (lambda x, y: tl.maximum(x, y), torch.maximum),
    "where": (lambda x, y: tl.where(x > 0, x, y), lambda x, y: torch.where(x > 0, x, y)),
    "clamp": (lambda x, y: tl.clamp(x, -tl.abs(y), tl.abs(y)), lambda x, y: x.clamp(-y.abs(), y.abs())),
    "fma": (lambda x, y: tl.fma(x, y, x), lambda x, y: (x.double() * y.double() + x.double()).to(BF16)),
    "floor": (lambda x, y: tl.floor(x.to(tl.float32)).to(tl.bfloat16), lambda x, y: x.floor()),
    "from_bool": (lambda x, y: (x < y).to(tl.bfloat16), lambda x, y: (x < y).to(BF16)),
    "to_int": (lambda x, y: x.to(tl.int32), lambda x, y: x.int()),
    "bits": (lambda x, y: x.to(tl.int16, bitcast=True), lambda x, y: x.view(torch.int16)),
    "sum": (lambda x, y: tl.sum(x), lambda x, y: x.sum()),
    "min": (lambda x, y: tl.min(x), lambda x, y: x.min()),
    "argmax": (lambda x, y: tl.argmax(x, 0), lambda x, y: x.argmax()),
    "reduce": (lambda x, y: tl.reduce(x, 0, smaller), lambda x, y: x.min()),
    "cumsum": (lambda x, y: tl.cumsum(x), lambda x, y: x.float().cumsum(0).to(BF16)),
    "scan": (lambda x, y: tl.associative_scan(x, 0, smaller), lambda x, y: x.cummin(0).values),
}


@triton.jit
def smaller(a, b):
    return tl.where(a < b, a, b)


@pytest.mark.parametrize("name", OPERATIONS)
def test_bf16_operations(name):
    ours, reference = OPERATIONS[name]
    x, y = drawn(256), drawn(256, seed=1)
    wanted = reference(x, y).expand(256)
    assert_same(applied(ours, x, y, wanted.dtype), wanted)


@pytest.mark.parametrize("dtype", NARROW[1:])
def test_fp8_operations(dtype):
    x, y = drawn(256, dtype), drawn(256, dtype, seed=1)
    assert_same(applied(lambda x, y: x * y, x, y, dtype), (x.float() * y.float()).to(dtype))
    assert_same(applied(lambda x, y: x < y, x, y, torch.bool), x.float() < y.float())


def converted(x, dtype):
    return applied(lambda x, y: x, x, x, dtype)


@pytest.mark.parametrize("dtype", NARROW)
def test_every_value_widens(dtype):
    for wide in (F32, torch.float64, torch.float16, BF16):
        assert_same(converted(every(dtype), wide), every(dtype).to(wide))


@pytest.mark.parametrize("dtype", NARROW)
def test_narrowing_rounds_ties_to_even(dtype):
    values = every(dtype).double().nan_to_num(0, 0, 0).sort().values
    ties = ((values + values.roll(1)) / 2).float()
    for x in (ties, ties.nextafter(ties * 2), ties.nextafter(ties * 0)):
        assert_same(converted(x, dtype), x.to(dtype))


@pytest.mark.parametrize("dtype", NARROW[1:])
def test_narrowing_to_fp8_saturates_as_on_a_gpu(dtype):
    largest = torch.finfo(dtype).max
    assert converted(torch.tensor([1e9, -1e9]), dtype).float().tolist() == [largest, -largest]


def test_narrowing_integers_and_toward_zero():
    integers = torch.arange(-2048, 2048, dtype=torch.int32)
    assert_same(converted(integers, BF16), integers.to(BF16))
    x = drawn(256, F32)
    cut = (x.view(torch.int32) & -0x10000).view(F32).to(BF16)
    assert_same(applied(lambda x, y: x.to(tl.bfloat16, fp_downcast_rounding="rtz"), x, x, BF16), cut)


@pytest.mark.parametrize("dtype", NARROW)
def test_dot(dtype):
    x, y = (drawn((32, 32), F32, seed).round().to(dtype) for seed in (0, 1))
    got = applied(
        lambda x, y: tl.dot(x.reshape(32, 32), y.reshape(32, 32)).reshape(1024), x.ravel(), y.ravel(), F32
    )
    assert_same(got, (x.float() @ y.float()).ravel())


def test_a_sum_of_bf16_does_not_stall():
    ones = torch.ones(1024, dtype=BF16)
    assert (applied(lambda x, y: tl.sum(x), ones, ones, BF16) == 1024).all()


def test_a_float_argument_is_f32():
    @triton.jit
    def scale(x, out, factor):
        at = tl.arange(0, 256)
        tl.store(out + at, tl.load(x + at) * factor)

    out = torch.empty(256, device="cuda")
    scale[(1,)](drawn(256).cuda(), out, 1.003)
    assert_same(out, drawn(256).float() * 1.003)


def test_atomic_add_of_bf16():
    @triton.jit
    def add(totals, seen):
        at = tl.arange(0, 8)
        tl.store(seen + at, tl.atomic_add(totals + at % 2, 1.5, mask=at < 7), mask=at < 7)

    totals, seen = torch.ones(2, dtype=BF16, device="cuda"), torch.zeros(8, dtype=BF16, device="cuda")
    add[(1,)](totals, seen)
    assert totals.tolist() == [7, 5.5]
    assert sorted(seen.tolist()) == [0, 1, 1, 2.5, 2.5, 4, 4, 5.5]


def test_a_descriptor_pads_bf16_with_nan():
    @triton.jit
    def overhang(x, out):
        descriptor = tl.make_tensor_descriptor(x, [1, 8], [8, 1], [2, 8], padding_option="nan")
        tl.store(out + tl.arange(0, 16), descriptor.load([0, 0]).reshape(16))

    out = torch.zeros(16, dtype=BF16, device="cuda")
    overhang[(1,)](drawn(8).cuda(), out)
    assert_same(out, torch.cat([drawn(8), torch.full((8,), torch.nan, dtype=BF16)]))


def test_a_scaled_dot_keeps_the_range_of_bf16():
    def product(x, y):
        return tl.dot_scaled(x.reshape(32, 32), None, "bf16", y.reshape(32, 32), None, "bf16").reshape(1024)

    x = torch.full((1024,), 2.0**20, dtype=BF16)
    assert (applied(product, x, x, F32) == 2.0**45).all()


@triton.jit
def bump(x, SIZE: tl.constexpr, step):
    at = tl.program_id(0) * SIZE + tl.arange(0, SIZE)
    tl.store(x + at, tl.load(x + at) + step)


def test_a_warm_up_runs_nothing_and_gives_a_kernel_that_can_be_sized_and_launched():
    x = torch.zeros(8, device="cuda")
    compiled = bump.warmup(x, SIZE=4, step=1, num_warps=8, grid=(1,))
    compiled._init_handles()
    assert not x.any()
    assert compiled.n_regs > 0 and compiled.metadata.shared > 0 and compiled.metadata.num_warps == 8
    compiled[(2, 1, 1)](x, 4, 1)
    compiled[(1, 1, 1)](x, 10)
    assert x.tolist() == [11] * 4 + [1] * 4


def test_tuning_runs_one_configuration_once():
    x = torch.zeros(8, device="cuda")
    tuned = triton.autotune([triton.Config({"SIZE": size}) for size in (2, 4, 8)], key=[])(bump)
    tuned[(1,)](x, step=1)
    assert x.tolist() == [1, 1, 0, 0, 0, 0, 0, 0]


def test_threads_do_not_share_the_interpreter():
    def count(_):
        x = torch.zeros(256, device="cuda")
        with torch.cuda.Stream():
            for _ in range(5):
                bump[(64,)](x, 4, 1)
        return x.tolist()

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(count, range(3))) == [[5] * 256] * 3
