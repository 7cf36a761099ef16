"""Read text with separators. Arrow or `pieces` reads a regular file; the csv module any other."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any

import chardet
import clevercsv
import pyarrow as pa
import pyarrow.csv

from k2ga_core import limits
from k2ga_core.errors import K2GAError
from k2ga_core.reading.layout import HEAD_ROWS, Layout, check_size
from k2ga_core.reading.scan import ascii_length, count
from k2ga_core.reading.spelling import counted

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
LONG_BYTES = 1 << 24
_SNIFFED_BYTES = 12_000
_ENCODING_BYTES = 1 << 22  # from the first byte that is not ASCII
_LONGEST_LINE = 1 << 24
_BLOCK_BYTES = 1 << 20
_BATCH_CELLS = 200_000


class Delimited:
    """A text file, decoded, with its separator found."""

    def __init__(self, content: memoryview, separator: str | None, encoding: str | None) -> None:
        plain = ascii_length(content)
        self._is_ascii = plain == len(content)
        evidence = _SNIFFED_BYTES if self._is_ascii else plain + _ENCODING_BYTES
        guessed = "" if encoding else _detect(content, evidence)
        self.content = _as_utf8(content, encoding or guessed, self._is_ascii)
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

    def head(self, most: int) -> list[list[str]]:
        rows = []
        for _, row in islice(self._records(), most):
            check_size(0, len(row) - (row[-1:] == [""]))
            rows.append(row)
        return rows

    def body(self, layout: Layout, compact: bool) -> pa.Table:
        """The rows of data, as text, from the first of three readers that can take them."""
        head = list(islice(self._records(), layout.start + HEAD_ROWS))
        width, readers = len(layout.names), []
        if head[-1][0] == len(head):  # so far, each row is a line
            if len(self.content) > min(limits.CELLS, limits.ROWS * width):  # a cell takes a byte
                check_size(self._lines - layout.start - len(layout.skipped), width)
            readers.append(lambda: self._read_regular(layout))
        if len(self.content) > LONG_BYTES and self.separator != " " and head[layout.start :]:
            above = head[layout.start][0] - 1
            readers.insert(0 if compact else 1, lambda: self._read_long(above, width, compact))
        for read in readers:
            with suppress(pa.ArrowInvalid):
                return without_rows(read(), {row - layout.start for row in layout.skipped})
        return self._read_irregular(layout)

    @cached_property
    def _lines(self) -> int:
        end = b"\n" if (ends := count(self.content, b"\n")) else b"\r"
        return (ends or count(self.content, end)) + (self.content[-1:] != end)

    def _read_long(self, lines_above: int, width: int, compact: bool) -> pa.Table:
        from k2ga_core.reading.pieces import read_in_pieces  # a short file does not repay numba

        above = re.match(rb"(?:[^\r\n]*+(?:\r\n?+|\n)){%d}" % lines_above, self.content)
        last = bytes(self.content[-1000:])
        end = len(self.content) - len(last) + len(last.rstrip(b"\r\n"))
        if not above or above.end() >= end:
            raise pa.ArrowInvalid("there are no rows")
        table = read_in_pieces(self.content[above.end() : end], self.separator, width)
        if compact:
            return table
        return table.cast(pa.schema((name, pa.large_string()) for name in table.column_names))

    def _read_regular(self, layout: Layout) -> pa.Table:
        quotes = count(self.content, b'"')
        if self.separator == " ":
            padded = count(self.content, b"  ")
        else:
            padding = f'{self.separator} "'.encode()
            found = quotes and count(self.content, padding)
            padded = found and found > count(self.content, padding + b'"')  # "" is inside a cell
        if padded:
            raise pa.ArrowInvalid("Arrow cannot pass over spaces before a quote or between cells")
        names = [str(i) for i in range(len(layout.names))]
        block = max(_BLOCK_BYTES, len(names) << 13)  # wide tables would make too many pieces
        table = pyarrow.csv.read_csv(
            pa.BufferReader(self.content),
            pyarrow.csv.ReadOptions(column_names=names, skip_rows=layout.start, block_size=block),
            pyarrow.csv.ParseOptions(delimiter=self.separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.large_string()), check_utf8=not self._is_ascii
            ),
            pa.system_memory_pool(),  # Arrow's own is slower to take much fresh memory
        )
        if quotes and len(table) != self._lines - layout.start:
            raise pa.ArrowInvalid("a quote has joined some lines, rightly or not")
        return table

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
            for text in io.TextIOWrapper(pa.BufferReader(self.content), "utf-8", newline=""):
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
        except UnicodeError:
            _decoded(self.content, "utf-8")  # refuses, with the position in the whole file
            raise
        except csv.Error as error:
            raise K2GAError(
                f"Line {line:,} opens a quote that is never properly closed, or has a cell of more "
                f"than {csv.field_size_limit():,} characters. Mend that line."
            ) from error

    def _sniff(self) -> str:
        if declared := re.match(rb'(?i)"?sep=([ -~\t])"?\s', self.content):
            return declared[1].decode()
        lines = bytes(self.content[: _LONGEST_LINE // 16]).splitlines()[:60]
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


def _checked(separator: str) -> str:
    mark = (SEPARATORS | {"\\t": "\t"}).get(separator, separator)
    if not isinstance(mark, str) or len(mark) != 1 or not mark.isascii() or mark in '"\r\n\0':
        raise K2GAError(
            f'separator must be one character, such as ";" or "tab"; not {separator!r}.'
        )
    return mark


def _detect(content: memoryview, evidence: int) -> str:
    found = chardet.detect(
        bytes(content[: evidence + 1]),  # one more shows that the last letter may be cut
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=evidence,
        prefer_superset=True,
    )
    if not found["encoding"]:
        raise K2GAError(
            f"The file is not a table: it holds {found['mime_type']}. "
            "K2GA reads CSV, TSV, Excel and Parquet."
        )
    return found["encoding"]


def _as_utf8(content: memoryview, encoding: str, is_ascii: bool) -> memoryview:
    """What is UTF-8 already is not copied, and is checked as it is parsed."""
    with suppress(LookupError, TypeError):
        name = codecs.lookup(encoding).name
        if name in ("utf-8", "utf-8-sig") or (is_ascii and name in ("ascii", "cp1252")):
            return content[3:] if content[:3] == codecs.BOM_UTF8 else content
    return memoryview(_decoded(content, encoding).removeprefix("\ufeff").encode())


def _decoded(content: memoryview, encoding: str) -> str:
    try:
        return str(content, encoding)
    except (LookupError, TypeError, UnicodeError) as error:
        raise K2GAError(f"The file cannot be read as {encoding}: {error}. Set encoding.") from error
