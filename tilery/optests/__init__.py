"""The runner for op cases. A conftest.py with `from tilery.optests import *` turns it on for its folder."""

from tilery.optests.collection import (
    pytest_addoption,
    pytest_collect_directory,
    pytest_collect_file,
    pytest_collection_modifyitems,
)

__all__ = [
    "pytest_addoption",
    "pytest_collect_directory",
    "pytest_collect_file",
    "pytest_collection_modifyitems",
]
