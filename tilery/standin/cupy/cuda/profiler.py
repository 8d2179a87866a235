"""`cupy.cuda.profiler`. There is no profiler to switch."""

from tilery.standin.answers import nothing_to_do

start = stop = nothing_to_do
