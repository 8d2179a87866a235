"""Bytecode to `ir.Module`. Time and memory are linear in the size of the file, whatever it holds."""
