"""Runs the examples in the docstrings of the installed cuda-tile, and compares what they print.

    tilery python -m parity.suites.docstrings

Only an example that launched a kernel counts as a pass.
"""

from __future__ import annotations

import argparse
import contextlib
import doctest
import inspect
import io
import re
import runpy
import sys
import tempfile
import textwrap
import traceback
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from tqdm import tqdm

from tilery import settings
from tilery.cutile import release
from tilery.cutile.state import backend
from tilery.standin.tally import Tally

# The last has the classes that a kernel meets but cannot name, such as RawArrayMemory.
_MODULES = ("cuda.tile", "cuda.tile.compilation", "cuda.tile.tune", "cuda.tile.jax", "cuda.tile._stub")
_DIRECTIVE = re.compile(r"^( *)\.\. (testcode|testoutput)::.*\n((?:\1 .*\n| *\n)*)", re.MULTILINE)
_OPTION = re.compile(r":([\w-]+): *(.*)\n")
_SPHINX_FLAGS = doctest.ELLIPSIS | doctest.IGNORE_EXCEPTION_DETAIL | doctest.DONT_ACCEPT_TRUE_FOR_1

# What each of the documentation's templates puts before and after an example.
_IMPORTS = "import cuda.tile as ct\nimport torch\n"
_JAX = (
    "import jax, jax.numpy as jnp, numpy as np\n"
    "from cuda.tile.jax import InputOutput, OutputPlaceholder, cutile_call\n"
    "jnp.set_printoptions(precision=1)\n"
)
_TEMPLATES = {
    None: ("", ""),
    "setup_only.py": ("stream = torch.cuda.current_stream()\n", "torch.cuda.synchronize()\n"),
    "kernel_wrapper.py": (
        "@ct.kernel\ndef kernel():\n",
        "ct.launch(torch.cuda.current_stream(), (1,), kernel, ())\ntorch.cuda.synchronize()\n",
    ),
    "jax_setup.py": (_JAX, ""),
}


@dataclass
class Example:
    name: str
    code: str
    options: dict[str, str]
    output: str = ""
    flags: int = _SPHINX_FLAGS

    @property
    def program(self) -> str:
        before, after = _TEMPLATES[self.options.get("template")]
        body = textwrap.indent(self.code, "    ") if before.endswith(":\n") else self.code
        return f"{_IMPORTS}{before}{body}\n{after}"

    @property
    def reason_to_skip(self) -> str | None:
        if "torchrun" in self.options:
            return "needs several GPUs joined by NVLink"
        known = {"is_blackwell_or_newer": lambda: settings.compute_capability() >= (10, 0)}
        return self.options["skipif"] if eval(self.options.get("skipif", "False"), known) else None


def docstrings() -> Iterator[tuple[str, str]]:
    """The name and text of each distinct docstring of the public API."""
    seen = set()
    for module in map(import_module, _MODULES):
        for name in getattr(module, "__all__", dir(module)):
            owner = getattr(module, name, None)
            members = vars(owner).keys() if isinstance(owner, type) else ()
            for label, item in [(name, owner), *((f"{name}.{m}", getattr(owner, m, None)) for m in members)]:
                text = getattr(item, "__doc__", None)
                if isinstance(text, str) and text not in seen:
                    seen.add(text)
                    yield label, inspect.cleandoc(text) + "\n"


def examples_in(name: str, docstring: str) -> list[Example]:
    examples: list[Example] = []
    for _, kind, body in _DIRECTIVE.findall(docstring):
        body, options = textwrap.dedent(body), {}
        while option := _OPTION.match(body):
            options[option[1]], body = option[2], body[option.end() :]
        body = textwrap.dedent(body).strip("\n") + "\n"
        if kind == "testcode":
            examples.append(Example(f"{name}#{len(examples) + 1}", body, options))
        else:
            examples[-1].output = body
            for flag in re.findall(r"\+(\w+)", options.get("options", "")):
                examples[-1].flags |= doctest.OPTIONFLAGS_BY_NAME[flag]
    return examples


def complaint(example: Example, script: Path) -> str | None:
    """What is wrong with a run of the example, if anything."""
    script.write_text(example.program, "utf-8")
    raises = example.output.startswith("Traceback")
    printed = io.StringIO()
    try:
        with contextlib.redirect_stdout(printed):
            runpy.run_path(str(script), run_name="__main__")
    except Exception as error:
        # The documentation may name the error by a base class or an alias of its type.
        documented = set(re.findall(r"^(?:\w+\.)*(\w+)", example.output, re.MULTILINE))
        types = tuple(getattr(import_module("cuda.tile"), name, ()) for name in documented)
        expected = type(error).__name__ in documented or isinstance(error, types)
        return None if raises and expected else traceback.format_exc()
    if doctest.OutputChecker().check_output(example.output, printed.getvalue(), example.flags):
        return None
    return f"documented:\n{example.output}printed:\n{printed.getvalue()}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("-k", default="", metavar="REGEX", help="run only the examples whose name matches")
    pattern = parser.parse_args().k
    if not backend.exclusive:
        parser.error("run this with `tilery python`")
    examples = [e for found in docstrings() for e in examples_in(*found) if re.search(pattern, e.name)]
    passed = failed = skipped = 0
    with tempfile.TemporaryDirectory() as scratch, Tally() as tally:
        for number, example in enumerate(tqdm(examples, unit="example", disable=None)):
            launches = tally.count()
            if reason := example.reason_to_skip:
                skipped += 1
                tqdm.write(f"skipped {example.name}: {reason}")
            elif problem := complaint(example, Path(scratch, f"example{number}.py")):
                failed += 1
                tqdm.write(f"FAILED {example.name}\n{textwrap.indent(problem, '    ')}")
            elif tally.count() > launches:
                passed += 1
            else:
                tqdm.write(f"not counted {example.name}: it passed without a launch")
    print(
        f"cuda-tile {release.VERSION} docstrings: {passed} of {passed + failed} passed. Not counted: "
        f"{len(examples) - passed - failed - skipped} passed without a launch, {skipped} skipped."
    )
    return 0 if passed and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
