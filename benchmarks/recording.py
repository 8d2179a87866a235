"""What the record costs in time and memory, and how large its page is. With a browser, how soon that opens.

Usage: python benchmarks/recording.py FOLDER [BROWSER]
"""

import sys
import time
import tracemalloc
from functools import partial
from pathlib import Path

import cuda.tile as ct
import numpy as np

import tilery
import tilery.cpu

SIDE = 4096


@ct.kernel
def add(a, b, c):
    index = (ct.bid(0), ct.bid(1))
    ct.store(c, index, ct.load(a, index, (32, 32)) + ct.load(b, index, (32, 32)))


@ct.kernel
def matmul(a, b, c):
    acc = ct.zeros((32, 32), ct.float32)
    for k in range(ct.cdiv(a.shape[1], 32)):
        acc = ct.mma(ct.load(a, (ct.bid(0), k), (32, 32)), ct.load(b, (k, ct.bid(1)), (32, 32)), acc)
    ct.store(c, (ct.bid(0), ct.bid(1)), acc)


@ct.kernel
def shuffle(x, index, out):
    ct.scatter(out, ct.load(index, (ct.bid(0),), (1024,)), ct.load(x, (ct.bid(0),), (1024,)))


def workloads():
    a, b, c = (np.ones((SIDE, SIDE), np.float32) for _ in range(3))
    for kernel in add, matmul:
        yield kernel._pyfunc.__name__, partial(ct.launch, None, (SIDE // 32, SIDE // 32), kernel, (a, b, c))
    index = np.random.default_rng(0).permutation(SIDE * SIDE).astype(np.int32)
    yield "shuffle", partial(ct.launch, None, (len(index) // 1024,), shuffle, (a.ravel(), index, c.ravel()))
    a, b, c = (np.ones((32 * 40, 32 * 25), np.float32) for _ in range(3))
    yield "launches", lambda: [ct.launch(None, (x + 1, y + 1), add, (a, b, c)) for x, y in np.ndindex(40, 25)]


def recorded(work):
    with tilery.record() as run:
        work()
    return run


def processor_seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def browser_seconds(browser, path):
    """Until the first launch is drawn, and until a chosen element is."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser).new_page()
        page.goto(path.resolve().as_uri())
        page.wait_for_selector("body[aria-busy=false]")
        drawn = (
            "new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
        )
        opened, before = page.evaluate(drawn), page.evaluate(drawn)
        page.locator("canvas").last.press("ArrowRight")
        return opened / 1000, (page.evaluate(drawn) - before) / 1000


def main(folder, browser=None):
    for name, work in workloads():
        plain, with_record = (
            min(processor_seconds(w) for _ in range(2)) for w in (work, partial(recorded, work))
        )
        tracemalloc.start()
        run = recorded(work)
        kept, peak = (size / 2**20 for size in tracemalloc.get_traced_memory())
        tracemalloc.stop()
        run.save_html(path := Path(folder, f"{name}.html"))
        line = f"{name}: {plain:.2f} s, recorded {with_record:.2f} s, {kept:.0f} MiB kept"
        line += f", {peak:.0f} at the peak, page {path.stat().st_size / 1024:.0f} KiB"
        if browser:
            line += ", opens in {:.2f} s, answers in {:.2f} s".format(*browser_seconds(browser, path))
        print(line, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
