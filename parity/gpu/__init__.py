"""Comparisons with a GPU."""
