"""The pytest hooks: a test for each case, and one for each family that its cases execute all its ops."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

from tilery.errors import Error
from tilery.optests.case import SUFFIX, read_case
from tilery.optests.running import executed_ops, problems
from tilery.program import default_registry


def pytest_addoption(parser: pytest.Parser) -> None:
    with contextlib.suppress(ValueError):  # another folder of cases has added it
        parser.addoption(
            "--family", action="append", metavar="NAME", help="run only this family's optests (repeatable)"
        )


def pytest_collect_directory(path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    is_family = path.name in default_registry().family_of.values()
    return FamilyFolder.from_parent(parent, path=path) if is_family else None


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    return CaseFile.from_parent(parent, path=file_path) if file_path.suffix == SUFFIX else None


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if not (wanted := config.getoption("family", None)):
        return
    families = [item.family if isinstance(item, OpTest) else None for item in items]
    if missing := [name for name in wanted if name not in families]:
        known = ", ".join(sorted(set(filter(None, families)))) or "none"
        raise pytest.UsageError(f"--family: there are no optests of '{missing[0]}'; the families are {known}")
    config.hook.pytest_deselected(items=[item for item, name in zip(items, families) if name not in wanted])
    items[:] = [item for item, name in zip(items, families) if name in wanted]


class OpTest(pytest.Item):
    """Fails with what `judge` finds wrong in a file or a folder."""

    def __init__(self, *, family: str, judge: Callable[[Path], list[str]], **node: Any) -> None:
        super().__init__(**node)
        self.family = family
        self._judge = judge

    def runtest(self) -> None:
        try:
            found = self._judge(self.path)
        except Error as error:
            found = [str(error)]
        if found:
            pytest.fail("\n".join(found), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.family}: {self.name}"


class CaseFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield OpTest.from_parent(self, name=self.path.stem, family=self.path.parent.name, judge=_failures)


class FamilyFolder(pytest.Directory):
    """Collects as any folder does, and adds the test of coverage."""

    def collect(self) -> Iterator[pytest.Item | pytest.Collector]:
        for path in sorted(self.path.iterdir()):
            if self.ihook.pytest_ignore_collect(collection_path=path, config=self.config):
                continue
            if path.is_dir():
                yield self.ihook.pytest_collect_directory(path=path, parent=self)
            else:
                yield from self.ihook.pytest_collect_file(file_path=path, parent=self)
        yield OpTest.from_parent(self, name="every_op_is_executed", family=self.path.name, judge=_unexecuted)


def _failures(file: Path) -> list[str]:
    return problems(read_case(file))


def _unexecuted(folder: Path) -> list[str]:
    missing = {op for op, family in default_registry().family_of.items() if family == folder.name}
    for path in sorted(folder.glob(f"*{SUFFIX}")):
        if not missing:
            break
        with contextlib.suppress(Error):  # the case's own test reports that
            missing -= executed_ops(read_case(path))
    return [f"no case in {folder} executes '{op}'" for op in sorted(missing)]
