"""Writing LLVM's IR, and turning it into code for this CPU. Nothing here knows of Tile IR."""

from tilery.llvm.builder import Builder, Label, Loop
from tilery.llvm.libraries import Host, Library, available, compiled, host, resident
from tilery.llvm.registers import BITS, Number, Register
from tilery.llvm.ufuncs import ufunc

__all__ = [
    "BITS", "Builder", "Host", "Label", "Library", "Loop", "Number", "Register", "available", "compiled",
    "host", "resident", "ufunc",
]  # fmt: skip
