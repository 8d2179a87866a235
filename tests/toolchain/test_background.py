"""Where a refusal arrives, and what is not taken for one, with a fake tileiras."""

import pytest

REFUSAL = "<text>:3:8: tileiras refuses this for sm_100: no good"


def test_a_late_refusal_comes_from_a_later_launch_once_and_from_its_own_always(python):
    done = python("""
        import pytest
        launch("late_wrong"), go()
        with pytest.raises(tilery.InvalidProgram, match="launched earlier") as late:
            while True:
                launch("fine")
        print(late.value)
        launch("fine")
        for _ in range(2):
            with pytest.raises(tilery.InvalidProgram):
                launch("late_wrong")
    """)
    assert (done.returncode, done.stderr) == (0, "")
    assert REFUSAL in done.stdout and "%i = iota" in done.stdout


def test_a_refusal_after_the_last_launch_fails_the_program(python):
    done = python("""
        import atexit
        atexit.register(print, "other handlers run")
        launch("late_wrong"), go()
    """)
    assert (done.returncode, done.stdout) == (1, "other handlers run\n")
    assert REFUSAL in done.stderr


def test_a_synchronisation_raises_it(python):
    source = """
        import pytest
        from tilery.standin import streams
        launch("late_wrong"), go()
        with pytest.raises(tilery.InvalidProgram, match="no good"):
            streams.synchronize_device()
    """
    assert python(source, "-m", "tilery", "python", "program.py").returncode == 0


@pytest.mark.parametrize("options", [["--tilery-strict", "-n", "1"], []])
def test_it_fails_the_test_that_launched_the_kernel(python, options):
    source = """
        def test_first():
            launch("late_wrong"), go()

        def test_second():
            launch("fine")
    """
    done = python(source, "-m", "pytest", "program.py", *options)
    assert "FAILED program.py::test_first" in done.stdout and "1 failed, 1 passed" in done.stdout
    assert ("tileiras compiled 1 kernel for sm_100 and refused 1\n" in done.stdout) == bool(options)


def test_a_forked_child_waits_for_its_own_and_leaves_its_parents_alone(python):
    done = python("""
        import os, sys
        launch("late_wrong")
        if (child := os.fork()) == 0:
            go()
            try:
                launch("late_and_wrong_too")
            except tilery.InvalidProgram:
                sys.exit(7)
            sys.exit(0)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    """)
    assert (done.returncode, done.stdout, done.stderr.count(REFUSAL)) == (1, "7\n", 1)


def test_an_interrupted_program_does_not_wait(python):
    done = python("launch('late'); raise KeyboardInterrupt", TILERY_TILEIRAS_TIMEOUT="9999")
    assert done.stderr.endswith("KeyboardInterrupt\n")


def test_no_answer_is_no_refusal_and_processes_are_bounded(python):
    source = """
        from tilery.toolchain import verdicts
        for name in "late_1", "late_2", "late_3", "killed":
            launch(name)
            assert len(verdicts._states[-1].running) <= 2
    """
    options = {"TILERY_TILEIRAS_TIMEOUT": "1", "PYTEST_XDIST_WORKER_COUNT": "1000"}
    done = python(source, "-m", "tilery", "python", "--strict", "program.py", **options)
    assert done.returncode == 0
    assert "; 3 not compiled: no answer in 1 s; 1 not compiled: tileiras was stopped\n" in done.stderr


def test_a_failure_without_a_cause_counts_only_if_the_compiler_works(python):
    source = "launch('bare'); print(tilery.toolchain.summary())"
    assert (
        "1 not compiled: tileiras does not work here"
        in python(source, FAKE_BROKEN="1", TILERY_TILEIRAS="wait").stdout
    )
    assert "failed to compile" in python(source, TILERY_TILEIRAS="wait").stderr


def test_answers_are_kept_by_bytecode_architecture_and_compiler(python, tmp_path):
    def compilations(**variables):
        (tmp_path / "log").write_text("")
        done = python("launch('fine'), launch('fine'), launch('wrong')", TILERY_TILEIRAS="wait", **variables)
        assert "no good" in done.stderr
        return len((tmp_path / "log").read_text().splitlines())

    assert [compilations(), compilations()] == [2, 0]
    assert [compilations(TILERY_ARCH="sm_90"), compilations(FAKE_BUILD="2")] == [2, 2]
    assert compilations(XDG_CACHE_HOME=str(tmp_path / "log")) == 2


def test_compiling_can_be_switched_off(python, tmp_path):
    done = python(
        "launch('wrong')", "-m", "tilery", "python", "--strict", "program.py", TILERY_TILEIRAS="off"
    )
    assert (done.returncode, (tmp_path / "log").read_text()) == (0, "")
    assert done.stderr == "tilery: nothing was compiled for a GPU: TILERY_TILEIRAS is off\n"


def test_the_tuner_drops_a_configuration_that_is_refused_slowly(python):
    pytest.importorskip("cuda.tile")
    done = python("""
        import cuda.tile as ct, numpy as np, tilery.cpu

        @ct.kernel
        def fill(x, size: ct.Constant[int]):
            if size == 8:
                ct.printf("late wrong")
            ct.store(x, 0, ct.ones(size, x.dtype))

        go()
        found = ct.tune.exhaustive_search([8, 4], 0, lambda _: (1,), fill, lambda n: (np.zeros(8), n))
        assert [failure[0] for failure in found.failures] == [8] and found.best.config == 4
    """)
    assert (done.returncode, done.stderr) == (0, "")
