"""`cupy.cuda.nvtx`. There is no profiler to tell."""

from tilery.standin.answers import nothing_to_do

Mark = RangePush = RangePop = nothing_to_do
