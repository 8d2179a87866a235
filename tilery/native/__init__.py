"""Compiles kernels that are worth it to vector code for this CPU.

Native code only ever does what the interpreter would. At anything else, be it a fault or a wait, it undoes
the block and gives up, and the interpreter runs the blocks that are left.
"""

from tilery.native.tiers import TieredKernel

__all__ = ["TieredKernel"]
