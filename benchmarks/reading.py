"""Reading and preparing a large CSV, beside `pandas.read_csv`: python -m benchmarks.reading [ROWS]

Each figure is the median of seven fresh processes, taken in turn with the other readers'. Start-up
is timed apart: imports, numba's own start, and chardet's models.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks import kit
from sample_data import SAMPLES

RUNS = 7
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
kept = {
    "pandas": pandas.read_csv,
    "path": lambda path: prepare(path, Settings()),
    "text": lambda path: prepare(read_table(path), Settings()),
}[sys.argv[1]](sys.argv[2])
seconds = time.perf_counter() - start
peak = re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1]
print(json.dumps([seconds, int(peak) / 1024, start - began]))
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


def measure(path: Path) -> np.ndarray:
    """By reader: seconds, peak MB and seconds of start-up."""

    def once(reader: str) -> list[float]:
        return json.loads(subprocess.check_output([sys.executable, "-c", MEASURE, reader, path]))

    return np.median([[*map(once, ("pandas", "path", "text"))] for _ in range(RUNS)], axis=0)


def main(rows: int = 1_000_000) -> None:
    lines = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for name, table in tables(rows):
            unquoted = pyarrow.csv.WriteOptions(quoting_style="none", quoting_header="none")
            pyarrow.csv.write_csv(pa.Table.from_pandas(table), path, unquoted)
            (theirs, *_), (ours, peak, start_up), (as_text, text_peak, _) = measure(path)
            lines.append(
                {
                    f"{rows:,} rows by 37": name,
                    "file, MB": path.stat().st_size / 1e6,
                    "read_csv, s": theirs,
                    "read and prepare, s": ours,
                    "ratio": ours / theirs,
                    "peak, MB": peak,
                    "start-up, s": start_up,
                    "as plain text, s": as_text,
                    "its peak, MB": text_peak,
                }
            )
    print(kit.markdown(lines))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
