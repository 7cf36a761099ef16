"""Read text with separators. Arrow reads a regular file; the csv module reads any other."""

from __future__ import annotations

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

import chardet
import clevercsv
import numpy as np
import pyarrow as pa
import pyarrow.csv

from k2ga_core.data import lean
from k2ga_core.data.layout import HEAD_ROWS, Layout, check_size
from k2ga_core.data.spelling import counted
from k2ga_core.errors import K2GAError

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
_SNIFFED_BYTES = 12_000
_LONGEST_LINE = 1 << 24
_BLOCK_BYTES = 1 << 20
_BATCH_CELLS = 200_000


class Delimited:
    """A text file, decoded, with its separator found."""

    def __init__(self, content: bytes, separator: str | None, encoding: str | None) -> None:
        guessed = None if encoding else _detect(content)
        self.content = _as_utf8(content, encoding or guessed)
        if re.match(rb'(?i)\s*(<\?xml|<!doctype|<html|(\[\s*)?\{\s*")', self.content[:200]):
            raise K2GAError("The file holds JSON, XML or HTML, not a table. Save it as CSV.")
        if len(self.content) > _LONGEST_LINE and not re.search(
            b"[\r\n]", self.content[:_LONGEST_LINE]
        ):
            raise K2GAError("The file's first line is over 16 MB long, which is past the limit.")
        self.separator = self._sniff() if separator is None else _checked(separator)
        self.how: dict[str, Any] = {"separator": self.separator}
        if guessed and not guessed.lower().startswith("utf") and self.content is not content:
            self.how["notes"] = [f"Read as {guessed}; if letters look wrong, set the encoding."]

    def head(self, count: int) -> list[list[str]]:
        rows = []
        for _, row in islice(self._records(), count):
            check_size(0, len(row) - (row[-1:] == [""]))
            rows.append(row)
        return rows

    def body(self, layout: Layout, only_to_code: bool) -> pa.Table:
        """The rows of data: as text, or in a leaner form if they are many and `only_to_code`."""
        end = b"\n" if b"\n" in self.content else b"\r"
        lines = _count(self.content, end) + (not self.content.endswith(end))
        head = list(islice(self._records(), layout.start + HEAD_ROWS))
        rows_are_lines = head[-1][0] == len(head)
        if rows_are_lines:
            check_size(lines - layout.start - len(layout.skipped), len(layout.names))
        # Arrow cannot pass over spaces before a quote or between cells.
        if self.separator == " ":
            padded = b"  " in self.content
        else:
            padding = f'{self.separator} "'.encode()
            found = b'"' in self.content and self.content.count(padding)
            padded = bool(found) and found > self.content.count(padding + b'"')  # "" is in a cell
        readers = [partial(self._read_regular, layout)]
        if only_to_code and len(self.content) > lean.PIECE_BYTES:
            rows = [row for _, row in head[layout.start :]]
            readers.insert(
                0, partial(lean.read_lean, self.content, self.separator, layout.start, rows)
            )
        for read in readers if rows_are_lines and not padded else ():
            with suppress(pa.ArrowInvalid):
                table = read()
                # Fewer rows than lines means that a quote has joined some, rightly or not.
                if table.shape == (lines - layout.start, len(layout.names)):
                    return without_rows(table, {row - layout.start for row in layout.skipped})
        return self._read_irregular(layout)

    def _read_regular(self, layout: Layout) -> pa.Table:
        names = [str(i) for i in range(len(layout.names))]
        block = max(_BLOCK_BYTES, len(names) << 13)  # wide tables would make too many pieces
        return pyarrow.csv.read_csv(
            pa.BufferReader(self.content),
            pyarrow.csv.ReadOptions(column_names=names, skip_rows=layout.start, block_size=block),
            pyarrow.csv.ParseOptions(delimiter=self.separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False
            ),
        )

    def _read_irregular(self, layout: Layout) -> pa.Table:
        width, rows, batches = len(layout.names), [], []
        short: list[int] = []
        footer: list[tuple[int, list[str]]] = []
        for number, (line, row) in enumerate(self._records()):
            if number < layout.start or number in layout.skipped or not any(map(str.strip, row)):
                continue
            if len(row) == 1 and width > 1:  # a comment or a footnote, unless data follows
                footer += [] if row[0].startswith("#") else [(line, row)]
                continue
            if any(map(str.strip, row[width:])):
                raise self._ragged(line, row, width)
            if footer:
                raise self._ragged(*footer[0], width)
            if any(layout.names[len(row) :]) or (len(row) < width and layout.header is None):
                short.append(line)
                if len(short) == 1:
                    first_short = row
            rows.append(row[:width] + [""] * (width - len(row)))
            if len(rows) * width >= _BATCH_CELLS:
                batches.append(as_arrow(rows, width))
                check_size(len(batches) * len(rows), width)
                rows = []
        table = pa.concat_tables([*batches, as_arrow(rows, width)])
        # Some programs leave out every blank at the end of a line. If this one wrote any, or only
        # one line is short, there is no telling which cell is missing.
        if short and (len(short) == 1 or table[-1].to_pandas().eq("").sum() > len(short)):
            raise self._ragged(short[0], first_short, width)
        if short:
            layout.notes.append(f"Filled {len(short):,} short lines with blanks.")
        if footer:
            layout.notes.append(f"Skipped {counted(len(footer), 'line')} of text below the table.")
        return table

    def _ragged(self, line: int, row: list[str], width: int) -> K2GAError:
        advice = "Put quotes around a cell that holds a" if len(row) > width else "Add the missing"
        word = {mark: word for word, mark in SEPARATORS.items()}.get(self.separator, "separator")
        return K2GAError(
            f"Line {line:,} has {counted(len(row), 'cell')}, but the table has "
            f"{counted(width, 'column')}. {advice} {word}, or skip that row."
        )

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        """Each row, with the line on which it starts."""
        held: list[str] = []

        def lines() -> Iterator[str]:
            for text in io.TextIOWrapper(io.BytesIO(self.content), "utf-8", newline=""):
                held.append(text)
                yield text.strip(" \r\n") + "\n" if self.separator == " " else text

        line = 1
        try:
            for row in csv.reader(lines(), delimiter=self.separator, skipinitialspace=True):
                if len(held) > 1:  # a stray quote would swallow rows, so these must be well formed
                    list(
                        csv.reader(
                            held, delimiter=self.separator, skipinitialspace=True, strict=True
                        )
                    )
                yield line, row
                line += len(held)
                held.clear()
        except csv.Error as error:
            raise K2GAError(
                f"Line {line:,} opens a quote that is never properly closed, or has a cell of more "
                f"than {csv.field_size_limit():,} characters. Mend that line."
            ) from error

    def _sniff(self) -> str:
        if declared := re.match(rb'(?i)"?sep=([ -~\t])"?\s', self.content):
            return declared[1].decode()
        lines = self.content[: _LONGEST_LINE // 16].splitlines()[:60]
        while len(lines) > 5 and sum(map(len, lines)) > _SNIFFED_BYTES:
            lines.pop()
        texts = [line.decode(errors="ignore").replace("\0", "") for line in lines if line.strip()]
        sample = "\n".join(texts)
        marks = [mark for mark in ",;\t|" if sample.count(mark) > len(texts) / 4]
        if not marks:  # spaces separate cells only where nothing else could, and they do it evenly
            widths = Counter(len(re.findall(r'"[^"]*"|\S+', text)) for text in texts)
            return " " if max(widths.values(), default=0) > 0.8 * len(texts) else ","
        if any(len({text.count(mark) for text in texts}) == 1 for mark in marks if mark != ","):
            marks = [mark for mark in marks if mark != ","]  # commas can be even by chance: 1,5;2,5
        with suppress(clevercsv.Error):
            found = clevercsv.Sniffer().sniff(sample, delimiters=marks) if len(marks) > 1 else None
            if found and found.delimiter:
                return found.delimiter
        return max(marks, key=sample.count)


def as_arrow(rows: list[list[str]], width: int) -> pa.Table:
    """Rows of equal length, as columns of text."""
    columns = zip(*rows, strict=True) if rows else [()] * width
    return pa.table({str(i): pa.array(each, pa.large_string()) for i, each in enumerate(columns)})


def without_rows(table: pa.Table, rows: set[int]) -> pa.Table:
    """The table less a few rows, with no copy made."""
    ends = sorted(row for row in rows if 0 <= row < len(table))
    spans = zip([-1, *ends], [*ends, len(table)], strict=True)
    return pa.concat_tables([table[after + 1 : end] for after, end in spans])


def _count(content: bytes, byte: bytes) -> int:
    """`content.count(byte)`, several times faster."""
    cells = np.frombuffer(content, np.uint8)
    parts = (cells[at : at + (1 << 16)] for at in range(0, len(cells), 1 << 16))
    return sum(int(np.count_nonzero(part == ord(byte))) for part in parts)


def _checked(separator: str) -> str:
    mark = (SEPARATORS | {"\\t": "\t"}).get(separator, separator)
    if not isinstance(mark, str) or len(mark) != 1 or not mark.isascii() or mark in '"\r\n\0':
        raise K2GAError(
            f'separator must be one character, such as ";" or "tab"; not {separator!r}.'
        )
    return mark


def _detect(content: bytes) -> str:
    found = chardet.detect(
        content,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=_SNIFFED_BYTES if content.isascii() else len(content),
        prefer_superset=True,
    )
    if not found["encoding"]:
        raise K2GAError(
            f"The file is not a table: it holds {found['mime_type']}. "
            "K2GA reads CSV, TSV, Excel and Parquet."
        )
    return found["encoding"]


def _as_utf8(content: bytes, encoding: Any) -> bytes:
    try:
        if codecs.lookup(encoding).name in ("ascii", "utf-8", "cp1252") and content.isascii():
            return content
        return content.decode(encoding).removeprefix("\ufeff").encode()
    except (LookupError, TypeError, UnicodeError) as error:
        raise K2GAError(f"The file cannot be read as {encoding}: {error}. Set encoding.") from error
