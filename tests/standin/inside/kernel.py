import cuda.tile as ct
import cupy


@ct.kernel
def increment(x):
    ct.store(x, (0,), ct.load(x, (0,), (4,)) + 1)


def launch():
    x = cupy.zeros(4)
    ct.launch(cupy.cuda.get_current_stream(), (1,), increment, (x,))
    print(x.sum(), flush=True)
