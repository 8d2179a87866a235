"""The text format."""

from tilery.text.builder import parse
from tilery.text.printer import render

__all__ = ["parse", "render"]
