"""A file's text, and the line and column of an offset in it."""

from __future__ import annotations

import codecs
import re

from tilery.errors import InvalidProgram
from tilery.ir import Location

# UTF-32 comes first because its little-endian mark starts with that of UTF-16.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_BINARY_WITHIN = 16
# Control characters would act on the terminal that shows a diagnostic, and stray bytes cannot be printed.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


class Source:
    def __init__(self, content: str | bytes, name: str) -> None:
        text = content if isinstance(content, str) else _decode(content, name)
        self.name = name
        self.text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        # The line that was asked for last. The next is nearly always the same or a little further on.
        self._number, self._start, self._end, self._line = 1, 0, -1, ""

    def location(self, offset: int) -> Location:
        if not self._start <= offset <= self._end:
            self._move_to(offset)
        return Location(self.name, self._number, offset - self._start + 1, text=self._line)

    def _move_to(self, offset: int) -> None:
        text = self.text
        self._number += text.count("\n", self._start, offset) - text.count("\n", offset, self._start)
        self._start = text.rfind("\n", 0, offset) + 1
        self._end = end if (end := text.find("\n", offset)) >= 0 else len(text)
        self._line = _UNPRINTABLE.sub("?", text[self._start : self._end])

    def error(self, message: str, offset: int) -> InvalidProgram:
        return InvalidProgram(message, self.location(offset))


def _decode(data: bytes, name: str) -> str:
    encoding = _wide_encoding(data)
    if encoding is None:
        if b"\0" in data[:_BINARY_WITHIN]:
            raise InvalidProgram("this is binary data, but without the magic number of Tile IR bytecode", 0)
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
