"""Patterns across columns that mislead a network: repeated columns, and skipped questions."""

from typing import NamedTuple

import numpy as np

from k2ga_core.data.schema import GAP, Schema

_SAMPLE = 4_096  # rows on which a pattern is first looked for
_WINDOW = 3_000  # states of earlier columns with which a column is compared
_LEAST_ROWS = 10


class SkippedBlock(NamedTuple):
    """The rows in which `column` is `state` leave the `blanks` columns empty."""

    column: str
    state: str
    rows: int
    blanks: list[str]

    def other_answers(self, schema: Schema, values: list[str]) -> list[str]:
        """Those of the column's values that a filter keeps, to leave these rows out."""
        column = schema.columns[self.column]
        skipping, codes = column.states.index(self.state), column.look_up(values)
        return [value for value, code in zip(values, codes, strict=True) if code != skipping]


def repeats(codes: np.ndarray, schema: Schema) -> dict[str, str]:
    """A note for each column that nearly repeats an earlier one, whole or in one state."""
    return _shared_states(codes, schema) | _near_copies(codes, schema) if len(codes) else {}


def skipped_blocks(codes: np.ndarray, schema: Schema) -> list[SkippedBlock]:
    """Answers after which two or more other columns are blank, the largest block first."""
    columns = list(schema.columns.values())
    sample = _sample(codes)
    blank = _bits(sample == np.array([column.blank for column in columns], np.uint8)[:, None])
    gappy = np.flatnonzero(_count(blank) >= _LEAST_ROWS)
    if len(gappy) < 2:
        return []
    blank, found = blank[gappy], []
    blanks = _count(blank)
    for i, column in enumerate(columns):
        states = _state_bits(sample[i], len(column.states))
        sizes = _count(states)
        for code in np.flatnonzero((sizes >= _LEAST_ROWS) & (sizes <= blanks.max() / 0.98)):
            inside, others = _count(blank & states[code]), sample.shape[1] - sizes[code]
            explained = gappy[(inside >= 0.98 * sizes[code]) & (blanks - inside < others / 2)]
            if len(explained) >= 2 and code != column.blank and not column.bin_codes:
                rows = int((codes[i] == code).sum())
                names = [schema.names[j] for j in explained]
                found.append(SkippedBlock(column.name, column.states[code], rows, names))
    blocks: list[SkippedBlock] = []
    for block in sorted(found, key=lambda block: -block.rows * len(block.blanks)):
        if not any(set(block.blanks) <= set(b.blanks) and block.column != b.column for b in blocks):
            blocks.append(block)
    return blocks


def _near_copies(codes: np.ndarray, schema: Schema) -> dict[str, str]:
    """Pairs in which one column removes 95% of the errors made in guessing the other."""
    arity, notes = schema.arity, {}
    bits = np.concatenate([*map(_state_bits, _sample(codes), arity, strict=False)])
    starts = np.append(0, np.cumsum(arity))
    for i in range(1, len(arity)):
        first = int(np.searchsorted(starts, starts[i] - _WINDOW))
        earlier, groups = bits[starts[first] : starts[i]], starts[first:i] - starts[first]
        joint = np.array([_count(earlier & state) for state in bits[starts[i] : starts[i + 1]]])
        mine = np.add.reduceat(joint, groups, axis=1)
        rows = mine.sum(0)
        guesses = [
            (np.add.reduceat(joint.max(0), groups), mine.max(0)),
            (
                np.maximum.reduceat(joint, groups, axis=1).sum(0),
                np.maximum.reduceat(joint.sum(0), groups),
            ),
        ]
        saved = np.max(
            [(right - blind) / np.maximum(rows - blind, _LEAST_ROWS) for right, blind in guesses], 0
        )
        saved[rows < 5 * np.maximum(arity[first:i], arity[i])] = 0
        if saved.max() >= 0.95:
            notes[schema.names[i]] = f'Nearly repeats "{schema.names[first + saved.argmax()]}".'
    return notes


def _shared_states(codes: np.ndarray, schema: Schema) -> dict[str, str]:
    """States that hold on exactly the same rows, found by a random signature of those rows."""
    sample = _sample(codes, 16 * _SAMPLE)
    weights = np.random.default_rng(0).random(sample.shape[1])
    least = max(_LEAST_ROWS, 0.02 * sample.shape[1])
    seen: dict[float, tuple[str, str]] = {}
    notes = {}
    for row, column in zip(sample, schema.columns.values(), strict=True):
        sizes, signatures = np.bincount(row, minlength=GAP), np.bincount(row, weights, GAP)
        for code, state in enumerate(column.states):
            if least <= sizes[code] <= len(row) - least and code != column.blank:
                name, twin = seen.setdefault(signatures[code], (column.name, state))
                if name != column.name:
                    notes[column.name] = (
                        f'Repeats "{name}": it is "{state}" just where that is "{twin}".'
                    )
    return notes


def _sample(codes: np.ndarray, size: int = _SAMPLE) -> np.ndarray:
    if codes.shape[1] <= size:
        return codes
    return codes[:, np.sort(np.random.default_rng(0).choice(codes.shape[1], size, replace=False))]


def _state_bits(codes: np.ndarray, arity: int) -> np.ndarray:
    return _bits(codes == np.arange(arity, dtype=np.uint8)[:, None])


def _bits(flags: np.ndarray) -> np.ndarray:
    packed = np.zeros((len(flags), -(-flags.shape[1] // 64) * 8), np.uint8)
    packed[:, : -(-flags.shape[1] // 8)] = np.packbits(flags, axis=1)
    return packed.view(np.uint64)


def _count(bits: np.ndarray) -> np.ndarray:
    return np.bitwise_count(bits).sum(-1, dtype=np.int64)
