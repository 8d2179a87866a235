"""A file's text, and the line and column of an offset in it."""

from __future__ import annotations

import codecs
from bisect import bisect_right
from itertools import accumulate

from tilery.errors import InvalidProgram
from tilery.ir import Location

# UTF-32 comes first because its little-endian mark starts with that of UTF-16.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


class Source:
    def __init__(self, content: str | bytes, name: str) -> None:
        text = content if isinstance(content, str) else _decode(content, name)
        self.name = name
        self.text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        self._lines = self.text.split("\n")
        self._starts = list(accumulate((len(line) + 1 for line in self._lines), initial=0))

    def location(self, offset: int) -> Location:
        index = bisect_right(self._starts, offset) - 1
        return Location(self.name, index + 1, offset - self._starts[index] + 1, text=self._lines[index])

    def error(self, message: str, offset: int) -> InvalidProgram:
        return InvalidProgram(message, self.location(offset))


def _decode(data: bytes, name: str) -> str:
    encoding = _wide_encoding(data)
    if encoding is None:
        # Stray bytes do no harm in a comment, and a string keeps them.
        return data.decode("utf-8", "surrogateescape")
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        raise InvalidProgram(f"{name} is not valid {encoding.upper()}: {error.reason}", error.start) from None


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    # Without a mark, ASCII at the start gives UTF-16 away.
    zeros = [byte == 0 for byte in data[:4]]
    if zeros == [False, True, False, True]:
        return "utf-16-le"
    return "utf-16-be" if zeros == [True, False, True, False] else None
