"""Reading and preparing a large CSV, beside `pandas.read_csv`.

    python -m benchmarks.reading [ROWS [RUNS]]

Each figure is the median of fresh processes, taken in turn with the other reader's. Start-up, which
is imports and chardet's models, is timed apart. Then DataFrames of floats are prepared.
"""

import json
import subprocess
import sys
import tempfile
import timeit
import tracemalloc
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks import kit
from k2ga_core.data import prepare
from k2ga_core.settings import Settings
from sample_data import SAMPLES

MEASURE = """
import gc, json, re, sys, time
from pathlib import Path
import pandas

began = time.perf_counter()
from k2ga_core.data import prepare, read_table
from k2ga_core.settings import Settings

prepare(read_table(b"a,b\\nx,y\\ny,x\\n"), Settings())
gc.collect()  # or the imports' turn would fall on whichever reader makes more objects
start = time.perf_counter()
if sys.argv[1] == "pandas":
    table = pandas.read_csv(sys.argv[2])
else:
    table = read_table(sys.argv[2], compact=True)
read = time.perf_counter() - start
kept = sys.argv[1] == "pandas" or prepare(table, Settings())
seconds = time.perf_counter() - start
peak = re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1]
print(json.dumps([read, seconds, int(peak) / 1024, start - began]))
"""


def tables(rows: int) -> Iterator[tuple[str, pd.DataFrame]]:
    random = np.random.default_rng(0)
    alarm = pd.read_csv(SAMPLES["Alarm"].path, dtype="category")
    alarm = alarm.iloc[random.integers(len(alarm), size=rows)].reset_index(drop=True)
    yield "Alarm, state names", alarm
    yield "Alarm, states s0, s1, …", kit.table("alarm", rows)
    numbers = pd.DataFrame(random.lognormal(3, 1, alarm.shape).round(4)).add_prefix("x")
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(1500, size=rows), "D")
    mixed = pd.concat([alarm.iloc[:, :25], numbers.iloc[:, :10].round(2)], axis=1)
    yield "25 categories, 10 decimals, an id, a date", mixed.assign(id=range(rows), day=days.date)
    yield "37 decimals", numbers
    yield "37 decimals of 17 digits", pd.DataFrame(random.normal(size=alarm.shape)).add_prefix("x")


def measure(path: Path, runs: int) -> np.ndarray:
    """By reader: seconds to read, seconds in all, peak MB and seconds of start-up."""

    def once(reader: str) -> list[float]:
        return json.loads(subprocess.check_output([sys.executable, "-c", MEASURE, reader, path]))

    return np.median([[*map(once, ("pandas", "k2ga"))] for _ in range(runs)], axis=0)


def floats(rows: int, columns: int) -> dict[str, object]:
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, columns))).add_prefix("x")
    seconds = min(timeit.repeat(lambda: prepare(table, Settings()), number=1, repeat=3))
    tracemalloc.start()
    prepare(table, Settings())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return {
        "DataFrame of floats": f"{rows:,} by {columns}",
        "table, MB": rows * columns * 8 / 1e6,
        "prepare, s": seconds,
        "extra memory, MB": peak / 1e6,
    }


def main(rows: int = 1_000_000, runs: int = 5) -> None:
    lines = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for name, table in tables(rows):
            unquoted = pyarrow.csv.WriteOptions(quoting_style="none", quoting_header="none")
            pyarrow.csv.write_csv(pa.Table.from_pandas(table), path, unquoted)
            (theirs, *_), (read, ours, peak, start_up) = measure(path, runs)
            lines.append(
                {
                    f"{rows:,} rows by 37": name,
                    "file, MB": path.stat().st_size / 1e6,
                    "read_csv, s": theirs,
                    "read, s": read,
                    "read and prepare, s": ours,
                    "ratio": ours / theirs,
                    "peak, MB": peak,
                    "start-up, s": start_up,
                }
            )
    print(kit.markdown(lines), kit.markdown([floats(5000, 37), floats(rows, 40)]), sep="\n\n")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
