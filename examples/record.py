"""A matrix product whose grid is one row of blocks short. `tilery python --view run.html` shows that too."""

import tilery.cpu

import cuda.tile as ct
import numpy as np

ZERO = ct.PaddingMode.ZERO


@ct.kernel
def matmul(a, b, c, T: ct.Constant[int]):
    i, j = ct.bid(0), ct.bid(1)
    acc = ct.zeros((T, T), ct.float32)
    for k in range(ct.cdiv(a.shape[1], T)):
        x = ct.load(a, (i, k), (T, T), padding_mode=ZERO)
        y = ct.load(b, (k, j), (T, T), padding_mode=ZERO)
        acc = ct.mma(x, y, acc)
    ct.store(c, (i, j), acc)


a, b = np.ones((140, 96), np.float32), np.ones((96, 150), np.float32)
c = np.zeros((140, 150), np.float32)
with tilery.record() as run:
    ct.launch(None, (140 // 32, ct.cdiv(150, 32)), matmul, (a, b, c, 32))

print("c[70, 40]:", run.writer(c, (70, 40)))
print("c[130, 40]:", run.writer(c, (130, 40)))
run.save_html("run.html")
