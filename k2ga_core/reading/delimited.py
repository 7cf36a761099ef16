"""Read text with separators. Arrow parses the table; the csv module shows rows with their lines."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv
lazy import clevercsv

from k2ga_core import limits
from k2ga_core.errors import K2GAError
from k2ga_core.reading.layout import HEAD_ROWS, Layout, check_size
from k2ga_core.reading.spelling import counted, fold
from k2ga_core.reading.strays import SUMMARY
from k2ga_core.reading.texts import TEXT, are_blank, as_arrow

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
LONG_BYTES = 1 << 24
_SNIFFED_BYTES = 12_000
_LONGEST_LINE = 1 << 24
_BLOCK_BYTES = 1 << 20


class Record(NamedTuple):
    """A row, with the line and the byte at which it starts."""

    cells: list[str]
    line: int
    offset: int


class Delimited:
    """Text in UTF-8, with its separator found."""

    def __init__(self, content: bytes, separator: str | None) -> None:
        self.content = content
        if re.match(rb"(?i)\s*(<\?xml|<!doctype|<html)", self.content[:200]):
            raise K2GAError("The file holds XML or HTML, not a table. Save it as CSV.")
        if len(content) > _LONGEST_LINE and not re.search(b"[\r\n]", self.content[:_LONGEST_LINE]):
            raise K2GAError("The file's first line is over 16 MB long, which is past the limit.")
        self.separator = self._sniff() if separator is None else _checked(separator)
        self.content = _as_arrow_takes_it(self.content, self.separator)
        # R quotes the names of rows, or else parts them with white space.
        self.like_r = self.separator in " \t" or bool(
            re.match(rb'".*[\r\n]+"', content[:_BLOCK_BYTES])
        )

    def head(self, most: int) -> list[list[str]]:
        rows = []
        for row, _, _ in islice(self._records(), most):
            check_size(0, len(row) - (row[-1:] == [""]))
            rows.append(row)
        return rows

    def body(self, layout: Layout, compact: bool) -> pa.Table:
        """A row of text for each of the file's from `layout.start` on. A comment joins `passed`."""
        head = list(islice(self._records(), layout.start, layout.start + HEAD_ROWS))
        width, quoted = len(layout.names), b'"' in self.content
        end = len(self.content) - len(tail := self.content[-1000:]) + len(tail.rstrip(b"\r\n"))
        if not head or head[0].offset >= end:
            return as_arrow([], width)
        lines = 0
        if quoted or end > min(limits.CELLS, limits.ROWS * width):  # a cell takes a byte
            lines = _count_lines(self.content, head[0].offset, end)
            if head[-1].line - head[0].line < len(head):  # so far, each row is a line
                check_size(lines - len(layout.skipped), width)
        coded = _repeating(head, width) if compact and end > LONG_BYTES else []
        table, ragged = self._parse(head[0].offset, end, width, coded, quoted)
        if quoted and len(table) + len(ragged) != lines:  # a quote joins lines, rightly or not
            self._check_quotes()
        return self._mended(table, ragged, layout) if ragged else table

    def _parse(
        self, start: int, end: int, width: int, coded: list[int], quoted: bool
    ) -> tuple[pa.Table, dict[int, str]]:
        """The rows of the right width, and the text of each other one by its place."""
        ragged: dict[int, str] = {}

        def set_aside(row: pyarrow.csv.InvalidRow) -> str:
            ragged[row.number - 1] = row.text
            return "skip"

        def parse(threads: bool) -> pa.Table:
            return pyarrow.csv.read_csv(
                pa.BufferReader(memoryview(self.content)[start:end]),
                pyarrow.csv.ReadOptions(
                    use_threads=threads,
                    column_names=[*map(str, range(width))],
                    block_size=max(_BLOCK_BYTES, width << 13),  # or a wide table is in crumbs
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self.separator,
                    newlines_in_values=quoted,
                    ignore_empty_lines=False,
                    invalid_row_handler=None if threads else set_aside,
                ),
                pyarrow.csv.ConvertOptions(
                    check_utf8=False,
                    default_column_type=TEXT,
                    column_types={str(j): pa.dictionary(pa.int32(), TEXT) for j in coded},
                ),
                pa.system_memory_pool(),  # Arrow's own is slower to take much fresh memory
            )

        with suppress(pa.ArrowInvalid):
            return parse(threads=True), {}
        try:
            return parse(threads=False), ragged  # only one thread knows a row's place
        except pa.ArrowInvalid as error:
            self._check_quotes()
            raise K2GAError("A line is too long to be a row. Check the separator.") from error

    def _mended(self, table: pa.Table, ragged: dict[int, str], layout: Layout) -> pa.Table:
        """The table with its ragged rows back in place, or a refusal of the first that is wrong."""
        width, rows, short, remarks = len(layout.names), [], [], []
        places = np.delete(np.arange(len(table) + len(ragged)), list(ragged))
        filled = places[~are_blank(table)]
        last_data = filled.max(initial=-1)
        for place, text in ragged.items():
            number = layout.start + place
            row = [] if number in layout.skipped else self._cells(text)
            summary = place > last_data and 1 < len(row) < width and SUMMARY.fullmatch(fold(row[0]))
            if summary or (len(row) == 1 and row[0].strip()):  # a footnote, unless data follows
                remarks += [] if row[0].startswith("#") else [place]
                layout.passed.add(number)
            elif any(map(str.strip, row[width:])):
                raise self._refusal(number, width, first=place == 0)
            elif any(map(str.strip, row)):
                last_data = max(last_data, place)
                if any(layout.names[len(row) :]) or (len(row) < width and layout.header is None):
                    short.append(number)
            rows.append(row[:width] + [""] * (width - len(row)))
        if remarks and remarks[0] < last_data:
            raise self._refusal(layout.start + remarks[0], width)
        # Some programs leave out every blank at the end of a line. If this one wrote any, or only
        # one line is short, there is no telling which cell is missing.
        if short and (
            len(short) == 1 or are_blank(table.select([width - 1])).sum() > len(table) - len(filled)
        ):
            raise self._refusal(short[0], width)
        if short:
            layout.notes.append(f"Filled {len(short):,} short lines with blanks.")
        if remarks:
            layout.notes.append(f"Skipped {counted(len(remarks), 'line')} of text below the table.")
        whole = pa.concat_tables([table, as_arrow(rows, width).cast(table.schema)])
        order = np.argsort(np.append(places, list(ragged)), kind="stable")
        return whole if min(ragged) == len(table) else whole.take(order)

    def _cells(self, text: str) -> list[str]:
        with suppress(csv.Error):
            return next(csv.reader([text], delimiter=self.separator), [])
        return [text]

    def _refusal(self, number: int, width: int, first: bool = False) -> K2GAError:
        row, line, _ = next(islice(self._records(), number, None))
        advice = "Put quotes around a cell that holds a" if len(row) > width else "Add the missing"
        word = {mark: word for word, mark in SEPARATORS.items()}.get(self.separator, "separator")
        other = "add a name to the header" if first and len(row) > width else "skip that row"
        return K2GAError(
            f"Line {line:,} has {counted(len(row), 'cell')}, but the table has "
            f"{counted(width, 'column')}. {advice} {word}, or {other}."
        )

    def _check_quotes(self) -> None:
        for _ in self._records():
            pass

    def _records(self) -> Iterator[Record]:
        held: list[str] = []

        def lines() -> Iterator[str]:
            for text in io.TextIOWrapper(io.BytesIO(self.content), "utf-8", newline=""):
                held.append(text)
                yield text

        line, offset = 1, 0
        try:
            for row in csv.reader(lines(), delimiter=self.separator):
                if len(held) > 1:  # a stray quote would swallow rows, so these must be well formed
                    list(csv.reader(held, delimiter=self.separator, strict=True))
                yield Record(row, line, offset)
                line, offset = line + len(held), offset + len("".join(held).encode())
                held.clear()
        except csv.Error as error:
            raise K2GAError(
                f"Line {line:,} opens a quote that is never properly closed, or has a cell of more "
                f"than {csv.field_size_limit():,} characters. Mend that line."
            ) from error

    def _sniff(self) -> str:
        if declared := re.match(rb'(?i)"?sep=([ -~\t])"?\s', self.content):
            return declared[1].decode()
        lines = self.content[:_BLOCK_BYTES].splitlines()[:60]
        while len(lines) > 5 and sum(map(len, lines)) > _SNIFFED_BYTES:
            lines.pop()
        texts = [line.decode(errors="ignore").replace("\0", "") for line in lines if line.strip()]
        sample = "\n".join(texts)
        marks = [mark for mark in ",;\t|" if sample.count(mark) > len(texts) / 4]
        if not marks:  # spaces separate cells only where nothing else could, and they do it evenly
            widths = [len(re.findall(r'"[^"]*"|\S+', text)) for text in texts]
            usual = max(widths, key=widths.count, default=0)
            above_names = usual > 2 and texts[0].startswith('"') and widths[0] == usual - 1  # R's
            return " " if widths.count(usual) + above_names > 0.8 * len(texts) else ","
        if any(len({text.count(mark) for text in texts}) == 1 for mark in marks if mark != ","):
            marks = [mark for mark in marks if mark != ","]  # commas can be even by chance: 1,5;2,5
        if len(marks) > 1:
            with suppress(clevercsv.Error):
                found = clevercsv.Sniffer().sniff(sample, delimiters=marks)
                if found and found.delimiter:
                    return found.delimiter
        return max(marks, key=sample.count)


