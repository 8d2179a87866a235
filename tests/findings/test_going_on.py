"""A launch that goes on past a finding must still make the others."""

import numpy as np
import pytest
from support.checking import floats, lines_of, zeros
from support.kernels import ct, run

import tilery
from tilery.plugin import hookimpl


class Taker(list):
    @hookimpl
    def tilery_finding(self):
        return True

    @hookimpl
    def tilery_outcome(self, finding):
        self.append({line.partition("# ")[2] for line in lines_of(finding)})


@pytest.fixture
def sites(monkeypatch):
    monkeypatch.setenv("TILERY_NAN", "1")

    def sites(*launch):
        with tilery.using(taken := Taker()):
            run(*launch)
        return sorted("".join(sorted(marks)) for marks in taken)

    return sites


@ct.kernel
def races(flag, lock, ORDERED: ct.Constant[bool]):
    if ORDERED and ct.atomic_add(lock, ct.bid(0), 1, memory_order=ct.MemoryOrder.ACQUIRE) < 0:
        return
    for _ in range(3):
        ct.scatter(flag, 0, 1)  # a
    ct.scatter(flag, ct.bid(0) + 1, 2)  # b
    ct.scatter(flag, ct.bid(0) + 2, 3)  # c
    if ORDERED:
        ct.atomic_add(lock, ct.bid(0), 1, memory_order=ct.MemoryOrder.RELEASE)


@pytest.mark.parametrize("ordered", [False, True])
def test_each_pair_of_racing_lines_once(sites, ordered):
    assert sites(races, 8, zeros(10), zeros(8), ordered) == ["a", "bc"]


@ct.kernel
def two_causes(x, out):
    left = ct.load(x, (0,), (4,))  # a
    right = ct.load(x, (0,), (8,))  # b
    ct.store(out, (0,), ct.cat((left, ct.extract(right, (1,), (4,))), 0))  # s


def test_undefined_lanes_of_two_loads_in_one_store(sites):
    assert sites(two_causes, 1, floats(3), floats(8)) == ["as", "bs"]


@ct.kernel
def two_origins(x, out):
    t = ct.load(x, (0,), (2,))
    root = ct.sqrt(t)  # a
    inverse = 1 / t  # b
    ct.store(out, (0,), root + inverse)  # s


def test_non_finite_lanes_of_two_lines_in_one_store(sites):
    out = floats(2)
    assert sites(two_origins, 1, np.array([-1, 0], np.float32), out) == ["as", "bs"]
    assert np.isnan(out[0]) and out[1] == np.inf
