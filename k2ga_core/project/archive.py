"""The zip of JSON and Parquet members, held to the limit on unpacked size both ways."""

import json
import zipfile
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from k2ga_core import limits
from k2ga_core.errors import K2GAError

JSON_GROWTH = 16  # a byte of JSON becomes about this many in memory


class TooLarge(K2GAError):
    """The project passes the limit once unpacked."""


class Archive:
    """Each member is charged before it is unpacked. Whatever can be written can also be read."""

    def __init__(self, stream: IO[bytes], *, writing: bool) -> None:
        self._zip = zipfile.ZipFile(stream, "w" if writing else "r")
        self._unread = set(self._zip.namelist())
        self._packed = self._unpacked = 0

    def __enter__(self) -> Archive:
        return self

    def __exit__(self, *_: object) -> None:
        self._zip.close()

    def __contains__(self, name: str) -> bool:
        return name in self._unread

    def write_json(self, name: str, document: Any) -> None:
        self._write(name, json.dumps(document, allow_nan=False).encode(), JSON_GROWTH)

    def read_json(self, name: str) -> Any:
        return json.loads(self._read(name, JSON_GROWTH))

    def write_table(self, name: str, table: pa.Table, *, deflate: bool = True) -> None:
        self._charge(unpacked=_fixed_bytes(table.schema, table.num_rows))
        self._charge(unpacked=sum(map(_text_bytes, table.columns)))
        sink = pa.BufferOutputStream()
        # The zip does the compressing: its sizes can be enforced, and Parquet's own cannot.
        pq.write_table(table, sink, compression="none", write_statistics=False)
        self._write(name, sink.getvalue().to_pybytes(), deflate=deflate)

    def read_table(self, name: str) -> pa.Table:
        content = pa.py_buffer(self._read(name))
        outline = pq.ParquetFile(content)
        schema, metadata = outline.schema_arrow, outline.metadata
        if not all(map(is_flat, schema.types)):
            raise ValueError(f"{name} has a nested column")
        rows = 0
        for group in map(metadata.row_group, range(metadata.num_row_groups)):
            chunks = list(map(group.column, range(group.num_columns)))
            if any(chunk.compression != "UNCOMPRESSED" for chunk in chunks):
                raise ValueError(f"{name} has a compressed column")
            rows += max(0, group.num_rows, *(chunk.num_values for chunk in chunks))
        self._charge(unpacked=_fixed_bytes(schema, max(rows, metadata.num_rows)))
        # Text is first read as a dictionary, so that one long value repeated costs nothing yet.
        texts = [field.name for field in schema if _is_text(field.type)]
        table = pq.ParquetFile(content, read_dictionary=texts).read()
        table.validate(full=True)
        self._charge(unpacked=sum(map(_text_bytes, table.columns)))
        return table.cast(schema)

    def _write(self, name: str, content: bytes, growth: int = 1, deflate: bool = True) -> None:
        self._charge(packed=len(content) * growth)
        method = zipfile.ZIP_DEFLATED if deflate else zipfile.ZIP_STORED
        self._zip.writestr(zipfile.ZipInfo(name), content, method, compresslevel=1)

    def _read(self, name: str, growth: int = 1) -> bytes:
        self._unread.remove(name)
        member = self._zip.getinfo(name)
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError(f"{name} is packed in an unknown way")
        self._charge(packed=member.file_size * growth)
        with self._zip.open(member) as stream:
            return stream.read(member.file_size + 1)  # a bare read() would inflate all there is

    def _charge(self, packed: int = 0, unpacked: int = 0) -> None:
        self._packed += packed
        self._unpacked += unpacked
        if max(self._packed, self._unpacked) > limits.FILE_BYTES:
            raise TooLarge(
                f"The project holds more than {limits.FILE_BYTES / 1024**3:g} GB once unpacked, "
                "which is the limit. Keep fewer rows, columns or runs in one project."
            )


def is_flat(kind: pa.DataType) -> bool:
    """Whether a column of this type can be stored as it is."""
    return _is_text(kind) or pa.types.is_primitive(kind) or pa.types.is_decimal(kind)


def _is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string())


def _fixed_bytes(schema: pa.Schema, rows: int) -> int:
    """A byte for each cell of text, as in a CSV, and the width of every other cell."""
    return rows * sum(1 if _is_text(kind) else max(kind.bit_width // 8, 1) for kind in schema.types)


def _text_bytes(column: pa.ChunkedArray) -> int:
    if pa.types.is_dictionary(column.type):
        lengths = [pc.binary_length(part.dictionary).take(part.indices) for part in column.chunks]
    else:
        lengths = [pc.binary_length(column)] if _is_text(column.type) else []
    return sum(pc.sum(part).as_py() or 0 for part in lengths)
