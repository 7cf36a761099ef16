"""Refuse a zipped workbook that is past a limit, before any memory is taken for its cells.

calamine holds a sheet's whole rectangle, empty cells included, and a copy of the text in each.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from xml.etree import ElementTree

import numpy as np

from k2ga_core import limits
from k2ga_core.reading.layout import check_size
from k2ga_core.reading.unpack import CHUNK, check_bytes

_BYTES_TO_A_CELL = 32
_BYTES_TO_A_USE = 20  # of a shared text, at the least
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si[\s>/]")
_USE_OF_SHARED = re.compile(rb"t=[\"']s[\"'][^>]*>\s*<(?:\w+:)?v>\s*(\d{1,9})")


def measure(content: bytes) -> None:
    """Reading each member to its end also proves the size that the archive declares for it."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        shared = _shared_lengths(archive)
        for member in archive.infolist():
            if member.filename == "content.xml":
                with suppress(ElementTree.ParseError):  # calamine names the damage
                    _measure_open_document(archive)
            _check(*_far_corner(archive, member), 0)
            if member.file_size // _BYTES_TO_A_USE * int(shared.max()) > limits.FILE_BYTES:
                size = 0
                for text in _chunks(archive, member):
                    used = np.fromiter(map(int, _USE_OF_SHARED.findall(text)), np.intp)
                    size += int(shared.take(used, mode="clip").sum())
                    check_bytes(size)


def _check(rows: int, columns: int, text_bytes: int) -> None:
    check_size(rows - 1, columns)
    check_bytes(rows * columns * _BYTES_TO_A_CELL + text_bytes)


def _chunks(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    """A member in pieces that overlap, so that no reference is cut in two."""
    tail = b""
    with archive.open(member) as stream:
        while chunk := stream.read(CHUNK):
            yield tail + chunk
            tail = chunk[-32:]


def _far_corner(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> tuple[int, int]:
    rows = columns = 0
    for text in _chunks(archive, member):
        if "worksheets/" in member.filename:
            letters = set(re.findall(rb"r=[\"']([A-Z]{1,7})\d", text))
            numbers = set(re.findall(rb"r=[\"'][A-Z]*(\d{1,10})", text))
            columns = max([columns, *map(_column_number, letters)])
            rows = max([rows, *map(int, numbers)])
    return rows, columns


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))


def _shared_lengths(archive: zipfile.ZipFile) -> np.ndarray:
    """The bytes, markup included, of each text that Excel stores once for many cells."""
    name = "xl/sharedStrings.xml"
    texts = b""
    if name in archive.namelist():
        with archive.open(name) as stream:
            texts = stream.read(archive.getinfo(name).file_size)
    starts = [found.start() for found in _SHARED_TEXT.finditer(texts)]
    return np.diff([*(starts or [0]), len(texts)])


def _measure_open_document(archive: zipfile.ZipFile) -> None:
    """Here a row or a cell says how often it is repeated. Empty ones at the end cost nothing."""

    def times(element: ElementTree.Element, what: str) -> int:
        given = (value for key, value in element.items() if key.endswith(f"{what}-repeated"))
        return next((int(value[:20]) for value in given if value.isdecimal()), 1)

    rows = columns = text_bytes = 0
    with archive.open("content.xml") as stream:
        for _, element in ElementTree.iterparse(stream):
            if element.tag.endswith("}table"):
                rows = columns = 0
            elif element.tag.endswith("}table-row"):
                place, copies = 0, times(element, "rows")
                rows += copies
                filled = False
                for cell in element:
                    place += times(cell, "columns")
                    if len(cell) or any(key.endswith("}value-type") for key in cell.attrib):
                        filled, columns = True, max(columns, place)
                        length = sum(map(len, cell.itertext()))
                        text_bytes += length * times(cell, "columns") * copies
                if filled:
                    _check(rows, columns, text_bytes)
                element.clear()