def _as_arrow_takes_it(content: bytes, separator: str) -> bytes:
    """With quotes doubled, and without the spaces that line cells up or come before a quote."""
    start, mark = content[:_BLOCK_BYTES], re.escape(separator.encode())
    if re.search(rb'\\"[^\r\n"%b]' % mark, start) and not re.search(
        rb'[^\\%b\r\n]""' % mark, start
    ):
        content = content.replace(b'\\"', b'""')  # as R and databases write a quote in a cell
    cell = rb'((?<![^\r\n %b])"(?:[^"]|"")*+")' % mark
    if separator == " " and re.search(rb"(?m)^ | [ \r\n]| \Z", start):
        return re.sub(cell + rb"|(?<![^\r\n ]) ++| ++(?![^\r\n])", rb"\1", content)
    spaced = b'"' in content and b' "' in content  # one byte is found ten times as fast
    if separator != " " and spaced and re.search(mark + rb' ++"(?!")', content):
        return re.sub(cell + rb"|(?<![^\r\n%b]) ++" % mark, rb"\1", content)
    return content


def _count_lines(content: bytes, start: int, end: int) -> int:
    lines = content.count(b"\n", start, end) + 1
    if b"\r" in content:
        lines += content.count(b"\r", start, end) - content.count(b"\r\n", start, end)
    return lines


def _repeating(head: list[Record], width: int) -> list[int]:
    """The columns that hold few values in these rows."""
    columns = zip(*(row for row, _, _ in head if len(row) == width), strict=True)
    return [j for j, cells in enumerate(columns) if len(set(cells)) <= len(cells) / 2]


def _checked(separator: str) -> str:
    mark = (SEPARATORS | {"\\t": "\t"}).get(separator, separator)
    if not isinstance(mark, str) or len(mark) != 1 or not mark.isascii() or mark in '"\r\n\0':
        raise K2GAError(
            f'separator must be one character, such as ";" or "tab"; not {separator!r}.'
        )
    return mark
