"""Comparisons with NVIDIA's dialect: its ops, its text and its bytecode."""
