"""A cache of rows of numbers, of a fixed size, that all threads share without a lock.

A row is stored with a checksum, so a reader that meets a half-written row just misses. When the
cache is full, a clock hand evicts the rows that were not read since it last came by.
"""

import mmap
from typing import NamedTuple

import numpy as np

from k2ga_core.compute.kernels import inline, inner
from k2ga_core.compute.machine import take_number

_BUCKET = 4
_STRIDE = 0x2545F4914F6CDD1D
_KEY, _CHECKSUM, _READ, _HEADER = range(4)


class Cache(NamedTuple):
    buckets: np.ndarray  # a key's bucket -> the numbers of its rows
    rows: np.ndarray  # a header, then the values
    hand: np.ndarray


def make_cache(width: int, most_rows: int, most_bytes: int) -> Cache:
    """An empty cache. Memory is taken from the system only as rows are written."""
    size = max(2, min(most_rows, most_bytes // (8 * (width + _HEADER))))
    # `np.zeros` would write every page of a block that it reuses.
    pages = mmap.mmap(-1, 8 * size * (width + _HEADER), access=mmap.ACCESS_COPY)
    return Cache(
        np.zeros((size // 2, _BUCKET), np.int32),
        np.frombuffer(pages, np.int64).reshape(size, -1),
        np.zeros(1, np.int64),
    )


@inline
def scramble(value: int) -> np.int64:
    """The splitmix64 hash, as a number of 63 bits."""
    bits = np.uint64(value) + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(1))


@inline
def set_key(columns: np.ndarray, tag: int) -> int:
    """A key for a set of columns, in any order, and a tag of zero or more."""
    key = scramble(-1 - tag)
    for i in range(len(columns)):
        key ^= scramble(np.int64(columns[i]))
    return key


@inline
def _checksum(key: int, values: np.ndarray) -> int:
    """Each value is hashed with its place, so the errors of a torn row cannot cancel."""
    total = key
    for i in range(len(values)):
        total += scramble(values[i] + (i + 1) * _STRIDE)
    return total


@inner
def fetch(cache: Cache, key: int, values: np.ndarray) -> bool:
    """Copy the key's row into `values`, and say whether it was there."""
    bucket = cache.buckets[key % len(cache.buckets)]
    for way in range(_BUCKET):
        row = cache.rows[bucket[way]]
        if row[_KEY] == key:
            for i in range(len(values)):
                values[i] = row[_HEADER + i]
            row[_READ] = 1
            return row[_CHECKSUM] == _checksum(key, values)
    return False


@inner
def store(cache: Cache, key: int, values: np.ndarray) -> None:
    number = take_number(cache.hand) % len(cache.rows)
    while cache.rows[number, _READ]:
        cache.rows[number, _READ] = 0
        number = take_number(cache.hand) % len(cache.rows)
    row = cache.rows[number]
    for i in range(len(values)):
        row[_HEADER + i] = values[i]
    row[_KEY], row[_CHECKSUM] = key, _checksum(key, values)
    home = key % len(cache.buckets)
    taken = number % _BUCKET
    for way in range(_BUCKET):
        held = cache.buckets[home, way]
        if held == 0 or cache.rows[held, _KEY] % len(cache.buckets) != home:
            taken = way
        elif cache.rows[held, _KEY] == key:
            taken = way
            break
    cache.buckets[home, taken] = number
