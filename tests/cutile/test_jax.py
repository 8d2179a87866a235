import numpy as np
import pytest
from support.cutile_kernels import copy, ct, increment, output_of, since

jax = pytest.importorskip("jax")
tile_jax = pytest.importorskip("cuda.tile.jax")


@ct.kernel
def scale_and_negate(x, scaled, factor, negated):
    tile = ct.load(x, 0, 4)
    ct.store(scaled, 0, tile * factor)
    ct.store(negated, 0, -tile)


def like(x):
    return tile_jax.OutputPlaceholder(x.shape, x.dtype)


@pytest.fixture
def x():
    return jax.device_put(np.arange(4, dtype=np.float32), jax.devices("cpu")[0])


@pytest.mark.parametrize("transform", [lambda function: function, jax.jit])
def test_outputs_and_scalars(x, transform):
    call = transform(lambda x: tile_jax.cutile_call((1,), scale_and_negate, (x, like(x), 0.5, like(x))))
    assert [result.tolist() for result in call(x)] == [[0, 0.5, 1, 1.5], [0, -1, -2, -3]]


def test_an_update_leaves_its_input_alone(x):
    updated = tile_jax.cutile_call((2,), increment, (tile_jax.InputOutput(x), 2))
    assert (updated.tolist(), x.tolist()) == ([1, 2, 3, 4], [0, 1, 2, 3])


def test_a_narrow_dtype(x):
    x = x.astype("float8_e5m2")
    assert tile_jax.cutile_call((1,), copy, (x, like(x), 4)).tolist() == [0, 1, 2, 3]


def test_a_compile_error_keeps_its_type(x):
    with pytest.raises(ct.TileError, match="power of two"):
        tile_jax.cutile_call((1,), copy, (x, like(x), 3))


@since(1, 9)
def test_tuples(x):
    @ct.kernel
    def add(pair: tuple[ct.Array, int], out):
        ct.store(out, 0, ct.load(pair[0], 0, 4) + pair[1])

    assert tile_jax.cutile_call((1,), add, ((x, 2), like(x))).tolist() == [2, 3, 4, 5]


def test_cuda_tile_jax_may_be_imported_first(tmp_path):
    source = """
        import jax
        from cuda.tile.jax import InputOutput, cutile_call
        from support.cutile_kernels import increment

        with jax.default_device(jax.devices("cpu")[0]):
            print(cutile_call((1,), increment, (InputOutput(jax.numpy.zeros(2)), 2)))
    """
    assert output_of(tmp_path, source) == "[1. 1.]\n"
