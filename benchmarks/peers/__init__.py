"""The workloads, written for each thing that is timed, with the same tile sizes.

A peer has `convert`, which makes one of its arrays from NumPy's, and `KERNELS`, functions of the inputs and
the output that either fill the output or return the result.
"""
