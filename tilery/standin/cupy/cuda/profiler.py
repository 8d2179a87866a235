"""`cupy.cuda.profiler`. There is no profiler to switch."""


def start() -> None:
    pass


stop = start
