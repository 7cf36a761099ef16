"""Questions about an Arrow array of text that its buffers answer faster than its cells do."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def starts(texts: pa.Array) -> np.ndarray:
    """Where each text starts among the bytes, and where the last one ends."""
    kind = np.int64 if texts.type == pa.large_string() else np.int32
    return np.frombuffer(texts.buffers()[1], kind)[texts.offset :][: len(texts) + 1]


def all_bytes(texts: pa.Array) -> np.ndarray:
    """The bytes of the texts, after those of any that were sliced off before them."""
    return np.frombuffer(texts.buffers()[2] or b"", np.uint8)[: starts(texts)[-1]]


def are_empty(texts: pa.Array) -> np.ndarray:
    bounds = starts(texts)
    return bounds[1:] == bounds[:-1]


def trimmed(texts: pa.Array) -> pa.Array:
    """The texts without spaces around them. Most columns hold no space, and need no copy."""
    # As signed bytes, all that is not ASCII lies below a space too.
    least = all_bytes(texts).view(np.int8).min(initial=127)
    return texts if least > ord(" ") else pc.utf8_trim_whitespace(texts)
