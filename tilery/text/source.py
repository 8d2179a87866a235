"""A file's text, and the line and column of an offset in it."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager

from tilery.errors import InvalidProgram
from tilery.ir import Location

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

    @contextmanager
    def blaming(self, offset: int) -> Iterator[None]:
        """Put an error that is raised without a place here."""
        try:
            yield
        except InvalidProgram as error:
            raise error if error.location else type(error)(error.message, self.location(offset)) from None

    def expected(self, wanted: str, found: str, offset: int, last_end: int) -> InvalidProgram:
        """Something missing at the end of a line is reported there, not at the next statement."""
        if not found:
            return self.error(f"expected {wanted}, found the end of the statement", last_end)
        if (found[:1].isalpha() or found == "}") and "\n" in self.text[last_end:offset]:
            offset = last_end
        return self.error(f"expected {wanted}, found '{found[:40]}'", offset)


def _decode(data: bytes, name: str) -> str:
    # This goes by the byte-order mark. Without one it takes zero bytes for those of wide ASCII characters.
    encoding = json.detect_encoding(data)
    start = data[:_BINARY_WITHIN].decode(encoding, "replace")
    if "\0" in start or (encoding.endswith(("-le", "-be")) and not re.match(r"[\s!-~]{2}", start)):
        raise InvalidProgram("this is binary data, but without the magic number of Tile IR bytecode", 0)
    try:
        # Stray bytes do no harm in a comment, and a string keeps them.
        return data.decode(encoding, "surrogateescape" if encoding.startswith("utf-8") else "strict")
    except UnicodeDecodeError as error:
        raise InvalidProgram(f"{name} is not valid {encoding.upper()}: {error.reason}", error.start) from None
