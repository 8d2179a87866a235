"""The errors of NVIDIA's dispatcher whose wording depends on the release. Callers match on it."""

from __future__ import annotations

from tilery.cutile import release

_HEAP_TYPE = 1 << 9
_REWORDED = release.NUMBER >= (1, 6)
_KEYWORDS = ", *, programmatic_dependent_launch=False" if release.HAS_DEPENDENT_LAUNCH else ""
_LAUNCH = f"launch(stream, grid, kernel, kernel_args, /{_KEYWORDS})"


def type_name(value: object) -> str:
    """As C code sees it: a type defined in C has its module in its name."""
    cls = type(value)
    bare = cls.__flags__ & _HEAP_TYPE or cls.__module__ == "builtins"
    return cls.__name__ if bare else f"{cls.__module__}.{cls.__name__}"


def wrong_call() -> Exception:
    return TypeError(f"Wrong number of arguments to {_LAUNCH}")


def wrong_operand(expected: str, position: str, value: object) -> Exception:
    return TypeError(f"{_LAUNCH} expects {expected} as the {position} argument, got {type_name(value)}")


def unknown_keyword(keyword: str) -> Exception:
    if release.HAS_DEPENDENT_LAUNCH:
        return RuntimeError(f"Unexpected keyword argument {keyword}")
    return TypeError("cuda.tile._cext.launch() takes no keyword arguments")


def unsupported_stream(stream: object) -> Exception:
    if stream is None:
        return TypeError("Stream is required, got None")
    quote = "'" if _REWORDED else ""
    return TypeError(f"Unsupported stream type {quote}{type_name(stream)}{quote}.")


def not_unsigned(number: int) -> Exception:
    """For an integer that does not fit 64 unsigned bits."""
    if number < 0:
        return OverflowError("can't convert negative value to unsigned int")
    return OverflowError("Python int too large to convert to C unsigned long")


def grid_overflow(axis: int, blocks: int) -> Exception:
    return ValueError(f"Grid[{axis}] value too big: {'' if _REWORDED else 'got='}{blocks}")


def wrong_count(expected: int, given: int) -> Exception:
    plural = "" if expected == 1 and _REWORDED else "s"
    verb = "was" if given == 1 else "were"
    return TypeError(f"Kernel expects {expected} argument{plural} but {given} {verb} given")


def integer_overflow(dtype: str) -> Exception:
    c_type = f"{dtype}_t" if release.NUMBER >= (1, 7) else {"int32": "int", "int64": "long"}[dtype]
    return OverflowError(f"Python int too large to convert to C {c_type}")


def too_deep(limit: int) -> Exception:
    subject = "Argument" if _REWORDED else "Tuple argument"
    return RecursionError(f"{subject} nesting exceeds maximum depth of {limit}")


def axis_out_of_range(field: str, axis: int, rank: int) -> Exception:
    axis += rank if axis < 0 else 0
    return ValueError(f"{field} contains axis {axis}{'' if _REWORDED else ','} but array rank is {rank}")


def not_constant(place: str, value: object) -> Exception:
    return TypeError(
        f"Invalid {place}: Could not interpret object of type '{type_name(value)}' as a constant."
    )


def needs_constant(place: str, value: object) -> Exception:
    return TypeError(
        f"Invalid {place}: Objects of type '{type_name(value)}' are only accepted"
        " for parameters annotated as Constant."
    )


def unsupported_argument(place: str, value: object) -> Exception:
    if not _REWORDED:
        return _unsupported_type(value)
    name = type_name(value)
    if isinstance(value, tuple):
        return TypeError(
            f"Invalid {place}: '{name}' is a subclass of 'tuple'. Only plain tuples are accepted."
        )
    return TypeError(f"Invalid {place}: Objects of type '{name}' are not supported.")


def unsupported_list_item(index: int, value: object) -> Exception:
    if isinstance(value, int | float | list):
        return TypeError(f"Expected list items to be arrays, got {type_name(value)}")
    if not _REWORDED:
        return _unsupported_type(value)
    return TypeError(f"Invalid list item #{index}: unsupported object type '{type_name(value)}'")


def _unsupported_type(value: object) -> Exception:
    name = type_name(value)
    if isinstance(value, tuple) and release.HAS_TUPLES:
        return TypeError(f"Unsupported argument type '{name}': only plain tuple is accepted, not subclasses")
    return TypeError(f"Unsupported argument type {name}")
