"""`cupy.cuda.nvtx`. There is no profiler to tell."""


def Mark(*args: object, **kwargs: object) -> None:
    pass


RangePush = RangePop = Mark
