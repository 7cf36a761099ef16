"""Get a file's bytes, out of an archive if need be, and never more of them than the limit."""

import bz2
import gzip
import io
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from k2ga_core import limits
from k2ga_core.errors import K2GAError
from k2ga_core.reading.spelling import quoted

type Source = str | os.PathLike[str] | bytes | IO[bytes]

CHUNK = 1 << 24
_HELD_ON_TRUST = 1 << 28  # an archive that unpacks to more is measured before it is held
_DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_OPENERS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}


def load(source: Source) -> bytes:
    """The content of a path, bytes or an open file."""
    content = _read(source)
    check_bytes(len(content))
    try:
        for magic, opener in _OPENERS.items():
            if re.match(magic, content):
                return _unpack(opener, content)
        return _unzip(content) if content[:4] == b"PK\3\4" else content
    except _DAMAGE as error:
        raise K2GAError(
            f"The file is damaged or locked, and cannot be unpacked: {error}"
        ) from error


def check_bytes(size: int) -> None:
    if size > limits.FILE_BYTES:
        raise K2GAError(
            f"The file holds more than {limits.FILE_BYTES / 1024**3:g} GB once unpacked, which is "
            "the limit. Use a part of it."
        )


def _read(source: Source) -> bytes:
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    if hasattr(source, "read"):
        content = source.read()
        return content.encode() if isinstance(content, str) else content
    if not isinstance(source, str | os.PathLike):
        raise K2GAError(f"A table is a DataFrame, a path or a file; not {type(source).__name__}.")
    try:
        path = Path(source).expanduser()
        check_bytes(size := path.stat().st_size)
        with path.open("rb") as file:
            content = file.read(-1 if path.is_file() else limits.FILE_BYTES + 1)
    except OSError as error:
        raise K2GAError(f'Could not read "{source}": {error.strerror}.') from error
    if len(content) < size:
        raise K2GAError(f'"{source}" was cut short while it was being read. Try again.')
    return content


def _unpack(opener: Callable[..., Any], packed: bytes) -> bytes:
    with opener(io.BytesIO(packed)) as stream:
        content = stream.read(min(_HELD_ON_TRUST, limits.FILE_BYTES))
        size = len(content)
        while chunk := stream.read(CHUNK):
            size += len(chunk)
            check_bytes(size)
        if size > len(content):
            stream.seek(0)
            content = stream.read(size)
    return content


def _unzip(content: bytes) -> bytes:
    """The one file in a zip archive. A workbook is a zip too, and is left as it is."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()))
        names = [name for name in archive.namelist() if not re.search(r"/$|^__MACOSX", name)]
        if any(name.startswith("xl/") or name == "content.xml" for name in names):
            return content
        if len(names) != 1:
            raise K2GAError(f"The archive must hold one table, but has {quoted(names) or 'none'}.")
        with archive.open(names[0]) as member:
            return member.read(archive.getinfo(names[0]).file_size)
