"""The lists of numbers in a case. To stay independent of what they test, these use nothing of `numerics`."""

from __future__ import annotations

import itertools
import math
import operator
import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from tilery import ir
from tilery.plugin import Array

ANYTHING = "?"
_MOST_ELEMENTS = 1 << 20
_SHORTEST_RUN = 6
_WORD = re.compile(r"(?P<first>-?\d+)\.\.(?P<last>-?\d+)|(?P<word>[^*]+)(?:\*(?P<count>\d+))?")


@dataclass(frozen=True)
class Tolerance:
    amount: float
    in_ulp: bool


def split_words(text: str) -> list[str]:
    """One word for each element: `7*3` is `7 7 7`, and `1..4` is `1 2 3 4`. Commas are for the eye."""
    words: list[str] = []
    for item in text.replace(",", " ").split():
        if not (match := _WORD.fullmatch(item)):
            raise ValueError(f"'{item}' is not a number")
        if match["word"]:
            words += [match["word"]] * min(int(match["count"] or 1), _MOST_ELEMENTS + 1)
        else:
            words += map(str, range(int(match["first"]), int(match["last"]) + 1)[: _MOST_ELEMENTS + 1])
        if len(words) > _MOST_ELEMENTS:
            raise ValueError(f"a list is limited to {_MOST_ELEMENTS} elements")
    return words


def join_words(words: list[str]) -> str:
    """The inverse of `split_words`."""
    items, start = [], 0
    while start < len(words):
        first = words[start]
        counting = map(str, itertools.count(int(first))) if re.fullmatch(r"0|-?[1-9]\d*", first) else ()
        same, rising = (_common_length(words[start:], run) for run in (itertools.repeat(first), counting))
        length = max(same, rising) if max(same, rising) >= _SHORTEST_RUN else 1
        last = words[start + length - 1]
        items.append(first if length == 1 else f"{first}*{length}" if last == first else f"{first}..{last}")
        start += length
    return " ".join(items)


def parse_bits(word: str, element: ir.NumberType) -> int:
    """A word in hexadecimal is the bits themselves."""
    try:
        if word.startswith("0x"):
            bits = int(word, 16)
            fits = bits < 1 << element.bits
        elif element.is_float:
            bits = _nearest(float(word), element)
            fits = math.isfinite(float(word)) == math.isfinite(_number(bits, element))
        else:
            span = 1 << ir.value_bits(element)
            bits, fits = int(word) % span, -span // 2 <= int(word) < span
    except ValueError:
        fits = False
    if not fits:
        raise ValueError(f"'{word}' is not a value of {element}")
    return bits


def spell(bits: int, element: ir.NumberType) -> str:
    """A short word that `parse_bits` reads back, except that all NaNs are `nan`."""
    if not element.is_float:
        return hex(bits) if element is ir.I1 and bits > 1 else str(_number(bits, element))
    value = _number(bits, element)
    if math.isnan(value):
        return "nan"
    exact = repr(value).removesuffix(".0")
    shorter = (f"{value:.{digits}g}" for digits in range(3, 18) if len(exact) > 10)
    return next((word for word in shorter if _nearest(float(word), element) == bits), exact)


def matches(bits: int, word: str, element: ir.NumberType, tolerance: Tolerance | None) -> bool:
    if word == ANYTHING or bits == (wanted_bits := parse_bits(word, element)):
        return True
    got, wanted = _number(bits, element), _number(wanted_bits, element)
    if not math.isfinite(wanted):
        return word == "nan" and math.isnan(got)
    if tolerance is None or not math.isfinite(got):
        return False
    if not tolerance.in_ulp:
        return abs(got - wanted) <= tolerance.amount
    unused_bits = element.bits - ir.value_bits(element)
    same_sign = math.copysign(1, got) == math.copysign(1, wanted)
    return same_sign and abs(bits - wanted_bits) >> unused_bits <= tolerance.amount


def to_memory(elements: list[int], element: ir.NumberType) -> Array:
    """The array that a pointer to `element` takes. The first of two 4-bit elements is a byte's low half."""
    if element.bits == 4:
        return np.array([low | high << 4 for low, high in zip(elements[::2], [*elements[1::2], 0])], np.uint8)
    return np.array(elements, f"u{element.dtype.itemsize}").view(element.dtype)


def from_memory(array: Array, element: ir.NumberType) -> list[int]:
    cells: list[int] = array.view(f"u{array.itemsize}").ravel().tolist()
    return [half for cell in cells for half in (cell & 0xF, cell >> 4)] if element.bits == 4 else cells


def _common_length(words: list[str], run: Iterable[str]) -> int:
    return sum(itertools.takewhile(bool, map(operator.eq, words, run)))


def _nearest(value: float, element: ir.NumberType) -> int:
    with np.errstate(all="ignore"):
        return int(np.array(value).astype(element.dtype).view(f"u{element.dtype.itemsize}"))


def _number(bits: int, element: ir.NumberType) -> float:
    cell = np.array(bits, f"u{element.dtype.itemsize}").view(element.dtype)
    with np.errstate(all="ignore"):
        return float(cell) if element.is_float else int(cell)
