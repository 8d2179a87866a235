"""Front ends that are missing, too old, too new, or without their extension module."""

import runpy
import shutil
from pathlib import Path

import pytest
from support.cutile_kernels import ct, output_of, run_script

from tilery import install_cutile
from tilery.cutile import extension, release

EXAMPLE = (Path(__file__).parents[2] / "examples" / "minimal.py").read_text()
COMMAND = "python -m tilery.install_cutile"
pure_python = pytest.mark.skipif(
    release.NUMBER > extension.NEWEST_RELEASE, reason="this cuda-tile has too much in its extension module"
)


def claiming(version):
    return f"import cuda.tile as ct; ct.__version__ = {version!r}\n"


def last_error(folder, source, **options):
    process = run_script(folder, source, **options)
    assert process.returncode
    return process.stderr.rpartition("Traceback")[2]


@pytest.fixture
def without_extension(tmp_path):
    """A folder with a copy of the installed front end, less its extension module."""
    left_out = shutil.ignore_patterns("_cext.*", "__pycache__")
    shutil.copytree(Path(ct.__file__).parent, tmp_path / "site" / "cuda" / "tile", ignore=left_out)
    return tmp_path / "site"


def test_a_missing_front_end_names_the_command(tmp_path):
    assert COMMAND in last_error(tmp_path, "import sys; sys.modules['cuda.tile'] = None; import tilery.cpu")


def test_an_old_release_is_refused(tmp_path):
    assert "1.4 or later, not 1.3.0" in last_error(tmp_path, claiming("1.3.0") + EXAMPLE)


@pytest.mark.skipif(release.NUMBER < release.NEWEST_TESTED, reason="an old release cannot pass for a new one")
def test_a_newer_release_is_tried(tmp_path):
    assert "0.0871" in output_of(tmp_path, claiming("2.11.0") + EXAMPLE)


@pytest.mark.parametrize(
    "change",
    [
        "del ct._cext.launch",
        "del ct.kernel._pyfunc",
        "import cuda.tile.compilation as c; del c.ArrayConstraint",
        "import cuda.tile.compilation as c; c.export_kernel = lambda k, s, out, **_: out.write(b'\\x7fNew')",
    ],
)
def test_a_failure_under_a_newer_release_says_that_it_is_untested(tmp_path, change):
    error = last_error(tmp_path, f"{claiming('2.11.0')}{change}\n{EXAMPLE}")
    assert "Unsupported: cuda-tile 2.11.0 is untested" in error


@pure_python
def test_the_stand_in_replaces_a_missing_extension(tmp_path, without_extension):
    source = EXAMPLE + "assert ct._cext is tilery.cutile.extension"
    assert "0.0871" in output_of(tmp_path, source, first_on_path=without_extension)


def test_a_release_that_needs_its_extension_names_the_command(tmp_path, without_extension):
    (without_extension / "cuda" / "tile" / "_version.py").write_text("__version__ = '1.9.0'")
    assert COMMAND in last_error(tmp_path, EXAMPLE, first_on_path=without_extension)


@pure_python
def test_an_installed_stand_in_lets_cuda_tile_be_imported_first(tmp_path, without_extension):
    shutil.copyfile(extension.__file__, without_extension / "cuda" / "tile" / "_cext.py")
    assert "0.0871" in output_of(tmp_path, "import cuda.tile\n" + EXAMPLE, first_on_path=without_extension)


def test_the_installer_swaps_the_extension_and_keeps_the_records_true(tmp_path):
    binary = "cuda/tile/_cext.cpython-311-x86_64-linux-gnu.so"
    files = {
        binary: "",
        "cuda_tile-1.5.0.dist-info/WHEEL": "Wheel-Version: 1.0\nTag: cp311-cp311-manylinux2014_x86_64\n",
        "cuda_tile-1.5.0.dist-info/RECORD": f"{binary},sha256=0,0\ncuda/tile/other.py,sha256=1,1\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    install_cutile.replace_extension(tmp_path)
    wheel, record = ((tmp_path / name).read_text() for name in list(files)[1:])
    assert not (tmp_path / binary).exists()
    assert "TileDispatcher" in runpy.run_path(str(tmp_path / "cuda/tile/_cext.py"))
    assert wheel.endswith("Tag: py3-none-any\n")
    assert record == "cuda/tile/_cext.py,,\ncuda/tile/other.py,sha256=1,1\n"


class Call:
    def __init__(self, coroutine):
        self.coroutine = coroutine

    def __await__(self):
        return (yield self.coroutine)


def test_the_stand_in_runs_coroutines_past_the_recursion_limit_and_passes_errors_up():
    async def descend(depth):
        if depth == 0:
            raise KeyError
        try:
            return await Call(descend(depth - 1)) + 1
        except KeyError:
            return 0

    assert extension.run_coroutine(descend(5000)) == 4999
    with pytest.raises(KeyError):
        extension.run_coroutine(descend(0))
