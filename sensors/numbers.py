"""Cells to numbers, whatever the decimal mark, with historian states such as "Bad Input" as NaN."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensors.arrays import Array
from sensors.errors import InputError

EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234 is a thousand or little more than one
PLAIN = {mark: rf"[-+]?(?:\d+[{mark}]?\d*|[{mark}]\d+)(?:[eE][-+]?\d+)?" for mark in ".,"}
GROUPED = {".": r"[-+]?[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}(?:\.\d*)?", ",": r"[-+]?[1-9]\d{0,2}(?:\.\d{3})+(?:,\d*)?"}
OTHER = {".": ",", ",": "."}


class Numbers:
    """Reads one sheet's numbers. The sheet's own cells settle its decimal mark, or else the setting does."""

    def __init__(self, setting: str | None, separator: str) -> None:
        self.mark = {"point": ".", "comma": ","}.get(setting or "")
        self._point_is_usual = separator != ";"
        self._grouped = self._foreign = ""  # a cell that took the other mark for thousands, and one for decimals

    def learn(self, columns: Iterable[pa.Array]) -> None:
        texts = [cells for cells in columns if _is_text(cells)] if self.mark is None else []
        votes = _marks([cells[:10] for cells in texts]) or _marks(texts)  # the first rows nearly always tell
        if votes:
            self.mark = "." if votes["."] >= votes[","] else ","

    def read(self, cells: pa.Array, states: Counter[str], is_own_unit: Callable[[str], bool]) -> Array:
        """Text that is no number is counted in `states`."""
        if not _is_text(cells):
            if not (pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type)):
                return self.read(as_text(cells), states, is_own_unit)
            return _floats(cells)
        plain = self._plain(cells)
        if not states:
            with suppress(pa.ArrowInvalid):
                return _floats(plain)
        # Nearly always the rest are words, and two comparisons find those much sooner than a pattern.
        is_plain = pc.and_(pc.greater_equal(plain, "+"), pc.less(plain, ":"))
        try:
            values = _floats(pc.if_else(is_plain, plain, None))
        except pa.ArrowInvalid:
            plain = pc.ascii_trim_whitespace(plain)
            is_plain = pc.match_substring_regex(plain, f"^{PLAIN['.']}$")
            values = _floats(pc.if_else(is_plain, plain, None))
        odd = pc.indices_nonzero(pc.invert(is_plain))
        kinds = cells.take(odd).dictionary_encode()
        texts, codes = kinds.dictionary.to_pylist(), kinds.indices.to_numpy()
        numbers = [self._number(text, is_own_unit) for text in texts]
        for text, number, count in zip(texts, numbers, np.bincount(codes, minlength=len(texts)), strict=True):
            if math.isnan(number) and text.strip():
                states[text.strip()] += int(count)
        values = np.require(values, requirements="W")
        values[odd.to_numpy()] = np.array(numbers)[codes]
        return values

    def _plain(self, cells: pa.Array) -> pa.Array:
        """Cells spelt for Arrow, in which any that needs a closer look does not parse."""
        if self.mark == "." or (self.mark is None and self._point_is_usual):
            return cells
        validity, offsets, data = cells.buffers()
        respelt = data.to_pybytes().translate(bytes.maketrans(b".,", b"?." if self.mark else b"??")) if data else b""
        return pa.Array.from_buffers(
            cells.type, len(cells), [validity, offsets, pa.py_buffer(respelt)], offset=cells.offset
        )

    def _number(self, cell: str, is_own_unit: Callable[[str], bool]) -> float:
        text = _tidy(cell)
        if (with_unit := re.fullmatch(r"([-+]?[\d.,]*\d)\s*([^\d\s.,].{0,20})", text)) and is_own_unit(with_unit[2]):
            text = with_unit[1]
        mark = _only_mark(text)
        if EITHER.fullmatch(text):
            mark = self.mark or ("." if self._point_is_usual and "." in text else None)
            if mark is None:
                raise InputError(
                    f"{cell!r} may have a decimal mark or a thousands mark, and no other number tells. "
                    "Set export.decimal to point or comma in the plant file"
                )
            self._grouped = cell if mark not in text else self._grouped
        elif mark and self.mark and mark != self.mark and "e" not in text.lower():
            self._foreign = cell
        if self._grouped and self._foreign:
            raise InputError(f"it mixes decimal marks, as in {self._foreign!r}, so {self._grouped!r} is ambiguous")
        mark = mark or "."
        return float(text.replace(OTHER[mark], "").replace(mark, ".")) if _fits(text, mark) else math.nan


def is_number(cell: str) -> bool:
    return _fits(text := _tidy(cell), ".") or _fits(text, ",")


def as_text(cells: pa.Array) -> pa.Array:
    return cells if _is_text(cells) else cells.cast(pa.string())


def _is_text(cells: pa.Array) -> bool:
    return bool(pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type))


def _marks(columns: list[pa.Array]) -> Counter[str]:
    """The decimal marks of some of the cells that can be read in one way only."""
    cells = pa.chunked_array([column.cast(pa.string()) for column in columns], pa.string())
    either = pc.match_substring_regex(cells, rf"^\s*{EITHER.pattern}\s*$")
    telling = cells.filter(pc.and_not(pc.match_substring_regex(cells, r"^[^\pL]*\d[.,]\d[^eE]*$"), either))
    sample = telling.to_numpy()[:: len(telling) // 50 + 1]
    return Counter(mark for cell in sample if (mark := _only_mark(_tidy(cell))))


def _floats(cells: pa.Array) -> Array:
    floats = cells if cells.type == pa.float64() else cells.cast(pa.float64(), safe=False)
    return floats.to_numpy(zero_copy_only=False)


def _tidy(cell: str) -> str:
    text = unicodedata.normalize("NFKC", cell[:100]).strip(" \t\0\"'=")
    text = re.sub("^[\N{MINUS SIGN}\N{EN DASH}]", "-", text)
    text = re.sub("(?<=\\d)[ '\N{RIGHT SINGLE QUOTATION MARK}](?=\\d{3}(?!\\d))", "", text)
    return re.sub(r"^\(([\d.,]+)\)$|^([\d.,]+)-$", r"-\1\2", text)  # as accountants write a negative


def _fits(text: str, mark: str) -> bool:
    return bool(re.fullmatch(f"{PLAIN[mark]}|{GROUPED[mark]}", text))


def _only_mark(text: str) -> str | None:
    marks = [mark for mark in ".," if _fits(text, mark)]
    return marks[0] if len(marks) == 1 else None
