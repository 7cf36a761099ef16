"""Read a Parquet file as text, once its declared size has been checked."""

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from k2ga_core.errors import K2GAError
from k2ga_core.reading.layout import check_size
from k2ga_core.reading.spelling import cell_text
from k2ga_core.reading.unpack import check_bytes


def read_parquet(content: bytes) -> pa.Table:
    try:
        about = pyarrow.parquet.read_metadata(pa.BufferReader(content))
        groups = [about.row_group(i) for i in range(about.num_row_groups)]
        check_size(sum(group.num_rows for group in groups), about.num_columns)
        check_bytes(sum(group.total_byte_size for group in groups))
        # As dictionaries, repeated long texts can be measured before they are spelt out.
        names = about.schema.to_arrow_schema().names
        table = pyarrow.parquet.ParquetFile(pa.BufferReader(content), read_dictionary=names).read()
        check_bytes(sum(_spelt_size(chunk) for column in table.columns for chunk in column.chunks))
        kept = [i for i, name in enumerate(names) if not name.startswith("__index_level_")]
        return pa.table([_as_text(table[i]) for i in kept], [names[i] for i in kept])
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise K2GAError(f"The Parquet file cannot be read: {error}") from error


def _spelt_size(chunk: pa.Array) -> int:
    if not pa.types.is_dictionary(chunk.type):
        return chunk.nbytes
    lengths = pc.binary_length(_as_text(chunk.dictionary))
    return pc.sum(lengths.take(chunk.indices)).as_py() or 0


def _as_text(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    try:
        return pc.cast(column, pa.large_string()).fill_null("")
    except pa.ArrowNotImplementedError, pa.ArrowInvalid:  # lists, records and raw bytes
        return pa.array(map(cell_text, column.to_pylist()), pa.large_string())
