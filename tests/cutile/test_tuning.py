import numpy as np
import pytest
from support.cutile_kernels import ct, increment, since

import tilery


def search(configurations, kernel, arguments, **options):
    return ct.tune.exhaustive_search(configurations, None, lambda _: (1,), kernel, arguments, **options)


@pytest.mark.parametrize("options", [{}, pytest.param({"single_run_timeout_sec": 60}, marks=since(1, 5))])
def test_each_configuration_runs_once(options):
    x = np.zeros(8)
    result = search([2, 3, 4, 8], increment, lambda tile: (x, tile), **options)
    assert sorted(measured.config for measured in result.successes) == [2, 4, 8]
    assert [failure[0] for failure in result.failures] == [3]
    assert result.best.mean_us > 0
    assert x.tolist() == [3, 3, 2, 2, 1, 1, 1, 1]


def test_a_benchmark_outside_the_tuner_always_runs():
    x = np.zeros(1)
    for _ in range(2):
        assert ct._cext._benchmark(None, (1,), increment, (x, 1)) > 0
    assert x[0] == 2


@ct.kernel
def put(x, index):
    ct.scatter(x, index, 1.0, check_bounds=False)


@pytest.mark.parametrize("options", [{}, pytest.param({"single_run_timeout_sec": 60}, marks=since(1, 5))])
def test_strict_mode_raises_a_fault_and_drops_what_does_not_compile(monkeypatch, options):
    monkeypatch.setenv("TILERY_STRICT", "1")
    with pytest.raises(tilery.KernelFault, match="out-of-bounds in kernel 'put"):
        search([0, 1000], put, lambda index: (np.zeros(4, np.float32), index), **options)
    result = search([3, 4], increment, lambda tile: (np.zeros(8), tile), **options)
    assert ([failure[0] for failure in result.failures], result.best.config) == ([3], 4)


@pytest.mark.parametrize("options", [{}, pytest.param({"single_run_timeout_sec": 60}, marks=since(1, 5))])
def test_an_overflow_in_a_tuners_scratch_array_is_no_finding(monkeypatch, options):
    @ct.kernel
    def square(x):
        ct.scatter(x, 0, ct.gather(x, 0) * ct.gather(x, 0))

    monkeypatch.setenv("TILERY_NAN", "1")
    assert not search([1], square, lambda _: (np.float32([1e30]),), **options).failures
    with pytest.raises(tilery.KernelFault, match="non-finite"):
        ct.launch(None, (1,), square, (np.float32([1e30]),))


def test_a_configuration_that_faults_is_not_dropped_silently():
    with pytest.warns(UserWarning, match="out-of-bounds"):
        result = search([1000, 0], put, lambda index: (np.zeros(4, np.float32), index))
    assert result.best.config == 0


@ct.kernel
def count_for_ages(x, going):
    if going:
        for i in range(2**31 - 1):
            ct.scatter(x, 0, i)


@ct.kernel
def count_forever(x, going):
    while going:
        ct.atomic_add(x, 0, 1)


@since(1, 5)
@pytest.mark.parametrize("strict", ["0", "1"])
@pytest.mark.parametrize("kernel", [count_for_ages, count_forever])
def test_a_configuration_that_does_not_end_times_out(monkeypatch, kernel, strict):
    monkeypatch.setenv("TILERY_STRICT", strict)
    x = np.zeros(1, np.int32)
    result = search([True, False], kernel, lambda going: (x, going), single_run_timeout_sec=0.2)
    [(configuration, _, message)] = result.failures
    assert configuration is True
    assert "exceeded timeout" in message
