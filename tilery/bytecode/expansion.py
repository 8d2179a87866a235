"""A file can store something once and use it often, and each use is work for the stages after reading."""

MAX_EXPANSION = 64
EXPANSION_LIMIT = f"the expansion limit of {MAX_EXPANSION} times the file's size"
_FREE_BYTES = 16 << 20


def expansion_allowance(file_size: int) -> int:
    """The bytes that all such uses may stand for."""
    return _FREE_BYTES + MAX_EXPANSION * file_size
