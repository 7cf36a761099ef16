"""Are firm arrows right, and do edge chances come true as often as they say?

    python -m benchmarks.chances [SEED]

Nine known networks, at 500 and at 5,000 rows, are learned with no option set.
"""

import sys
import time
from collections.abc import Iterator
from typing import Any

import pandas as pd

import k2ga_core as k2ga
from benchmarks import kit

NETWORKS = "asia child alarm insurance hailfinder hepar2 win95pts andes pigs".split()  # noqa: SIM905
BANDS = [0, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 1]


def judged(name: str, rows: int, seed: int) -> tuple[pd.DataFrame, float]:
    """A run's edge chances beside the truth, and their cost as a share of the run's own."""
    table, truth = kit.table(name, rows, seed), kit.truth(name).graph
    start = time.process_time()
    result = k2ga.learn(table, threads=1)
    learned = time.process_time()
    chances = result.edge_chances
    share = (time.process_time() - learned) / (learned - start)
    lines, graph = [], result.annotated_graph
    for a, b, strength, direction in chances.itertuples(index=False):
        drawn = (a, b) if graph.has_edge(a, b) else (b, a)
        about = graph.edges.get(drawn, {})
        lines.append(
            {"network": name, "rows": rows, "edge": drawn}
            | {"strength": strength, "joined": truth.has_edge(a, b) or truth.has_edge(b, a)}
            | {"direction": direction, "ahead": truth.has_edge(a, b)}
            | {key: about.get(key, False) for key in ("compelled", "firm")}
            | {"right": truth.has_edge(*drawn), "backwards": truth.has_edge(*drawn[::-1])}
        )
    return pd.DataFrame(lines), share


def arrows(name: str, lines: pd.DataFrame) -> dict[str, Any]:
    settled, firm = lines[lines["compelled"]], lines[lines["firm"]]
    return {
        "runs": name,
        "settled": len(settled),
        "backwards": settled["backwards"].mean(),
        "firm": len(firm),
        "firm and backwards": firm["backwards"].mean(),
        "right arrows kept": firm["right"].sum() / settled["right"].sum(),
    }


def calibration(lines: pd.DataFrame, claim: str, fact: str) -> Iterator[dict[str, Any]]:
    for band, some in lines.groupby(pd.cut(lines[claim], BANDS)):
        said, true = some[claim].mean(), some[fact].mean()
        yield {claim: str(band), "pairs": len(some), "said": said, "true": true}


def main(seed: int = 1) -> pd.DataFrame:
    judged("asia", 100, seed)  # loads the kernels
    frames, shares = zip(
        *(judged(name, rows, seed) for name in NETWORKS for rows in (500, 5_000)), strict=True
    )
    lines = pd.concat(frames)
    parts = {f"{rows:,} rows": some for rows, some in lines.groupby("rows")}
    parts |= {"all but pigs": lines[lines["network"] != "pigs"], "all": lines}
    print(kit.markdown(arrows(*each) for each in parts.items()), end="\n\n")
    print(kit.markdown(calibration(lines, "strength", "joined")), end="\n\n")
    held = lines[lines["joined"] & (lines["strength"] > 0.5)]
    print(kit.markdown(calibration(held, "direction", "ahead")), end="\n\n")
    cost = pd.Series(shares)
    print(f"Chances take {cost.median():.0%} of a run's time (median), {cost.max():.0%} at most.")
    return lines


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
