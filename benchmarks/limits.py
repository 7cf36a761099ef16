"""Each limit, just below and just above, under a cap on memory and time.

    python -m benchmarks.limits [CASE 0|1]

Each case runs in a process of its own, and searches for at most ten seconds. Given a case, only
that one runs, below (0) or above (1) its limit, with no cap.
"""

import gzip
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psutil

import k2ga_core as k2ga
from benchmarks import kit
from k2ga_core import limits
from k2ga_core.learning.learner import warm_up

MOST_BYTES, MOST_SECONDS = 12 * 1024**3, 180
CASES = ("file", "rows", "columns", "cells", "states", "probability table")


def chain(rows: int, arity: list[int]) -> pd.DataFrame:
    """Each column copies the one before it in about half of the rows."""
    rng, columns, last = np.random.default_rng(0), {}, np.zeros(rows, np.uint8)
    for x, states in enumerate(arity):
        fresh = rng.integers(states, size=rows, dtype=np.uint8)
        last = np.where(rng.integers(2, size=rows, dtype=bool), last % states, fresh)
        columns[f"c{x}"] = pd.Categorical.from_codes(last, range(states))
    return pd.DataFrame(columns, copy=False)


def packed_file(folder: str, over: int) -> Path:
    """Rows of 128 bytes, gzipped, to a megabyte under or over the limit."""
    path, words = Path(folder, "table.csv.gz"), [letter * 31 for letter in "abc"]
    picks = np.random.default_rng(0).choice(words, (8192, 4))
    megabyte = "".join(",".join(row) + "\n" for row in picks).encode()
    copies = limits.FILE_BYTES // len(megabyte) - 1 + 2 * over
    path.write_bytes(gzip.compress(b"w,x,y,z\n") + gzip.compress(megabyte) * copies)
    return path


def make(case: str, over: int, folder: str) -> tuple[Any, dict[str, Any]]:
    match case:
        case "file":
            return packed_file(folder, over), {}
        case "rows":
            return chain(limits.ROWS + over, [3] * 4), {}
        case "columns":
            return chain(1000, [3] * (limits.COLUMNS + over)), {}
        case "cells":
            return chain(limits.CELLS // 50 + over, [3] * 50), {}
        case "states":
            return chain(50_000, [limits.STATES + over] * 5), {}
    return chain(50_000, [250, 200, 200 + over]), {"required_edges": [("c0", "c2"), ("c1", "c2")]}


def attempt(case: str, over: int) -> None:
    warm_up()
    with tempfile.TemporaryDirectory() as folder:
        table, options = make(case, over, folder)
        start = time.perf_counter()
        try:
            result = k2ga.learn(table, time_limit=10, **options)
            outcome = f"{len(result.edges):,} edges ({result.stop_reason})"
        except k2ga.K2GAError as refusal:
            outcome = f"refused: {refusal}"
        print(json.dumps({"seconds": time.perf_counter() - start, "outcome": outcome}))


def capped(case: str, over: int) -> dict[str, Any]:
    command = [sys.executable, "-m", "benchmarks.limits", case, str(over)]
    process, start, peak = psutil.Popen(command, stdout=subprocess.PIPE), time.monotonic(), 0
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        if peak > MOST_BYTES or time.monotonic() - start > MOST_SECONDS:
            process.kill()
        time.sleep(0.02)
    printed = json.loads(process.stdout.read() or '{"outcome": "FAILED, or passed a cap"}')
    return {"limit": case, "side": "above" if over else "below", "peak MB": peak >> 20} | printed


if __name__ == "__main__":
    if sys.argv[1:]:
        attempt(sys.argv[1], int(sys.argv[2]))
    else:
        print(kit.markdown(capped(case, over) for case in CASES for over in (0, 1)))
