"""Search a file's bytes, a block at a time: several times faster than the methods of `bytes`."""

from collections.abc import Iterator

import numpy as np

_BLOCK = 1 << 18  # stays in the processor's cache


def count(content: memoryview, pattern: bytes) -> int:
    """How often a short pattern occurs, overlaps included. The last byte should be its rarest."""
    total, before = 0, len(pattern) - 1
    for _, block in _blocks(content, before):
        found = block[before:] == pattern[-1]
        if found.any():
            for place, byte in enumerate(pattern[:-1]):
                found &= block[place : place - before] == byte
            total += int(np.count_nonzero(found))
    return total


def ascii_length(content: memoryview) -> int:
    """How many bytes come before the first that is not ASCII."""
    for start, block in _blocks(content, 0):
        if block.max() > 127:
            return start + int((block > 127).argmax())
    return len(content)


def _blocks(content: memoryview, overlap: int) -> Iterator[tuple[int, np.ndarray]]:
    whole = np.frombuffer(content, np.uint8)
    return ((at, whole[at : at + _BLOCK + overlap]) for at in range(0, len(whole), _BLOCK))
