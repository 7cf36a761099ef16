"""Resampling Alarm beside bnlearn's boot.strength, and how it scales over threads and workers.

python -m benchmarks.resampling [--resamples 200] [--only-threads]

Neither side is timed while it starts, but for K2GA's first run, which starts its processes.
"""

import argparse
import io
import os
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd
from distributed import LocalCluster

import k2ga_core as k2ga
from benchmarks import kit
from k2ga_core.learning.learner import warm_up

CORES = os.cpu_count() or 1
BOOT_STRENGTH = """
library(bnlearn)
given <- commandArgs(trailingOnly = TRUE)
rows <- read.csv(given[1], colClasses = "factor", na.strings = character())
workers <- parallel::makeForkCluster(as.integer(given[3]))
search <- list(score = "bde", iss = 1, maxp = 8)
took <- system.time(arcs <- boot.strength(
  rows, cluster = workers, R = as.integer(given[2]), algorithm = "hc", algorithm.args = search))
parallel::stopCluster(workers)
write.csv(data.frame(source = arcs$from, target = arcs$to, strength = arcs$strength,
                     seconds = took[["elapsed"]]), row.names = FALSE)
"""

Timing = tuple[str, float, pd.DataFrame]


def bnlearn(table: pd.DataFrame, resamples: int) -> Iterator[Timing]:
    if kit.RSCRIPT:
        with tempfile.TemporaryDirectory() as folder:
            table.to_csv(rows := Path(folder, "table.csv"), index=False)
            (script := Path(folder, "boot.R")).write_text(BOOT_STRENGTH)
            command = map(str, [kit.RSCRIPT, script, rows, resamples, CORES])
            edges = pd.read_csv(io.BytesIO(subprocess.check_output(list(command))))
        yield f"bnlearn, {CORES} processes", edges["seconds"][0], edges


def ours(table: pd.DataFrame, resamples: int, dask: bool) -> Iterator[Timing]:
    counts = sorted({CORES, *(2**power for power in range(CORES.bit_length()))}, reverse=True)
    for count, note in [(CORES, ", first run"), *((count, "") for count in counts)]:
        seconds, found = kit.timed(partial(k2ga.bootstrap, table, resamples, threads=count))
        yield f"K2GA, threads: {count}{note}", seconds, found.edges
    for count in counts if dask else ():
        loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
        with (
            LocalCluster(n_workers=count, threads_per_worker=1, **loopback) as cluster,
            cluster.get_client() as client,
        ):
            client.run(warm_up)
            run = partial(k2ga.bootstrap, table, resamples, client.get_executor())
            seconds, found = kit.timed(run)
        yield f"K2GA, Dask workers: {count}", seconds, found.edges


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--resamples", type=int, default=200)
    parser.add_argument("--only-threads", action="store_true")
    options = parser.parse_args()
    resamples, everything = options.resamples, not options.only_threads
    warm_up()
    table, truth = kit.table("alarm"), set(map(frozenset, kit.truth("alarm").graph.edges))
    rows = []
    peers = bnlearn(table, resamples) if everything else ()
    for name, seconds, edges in [*peers, *ours(table, resamples, everything)]:
        strong = set(
            map(frozenset, edges[edges["strength"] > 0.5][["source", "target"]].to_numpy())
        )
        rows.append(
            {
                f"{resamples} resamples of Alarm": name,
                "seconds": float(seconds),
                f"true connections over 0.5, of {len(truth)}": len(strong & truth),
                "false ones": len(strong - truth),
            }
        )
    print(kit.markdown(rows))


if __name__ == "__main__":
    main()
