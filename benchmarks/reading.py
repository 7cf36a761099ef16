"""Reading and preparing a large CSV, beside `pandas.read_csv`: python -m benchmarks.reading [ROWS]

Each figure is the median of three fresh processes, imports aside. `learn(path)` takes the first
route. The page and the command line keep the table as text, which is the second.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks import kit
from sample_data import SAMPLES

MEASURE = """
import json, re, sys, time
from pathlib import Path
import pandas
from k2ga_core.data import delimited, prepare, read_table, workbook
from k2ga_core.settings import Settings

start = time.perf_counter()
kept = {
    "pandas": pandas.read_csv,
    "path": lambda path: prepare(path, Settings()),
    "text": lambda path: prepare(read_table(path), Settings()),
}[sys.argv[1]](sys.argv[2])
seconds = time.perf_counter() - start
peak = re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1]
print(json.dumps([seconds, int(peak) / 1024]))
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


def measure(reader: str, path: Path) -> list[float]:
    command = [sys.executable, "-c", MEASURE, reader, str(path)]
    runs = [json.loads(subprocess.check_output(command)) for _ in range(3)]
    return [median(figures) for figures in zip(*runs, strict=True)]


def main(rows: int = 1_000_000) -> None:
    lines = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for name, table in tables(rows):
            unquoted = pyarrow.csv.WriteOptions(quoting_style="none", quoting_header="none")
            pyarrow.csv.write_csv(pa.Table.from_pandas(table), path, unquoted)
            (theirs, _), (ours, peak) = measure("pandas", path), measure("path", path)
            through_text, text_peak = measure("text", path)
            lines.append(
                {
                    f"{rows:,} rows by 37": name,
                    "file, MB": path.stat().st_size / 1e6,
                    "read_csv, s": theirs,
                    "read and prepare, s": ours,
                    "ratio": ours / theirs,
                    "peak, MB": peak,
                    "through read_table, s": through_text,
                    "its peak, MB": text_peak,
                }
            )
    print(kit.markdown(lines))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
