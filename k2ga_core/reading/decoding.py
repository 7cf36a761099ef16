"""Turn a text file's bytes into UTF-8."""

import re

import chardet

from k2ga_core.errors import K2GAError

_PLAIN_BYTES = 12_000  # enough to tell ASCII text from what is not text
_EVIDENCE_BYTES = 1 << 22  # from the first byte that is not ASCII


def as_utf8(content: bytes, encoding: str | None) -> tuple[bytes, list[str]]:
    """The text with no byte order mark, and a note if its encoding is a guess that can be wrong."""
    plain = content.isascii()
    name = encoding or _detect(content, plain)
    if plain and not encoding and not name.lower().startswith("utf"):
        return content, []
    try:
        text = content.decode(name).removeprefix("\ufeff").encode()
    except (LookupError, TypeError, UnicodeError) as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        where = f"Line {line:,}" if isinstance(error, UnicodeError) else "The file"
        raise K2GAError(f"{where} cannot be read as {name}. Set another encoding.") from error
    sure = encoding or name.lower().startswith("utf")
    return text, [] if sure else [f"Read as {name}; if letters look wrong, set the encoding."]


def _detect(content: bytes, plain: bool) -> str:
    first = None if plain else re.search(rb"[\x80-\xff]", content)
    evidence = first.start() + _EVIDENCE_BYTES if first else _PLAIN_BYTES
    found = chardet.detect(
        content[: evidence + 1],  # one more shows that the last letter may be cut
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=evidence,
        prefer_superset=True,
    )
    if not found["encoding"]:
        raise K2GAError(
            f"The file is not a table: it holds {found['mime_type']}. "
            "K2GA reads CSV, Excel, Parquet, SPSS, Stata, SAS, ARFF and JSON lines."
        )
    return found["encoding"]
