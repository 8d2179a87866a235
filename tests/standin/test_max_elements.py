"""`--tilery-max-elements`. An array of 2**40 elements shows that it is never made."""

import pytest

pytest.importorskip("cuda.tile")

TESTS = """
    import cuda.tile as ct, cupy as cp, numpy as np, pytest
    {imports}

    @ct.kernel
    def nothing(x):
        pass

    def launch(x):
        ct.launch(0, (1,), nothing, (x,))

    @pytest.mark.parametrize("code", {large})
    def test_large(code):
        try:
            eval(code)
        except Exception:
            pass

    @pytest.mark.parametrize("code", {small})
    def test_small(code):
        eval(code)

    @pytest.fixture(scope="module")
    def shared():
        return eval({large}[0])

    @pytest.mark.parametrize("again", [False, True])
    def test_with_a_large_fixture(shared, again):
        pass

    def test_skipped_for_its_own_reason():
        pytest.skip("no unicorn")
"""


def check(python, large, small, *options, imports=""):
    files = {
        "test_it.py": TESTS.format(large=large, small=small, imports=imports),
        "test_whole.py": "import cupy; TABLE = cupy.zeros(101)",
    }
    arguments = ("-m", "pytest", "--tilery-max-elements", "100", "-rs", *options)
    output = python(*arguments, files=files, environment={"TILERY_TILEIRAS": "off"}).stdout
    assert f"tilery skipped {len(large) + 2} tests and 1 whole file that asked" in output, output
    assert f"= {len(small)} passed, {len(large) + 4} skipped in" in output, output
    assert "test_it.py:" in output and "a device array of 1,099,511,627,776 elements" in output


@pytest.mark.parametrize("option", ["-n2", "--tilery-strict"])
def test_cupy(python, option):
    pytest.importorskip("xdist")
    large = ["cp.ones((2**20, 2**20))", "cp.ndarray(2**40)", "cp.random.rand(2**20, 2**20)", "cp.arange(101)"]
    large += ["cp.random.normal(size=2**40)", "cp.asarray(np.ones(101))", "launch(cp.ones(100).repeat(2))"]
    large += ["cp.arange(2**40, 0, -1)", "cp.eye(2**20)", "cp.linspace(0, 1, num=2**40)"]
    small = ["launch(cp.ones((10, 10)))", "np.ones(101)", "cp.ones(100).repeat(2)", "cp.arange(0, 200, 2)"]
    check(python, large, small, option)


@pytest.mark.parametrize("option", ["--tilery", "--tilery-strict"])
def test_torch(python, option):
    pytest.importorskip("torch")
    large = [
        "torch.randn(2**20, 2**20, device='cuda', generator=torch.Generator('cuda'))",
        "torch.randint(9, (2**40,), device=0)",
        "torch.arange(2**40, device='cuda')",
        "torch.ones(1, device='cuda').new_empty(2**40)",
        "torch.ones(101).cuda()",
        "torch.tensor([1] * 101, device='cuda')",
        "torch.nn.Linear(11, 10).to('cuda')",
        "torch.nn.Linear(2**20, 2**20, device='cuda')",
        "launch(torch.ones(100, device='cuda').repeat(2))",
    ]
    small = ["launch(torch.ones(10, 10, device='cuda'))", "torch.ones(101)", "torch.ones(1).new_ones(101)"]
    check(python, large, small, option, imports="import torch")


def test_a_limit_below_one_is_refused(python):
    done = python("-m", "pytest", "--tilery-max-elements=0")
    assert done.returncode == pytest.ExitCode.USAGE_ERROR and "must be at least 1" in done.stderr
