"""How the time to load a module grows from 10,000 ops to 100,000. Fails if it is more than 12 times."""

import gc
import statistics
import sys
import time
from functools import partial

from timing import seconds

import tilery

SMALL, LARGE = 10_000, 100_000
TARGET = 12
ROUNDS = 3


def chain(ops: int) -> str:
    lines = (f"  %v{i + 1} = {('addf', 'mulf')[i % 2]} %v{i}, %v0 : tile<f32>" for i in range(ops))
    return "\n".join(["entry @chain(%v0: tile<f32>) {", *lines, "  return", "}"])


def load_time(source: str | bytes) -> float:
    gc.collect()
    return seconds(partial(tilery.load, source), time.process_time)


def measure(small: str | bytes, large: str | bytes) -> tuple[float, float]:
    """Median CPU seconds. The sizes take turns, so that a busy machine slows both alike."""
    small_times, large_times = [], []
    for _ in range(ROUNDS):
        small_times += [load_time(small) for _ in range(3)]
        large_times.append(load_time(large))
    return statistics.median(small_times), statistics.median(large_times)


def main() -> int:
    texts = [chain(SMALL), chain(LARGE)]
    formats = {"text": texts, "bytecode": [bytes(tilery.load(text)) for text in texts]}
    print(f"| Format | {SMALL:,} ops | {LARGE:,} ops | Ratio |\n|---|--:|--:|--:|")
    worst = 0.0
    for name, sources in formats.items():
        small, large = measure(*sources)
        print(f"| {name} | {small:.2f} s | {large:.2f} s | {large / small:.1f} |", flush=True)
        worst = max(worst, large / small)
    return int(worst > TARGET)


if __name__ == "__main__":
    sys.exit(main())
