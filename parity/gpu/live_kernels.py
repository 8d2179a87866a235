"""The cuTile kernels of `live.py`. Their line numbers are in their bytecode, so an edit outdates results."""

import cuda.tile as ct

ZERO = ct.PaddingMode.ZERO
VECTOR, ROW, SQUARE, HEAD = 64, 128, 32, 64


@ct.kernel
def vadd(a, b, out):
    index = (ct.bid(0),)
    ct.store(out, index, ct.load(a, index, (VECTOR,)) + ct.load(b, index, (VECTOR,)))


@ct.kernel
def loopadd(a, b, times, out):
    index = (ct.bid(0),)
    total, step = ct.load(a, index, (VECTOR,)), ct.load(b, index, (VECTOR,))
    for _ in range(times):
        total = total + step
    ct.store(out, index, total)


@ct.kernel
def row_sum(x, out):
    ct.store(out, (ct.bid(0),), ct.sum(ct.load(x, (ct.bid(0), 0), (1, ROW), padding_mode=ZERO), 1))


@ct.kernel
def row_cumsum(x, out):
    index = (ct.bid(0), 0)
    ct.store(out, index, ct.cumsum(ct.load(x, index, (1, ROW), padding_mode=ZERO), 1))


@ct.kernel
def gemm(a, b, out):
    i, j = ct.bid(0), ct.bid(1)
    total = ct.zeros((SQUARE, SQUARE), ct.float32)
    for k in range(ct.num_tiles(a, 1, (SQUARE, SQUARE))):
        left = ct.load(a, (i, k), (SQUARE, SQUARE), padding_mode=ZERO)
        right = ct.load(b, (k, j), (SQUARE, SQUARE), padding_mode=ZERO)
        total = ct.mma(left, right, total)
    ct.store(out, (i, j), total.astype(out.dtype))


@ct.kernel
def softmax(x, out):
    index = (ct.bid(0), 0)
    row = ct.load(x, index, (1, ROW), padding_mode=ct.PaddingMode.NEG_INF)
    weights = ct.exp(row - ct.max(row, 1, keepdims=True))
    ct.store(out, index, weights / ct.sum(weights, 1, keepdims=True))


@ct.kernel
def atom(x, out):
    part = ct.sum(ct.load(x, (ct.bid(0),), (VECTOR,), padding_mode=ZERO))
    ct.atomic_add(out, ct.bid(0) % out.shape[0], part)


def _rows(array, head, tile):
    return ct.load(array, (head, tile, 0), (1, SQUARE, HEAD), padding_mode=ZERO).reshape((SQUARE, HEAD))


@ct.kernel
def attention(q, k, v, scale, out):
    """Causal, with a running softmax."""
    tile, head = ct.bid(0), ct.bid(1)
    queries, offsets = _rows(q, head, tile), ct.arange(SQUARE, dtype=ct.int32)
    peak = ct.full((SQUARE, 1), -float("inf"), ct.float32)
    norm, total = ct.zeros((SQUARE, 1), ct.float32), ct.zeros((SQUARE, HEAD), ct.float32)
    for j in range(tile + 1):
        scores = ct.mma(queries, ct.transpose(_rows(k, head, j)), ct.zeros((SQUARE, SQUARE), ct.float32))
        visible = (tile * SQUARE + offsets)[:, None] >= (j * SQUARE + offsets)[None, :]
        scores = ct.where(visible, scores * scale, -float("inf"))
        new_peak = ct.maximum(peak, ct.max(scores, 1, keepdims=True))
        weights, decay = ct.exp(scores - new_peak), ct.exp(peak - new_peak)
        norm = norm * decay + ct.sum(weights, 1, keepdims=True)
        total = ct.mma(weights.astype(v.dtype), _rows(v, head, j), total * decay)
        peak = new_peak
    ct.store(out, (head, tile, 0), (total / norm).astype(out.dtype).reshape((1, SQUARE, HEAD)))
